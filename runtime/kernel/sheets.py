"""What the kernel keeps of a game system's answers. It never looks inside a sheet."""

from typing import Literal

from pydantic import Field

from tablestage.runtime.kernel.things import Frozen, Opaque, Standing


class Goods(Frozen):
    name: str = Field(min_length=1, max_length=80)
    count: int = Field(1, ge=1, le=10**9)
    stats: Opaque = {}
    value: int = Field(0, ge=0)
    plural: str = Field("", max_length=80)


class Build(Frozen):
    """A sheet that the rules have made or checked, with the goods that come with it."""

    engine: str
    sheet: Opaque
    standing: Standing = Standing()
    goods: tuple[Goods, ...] = ()


class Action(Frozen):
    """Something that the rules let a subject do."""

    id: str
    kind: Literal["attack", "cast", "other"]
    name: str
    words: tuple[str, ...] = ()
    aim: Literal["nobody", "foe", "friend"] = "nobody"
    most_targets: int = 1
    item: str = ""
    unavailable: str = ""
    detail: str = ""
    extra_feet: int = 0
    withdraws: bool = False
    others_only: bool = False

    @property
    def moves(self) -> bool:
        """Whether a move goes with it."""
        return self.extra_feet > 0 or self.withdraws
