"""A player's export of their rolls. `tablestage dice check` reads it."""

from typing import Literal

from pydantic import BaseModel

from tablestage.proto.messages import RollResult


class Seed(BaseModel):
    digest: str
    seed: str | None  # Null while it is secret.


class Rolls(BaseModel):
    format: Literal["tablestage-rolls/1"]
    table: str
    seeds: list[Seed]
    rolls: list[RollResult]
