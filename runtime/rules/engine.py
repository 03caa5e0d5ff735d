"""The connection to a rules engine. Whatever goes wrong with it is one kind of error, in words for a player."""

from collections.abc import Awaitable, Callable
from functools import cached_property
from typing import TYPE_CHECKING, TypeVar
from urllib.parse import urlsplit

import grpc
import structlog

from tablestage.config.errors import UserError
from tablestage.config.settings import EngineAddress
from tablestage.proto import system_engine_pb2 as pb
from tablestage.proto.system_engine_pb2_grpc import SystemEngineStub

if TYPE_CHECKING:
    from tablestage.proto.system_engine_pb2_grpc import SystemEngineAsyncStub

Reply = TypeVar("Reply")

PATIENCE = 8.0  # Long enough for the bundled engine to start, or to be started again.
_OPTIONS = (
    ("grpc.enable_http_proxy", 0),
    ("grpc.initial_reconnect_backoff_ms", 100),
    ("grpc.max_reconnect_backoff_ms", 500),
)

log = structlog.get_logger()


class EngineError(UserError):
    """The engine is down, or its answer can't be used."""


def nonsense(why: str) -> EngineError:
    log.error("the rules engine answered nonsense", why=why)
    return EngineError(f"The rules engine gave an answer that can't be used: {why}.")


class Engine:
    def __init__(self, address: EngineAddress, patience: float = PATIENCE) -> None:
        self.address, self._patience = address, patience
        self._is_down = False  # Once it is, calls fail at once, so that play which needs no rules isn't slowed.

    @cached_property
    def _channel(self) -> grpc.aio.Channel:
        url = urlsplit(self.address.url)
        if url.scheme == "grpcs":
            return grpc.aio.secure_channel(url.netloc, grpc.ssl_channel_credentials(), _OPTIONS)
        return grpc.aio.insecure_channel(url.netloc, _OPTIONS)

    @cached_property
    def stub(self) -> "SystemEngineAsyncStub":
        return SystemEngineStub(self._channel)

    @property
    def metadata(self) -> tuple[tuple[str, str], ...]:
        return (("authorization", f"Bearer {self.address.key.get_secret_value()}"),) if self.address.key else ()

    async def call(self, method: Callable[..., Awaitable[Reply]], request: object) -> Reply:
        """`method` is one of `stub`'s."""
        try:
            reply = await method(
                request, timeout=self._patience, metadata=self.metadata, wait_for_ready=not self._is_down
            )
        except grpc.aio.AioRpcError as error:
            log.error("the rules engine failed", status=error.code().name, details=error.details())
            if error.code() in (grpc.StatusCode.UNAVAILABLE, grpc.StatusCode.DEADLINE_EXCEEDED):
                self._is_down = True
                raise EngineError("The rules engine doesn't answer.") from None
            if error.code() is grpc.StatusCode.INVALID_ARGUMENT:
                raise EngineError(f"The rules engine can't read that: {(error.details() or '')[:300]}") from None
            raise EngineError(f"The rules engine failed, with the status {error.code().name}.") from None
        self._is_down = False
        return reply

    async def describe(self) -> pb.Description:
        description = await self.call(self.stub.Describe, pb.DescribeRequest())
        if not description.name:
            raise nonsense("it has no name")
        return description

    async def close(self) -> None:
        if "_channel" in vars(self):
            await self._channel.close(None)
