"""Structured logs on standard error. Every line has a `world` and a `turn`, empty outside of one."""

import logging
import sys
from pathlib import Path

import structlog
from structlog.typing import EventDict, WrappedLogger

from tablestage.config.errors import UserError


def _world_and_turn(_logger: WrappedLogger, _method: str, event: EventDict) -> EventDict:
    return {"world": None, "turn": None, **event}


def configure_logs(level: str, file: Path | None = None) -> None:
    try:
        output = file.open("a", encoding="utf-8") if file else sys.stderr
    except OSError as error:
        raise UserError(f"Can't write the log to {file}: {error.strerror}. Change log_file.") from None
    structlog.configure(
        processors=[
            structlog.contextvars.merge_contextvars,
            _world_and_turn,
            structlog.processors.add_log_level,
            structlog.processors.TimeStamper(fmt="iso"),
            structlog.processors.format_exc_info,
            structlog.processors.JSONRenderer(),
        ],
        wrapper_class=structlog.make_filtering_bound_logger(logging.getLevelNamesMapping()[level.upper()]),
        logger_factory=structlog.WriteLoggerFactory(output),
    )
