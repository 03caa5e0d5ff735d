"""Prompts come from one template a lane, which a host can replace.

A template starts each message with `{{ system }}`, `{{ user }}` or `{{ assistant }}`. What is filled in is never
rendered again, and can't start a message.
"""

import copy
import secrets
from dataclasses import dataclass
from functools import lru_cache
from importlib.resources import files
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, get_args

import jinja2
from jinja2.sandbox import SandboxedEnvironment

from tablestage.config.errors import UserError
from tablestage.config.settings import LaneName, Settings
from tablestage.inference.requests import Chat

if TYPE_CHECKING:
    from tablestage.runtime.kernel.things import Governance

_ROLES: tuple[Literal["system", "user", "assistant"], ...] = ("system", "user", "assistant")
_MARK = secrets.token_hex(16)


@dataclass(frozen=True)
class Limits:
    """A table's content limits."""

    guidance: str = ""
    lines: tuple[str, ...] = ()
    veils: tuple[str, ...] = ()

    @classmethod
    def of(cls, governance: "Governance") -> "Limits":
        return cls(governance.guidance, (*governance.lines, *governance.flagged), governance.veils)


@lru_cache(maxsize=64)
def _compiled(source: str, style: str) -> jinja2.Template:
    environment = SandboxedEnvironment(trim_blocks=True, lstrip_blocks=True, undefined=jinja2.StrictUndefined)
    return environment.from_string(source, {role: f"{_MARK}{n}" for n, role in enumerate(_ROLES)} | {"style": style})


class Template:
    """A file that a host may have written, so what is wrong with it is a user's error."""

    def __init__(self, name: str, source: Path | None, style: str) -> None:
        self._name, file = name, source or files(__package__).joinpath(f"prompts/{name}.jinja")
        try:
            self._compiled = _compiled(file.read_text(encoding="utf-8-sig"), style)
        except (OSError, UnicodeDecodeError) as error:
            raise UserError(f"The template {file} can't be read: {error}.") from None
        except jinja2.TemplateSyntaxError as error:
            raise UserError(f"{file}:{error.lineno}: {error.message}") from None

    def render(self, **values: Any) -> str:
        try:
            return self._compiled.render(values)
        except (jinja2.TemplateError, TypeError, ValueError, ArithmeticError) as error:
            raise UserError(f"The {self._name} template can't be filled: {error}.") from None


class Prompts:
    def __init__(self, settings: Settings) -> None:
        self._limits, style = "", settings.play.style
        self._limits_template = Template("limits", None, style)
        self._templates = {
            lane: Template(lane, settings.lanes.named(lane).template, style) for lane in get_args(LaneName)
        }

    def within(self, limits: Limits) -> "Prompts":
        """Prompts that open with the limits. Code puts them there, so a host's template can't leave them out."""
        limited = copy.copy(self)
        limited._limits = self._limits_template.render(limits=limits).strip()
        return limited

    def render(self, lane: LaneName, **values: Any) -> tuple[Chat, ...]:
        before, *messages = self._templates[lane].render(**values).split(_MARK)
        chats = [Chat(_ROLES[int(message[0])], message[1:].strip()) for message in messages]
        if before.strip() or not chats:
            chats.insert(0, Chat("user", before.strip()))
        return Chat(chats[0].role, f"{self._limits}\n{chats[0].content}".strip()), *chats[1:]
