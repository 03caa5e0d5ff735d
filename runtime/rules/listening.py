"""An engine's stream of events, for whoever watches from outside a host."""

from collections.abc import AsyncIterator, Callable

import grpc

from tablestage.config.errors import UserError
from tablestage.config.settings import EngineAddress
from tablestage.proto import system_engine_pb2 as pb
from tablestage.runtime.rules.engine import PATIENCE, Engine


def unusable(address: EngineAddress, error: grpc.aio.AioRpcError) -> UserError:
    if error.code() is grpc.StatusCode.UNAUTHENTICATED:
        return UserError(f"The engine at {address.url} wants its key. Set TABLESTAGE_ENGINE_KEY to it.")
    if error.code() in (grpc.StatusCode.UNAVAILABLE, grpc.StatusCode.DEADLINE_EXCEEDED):
        return UserError(f"No engine answers at {address.url}. Start it, or check the address.")
    return UserError(f"The engine at {address.url} gave {error.code().name}: {(error.details() or '')[:200]!r}")


async def greet(engine: Engine, patience: float = PATIENCE) -> pb.Description:
    """Waits for an engine that is starting. A failure is worded for whoever gave the address, not for a player."""
    try:
        return await engine.stub.Describe(
            pb.DescribeRequest(), timeout=patience, metadata=engine.metadata, wait_for_ready=True
        )
    except grpc.aio.AioRpcError as error:
        raise unusable(engine.address, error) from None


async def events_at(address: EngineAddress, listening: Callable[[], None]) -> AsyncIterator[pb.Event]:
    engine = Engine(address)
    try:
        await greet(engine)
        call = engine.stub.StreamEvents(pb.EventsRequest(), metadata=engine.metadata)
        await call.wait_for_connection()
        listening()
        async for event in call:
            yield event
    except grpc.aio.AioRpcError as error:
        raise unusable(address, error) from None
    finally:
        await engine.close()
