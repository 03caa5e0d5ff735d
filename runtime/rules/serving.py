"""Serves a Python rules engine over gRPC. It sees to the key and to the stream of events, so an engine needn't."""

import hmac
import queue
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any

import grpc

from tablestage.config.errors import UserError
from tablestage.proto import system_engine_pb2 as pb

SERVICE = pb.DESCRIPTOR.services_by_name["SystemEngine"]
MOST_LISTENERS = 8
_BACKLOG = 1000


class Unreadable(ValueError):
    """An engine raises it for a request that it can't read."""


class EngineServer:
    """`engine` has a method for each unary call, named as in the contract, that takes the request alone."""

    def __init__(self, engine: object, address: str = "127.0.0.1:0", key: str | None = None) -> None:
        self._key = key
        self._listeners: list[queue.Queue[pb.Event]] = []
        handlers: dict[str, Any] = {}
        for method in SERVICE.methods:
            request, reply = getattr(pb, method.input_type.name), getattr(pb, method.output_type.name)
            codecs = request.FromString, reply.SerializeToString
            if method.server_streaming:
                handlers[method.name] = grpc.unary_stream_rpc_method_handler(self._events, *codecs)
            else:
                answer = self._answering(getattr(engine, method.name))
                handlers[method.name] = grpc.unary_unary_rpc_method_handler(answer, *codecs)
        self._server = grpc.server(
            ThreadPoolExecutor(MOST_LISTENERS + 4),
            [grpc.method_handlers_generic_handler(SERVICE.full_name, handlers)],
            options=[("grpc.so_reuseport", 0)],
        )
        try:
            self.port = self._server.add_insecure_port(address)
        except RuntimeError:
            raise UserError(f"The rules engine can't listen on {address}. Choose another port.") from None
        self._server.start()

    def wait(self) -> None:
        self._server.wait_for_termination()

    def stop(self) -> None:
        self._server.stop(None).wait()

    def _answering(self, method: Callable[[Any], Any]) -> Callable[[Any, grpc.ServicerContext], Any]:
        def answer(request: Any, context: grpc.ServicerContext) -> Any:
            self._admit(context)
            try:
                reply = method(request)
            except Unreadable as error:
                context.abort(grpc.StatusCode.INVALID_ARGUMENT, str(error))
            for listener in list(self._listeners) if isinstance(reply, pb.Outcome) else ():
                with suppress(queue.Full):  # A listener that doesn't read must not hold up play.
                    for event in reply.events:
                        listener.put_nowait(event)
            return reply

        return answer

    def _events(self, _request: pb.EventsRequest, context: grpc.ServicerContext) -> Iterator[pb.Event]:
        self._admit(context)
        if len(self._listeners) >= MOST_LISTENERS:
            context.abort(grpc.StatusCode.RESOURCE_EXHAUSTED, f"{MOST_LISTENERS} listeners are the most.")
        self._listeners.append(events := queue.Queue[pb.Event](_BACKLOG))
        try:
            context.send_initial_metadata(())
            while context.is_active():
                with suppress(queue.Empty):
                    yield events.get(timeout=0.5)
        finally:
            self._listeners.remove(events)

    def _admit(self, context: grpc.ServicerContext) -> None:
        given = str(dict(context.invocation_metadata()).get("authorization", ""))
        if self._key and not hmac.compare_digest(given.encode(), f"Bearer {self._key}".encode()):
            context.abort(grpc.StatusCode.UNAUTHENTICATED, "That is not this engine's key.")
