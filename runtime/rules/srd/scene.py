"""One request's working state. The rules change its sheets in place, and the outcome is what differs at the end."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import inf

from pydantic import ValidationError

from tablestage.proto import system_engine_pb2 as pb
from tablestage.runtime.rules.receipts import Cup
from tablestage.runtime.rules.serving import Unreadable
from tablestage.runtime.rules.srd import conditions
from tablestage.runtime.rules.srd.sheet import Sheet
from tablestage.runtime.rules.srd.status import status_of

LONGEST_ID = 200
BESIDE = 5  # Feet.


class Refusal(Exception):
    """The rules forbid it. The scene is thrown away, so this may be raised at any point."""


class OutOfReach(Refusal):
    def __init__(self, reason: str, target: str, within: int) -> None:
        super().__init__(reason)
        self.approach = pb.Approach(target=target, within=within)


def refuse_if(reason: str) -> None:
    if reason:
        raise Refusal(reason)


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def listed(names: Sequence[str]) -> str:
    return " and ".join(filter(None, (", ".join(names[:-1]), *names[-1:])))


def fault(invalid: ValidationError) -> str:
    first = invalid.errors()[0]
    return ": ".join(filter(None, (".".join(map(str, first["loc"]))[:100], first["msg"].removeprefix("Value error, "))))


@dataclass(eq=False)
class Creature:
    id: str
    name: str
    sheet: Sheet
    items: Sequence[pb.Item]
    player: bool
    side: str
    spot: pb.Spot | None = None

    @classmethod
    def of(cls, actor: pb.Actor) -> "Creature":
        if len(actor.id) > LONGEST_ID:
            raise Unreadable(f"An id is over {LONGEST_ID} characters.")
        try:
            sheet = Sheet.model_validate_json(actor.sheet_json)
        except ValidationError as invalid:
            raise Unreadable(f"The sheet of {actor.name or 'the actor'}: {fault(invalid)}.") from None
        spot = actor.spot if actor.HasField("spot") else None
        return cls(actor.id, actor.name, sheet, actor.items, actor.player, actor.side, spot)

    def feet_from(self, other: "Creature") -> float | None:
        """None where there is no grid. Whoever the actor can't see is out of every range."""
        if self.spot is None or other.spot is None:
            return None
        apart = max(abs(self.spot.x - other.spot.x), abs(self.spot.y - other.spot.y))
        return apart if self.spot.in_sight and other.spot.in_sight else inf


class Scene:
    def __init__(self, stage: pb.Stage) -> None:
        self.actor = Creature.of(stage.actor)
        others = [Creature.of(each) for each in stage.others if each.sheet_json and each.id != stage.actor.id]
        self.everyone = [self.actor, *others]
        self.minute, self.fighting = stage.minute, stage.round > 0
        self.action_gone, self.movement = stage.spent, stage.movement
        self.cup = Cup(stage.draws)
        self.events: list[pb.Event] = []
        self.items: list[pb.ItemChange] = []
        self.ranks: dict[str, float] = {}
        self.success = self.spent = False
        self._began = stage.minute
        self._before = [each.sheet.model_dump_json() for each in self.everyone]

    def find(self, id: str) -> Creature | None:
        return next((each for each in self.everyone if each.id == id), None)

    def targets(self, ids: Sequence[str]) -> list[Creature]:
        found = [self.find(id) for id in dict.fromkeys(ids)]
        if None in found:
            raise Refusal("That target isn't here.")
        return [each for each in found if each]

    def players(self) -> list[Creature]:
        return [each for each in self.everyone if each.player and not each.sheet.dead]

    def flanked(self, attacker: Creature, target: Creature) -> bool:
        """Whether an ally who can act is next to the target. With no grid, every ally is."""
        return any(
            each not in (attacker, target) and each.side and each.side == attacker.side
            for each in self.everyone
            if not conditions.idle(each.sheet) and (each.feet_from(target) or 0) <= BESIDE
        )

    def crowded(self) -> bool:
        """Whether a foe who can act is next to the actor. With no grid, none is."""
        foes = (each for each in self.everyone if each.side and each.side != self.actor.side)
        return any((each.feet_from(self.actor) or inf) <= BESIDE and not conditions.idle(each.sheet) for each in foes)

    def tell(self, kind: str, subject: Creature, predicate: str) -> None:
        """`predicate` follows the subject's name: "takes 7 fire damage", or "'s rage ends"."""
        text = subject.name + ("" if predicate.startswith("'") else " ") + predicate + "."
        self.events.append(pb.Event(kind=kind, subject=subject.id, text=capital(text)))

    def use_up(self, item: pb.Item, count: int = 1) -> None:
        lost = pb.Item()
        lost.CopyFrom(item)
        lost.count = count
        self.items.append(pb.ItemChange(holder=self.actor.id, item=lost))

    def outcome(self) -> pb.Outcome:
        changes = [
            pb.Change(id=each.id, sheet_json=now, status=status_of(each.sheet, each.items))
            for each, before in zip(self.everyone, self._before, strict=True)
            if (now := each.sheet.model_dump_json()) != before
        ]
        return pb.Outcome(
            rolls=self.cup.rolls,
            events=self.events,
            changes=changes,
            items=self.items,
            success=self.success,
            spent=self.spent,
            minutes=self.minute - self._began,
            ranks=self.ranks,
        )
