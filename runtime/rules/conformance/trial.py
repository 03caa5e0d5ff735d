"""One run against an engine: its connection, its seeded draws, and a record of all that it answered."""

import random
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import grpc
from google.protobuf.message import Message

from tablestage.proto import system_engine_pb2 as pb
from tablestage.runtime.rules.dice import DRAWS_A_ROLL
from tablestage.runtime.rules.engine import PATIENCE, Engine


class Failure(Exception):
    """What the engine did wrong."""


class Rejected(Failure):
    def __init__(self, method: str, error: grpc.aio.AioRpcError) -> None:
        super().__init__(f"{method} gave the status {error.code().name} ({(error.details() or '')[:200]})")
        self.code = error.code()


def demand(held: object, otherwise: str) -> None:
    if not held:
        raise Failure(otherwise)


@dataclass(frozen=True)
class Exchange:
    method: str
    request: Any
    reply: Any

    def __str__(self) -> str:
        action = getattr(self.request, "action", "")
        return f"{self.method} {action!r}" if action else self.method


class Trial:
    def __init__(self, engine: Engine, seed: int = 0, patience: float = PATIENCE) -> None:
        self.engine, self.patience = engine, patience
        self.random = random.Random(seed)
        self.description = pb.Description()
        self.exchanges: list[Exchange] = []
        # Whoever the engine's tools and guided creation made. Later checks play them too.
        self.made: list[pb.Character] = []

    def draws(self) -> list[int]:
        return [self.random.getrandbits(48) for _ in range(DRAWS_A_ROLL)]

    async def send(self, method: str, request: Message) -> Any:
        call = getattr(self.engine.stub, method)
        try:
            return await call(request, timeout=self.patience, metadata=self.engine.metadata)
        except grpc.aio.AioRpcError as error:
            raise Rejected(method, error) from None

    async def ask(self, method: str, request: Message) -> Any:
        """The answer goes on record, and must stand up to every audit."""
        reply = await self.send(method, request)
        self.exchanges.append(Exchange(method, request, reply))
        return reply

    def outcomes(self) -> Iterator[Exchange]:
        return (each for each in self.exchanges if isinstance(each.reply, pb.Outcome))

    async def bystander(self, *, player: bool = False) -> pb.Character:
        character: pb.Character = await self.ask("MakeCreature", pb.CreatureRequest(player=player))
        if player:
            return character
        # As under a host, where a pack says what anyone else carries. The answer on record stays as it was.
        unarmed = pb.Character()
        unarmed.CopyFrom(character)
        unarmed.ClearField("items")
        return unarmed

    async def heroes(self) -> list[pb.Character]:
        made = [each for each in self.made if not each.creature]
        return [*self.description.ready_made[:16], *made[:3]] or [await self.bystander(player=True)]

    async def creatures(self) -> list[pb.Character]:
        kinds = {each.name: each for each in self.made if each.creature}
        return [await self.bystander(), *list(kinds.values())[:4]]
