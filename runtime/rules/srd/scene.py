"""One request's working state. The rules change its sheets in place, and the outcome is what differs at the end."""

from collections.abc import Sequence
from dataclasses import dataclass

from pydantic import ValidationError

from tablestage.proto import system_engine_pb2 as pb
from tablestage.runtime.rules.receipts import Cup
from tablestage.runtime.rules.serving import Unreadable
from tablestage.runtime.rules.srd import conditions
from tablestage.runtime.rules.srd.sheet import Sheet
from tablestage.runtime.rules.srd.status import status_of

LONGEST_ID = 200


class Refusal(Exception):
    """The rules forbid it. The scene is thrown away, so this may be raised at any point."""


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

    @classmethod
    def of(cls, actor: pb.Actor) -> "Creature":
        if len(actor.id) > LONGEST_ID:
            raise Unreadable(f"An id is over {LONGEST_ID} characters.")
        try:
            sheet = Sheet.model_validate_json(actor.sheet_json)
        except ValidationError as invalid:
            raise Unreadable(f"The sheet of {actor.name or 'the actor'}: {fault(invalid)}.") from None
        return cls(actor.id, actor.name, sheet, actor.items, actor.player, actor.side)


class Scene:
    def __init__(self, stage: pb.Stage) -> None:
        self.actor = Creature.of(stage.actor)
        others = [Creature.of(each) for each in stage.others if each.sheet_json and each.id != stage.actor.id]
        self.everyone = [self.actor, *others]
        self.minute, self.fighting = stage.minute, stage.round > 0
        self.action_gone = stage.spent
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
        """With no map, every ally who can act counts as next to the target."""
        return any(
            each not in (attacker, target) and each.side and each.side == attacker.side
            for each in self.everyone
            if not conditions.idle(each.sheet)
        )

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
