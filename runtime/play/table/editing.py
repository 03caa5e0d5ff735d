"""What the World does when the operator edits it: updates from the pack, and corrections."""

from dataclasses import dataclass
from itertools import islice
from typing import Any

from tablestage.config.errors import UserError
from tablestage.proto import messages as m
from tablestage.runtime.kernel.commands import CorrectFact, CorrectPersona, Decree, Refusal
from tablestage.runtime.kernel.decide import decide
from tablestage.runtime.kernel.editions import Edition
from tablestage.runtime.kernel.names import fold, indefinite
from tablestage.runtime.kernel.state import State
from tablestage.runtime.kernel.things import Fact, Id, Place, Resource, Subject
from tablestage.runtime.kernel.vocabulary import Consume, Mint
from tablestage.runtime.play.recall import Recall
from tablestage.runtime.play.table.table import Table
from tablestage.runtime.play.table.tables import Tables
from tablestage.runtime.play.table.updating import Preview, run_update

MOST_FOUND = 20  # Of each kind.
PANEL = "the panel"


@dataclass(frozen=True)
class Found:
    """What a search turned up, as the panel shows it."""

    facts: list[dict[str, Any]]
    inventories: list[dict[str, Any]]
    personas: list[dict[str, Any]]
    goods: list[str]  # The names of the kinds that there are.
    more: bool


class Editing(Tables):
    async def update(self, world: str, pack: Edition, token: str | None) -> Preview:
        return run_update(self._turns(world).table, pack, token)

    async def correctable(self, world: str, search: str) -> Found:
        state, words = self._turns(world).table.state, fold(search).split()

        def fits(*texts: str) -> bool:
            return all(word in fold(" ".join(texts)) for word in words)

        written = (each for each in state.facts.values() if not each.speaker and each.id not in state.withheld)
        subjects = (state.get(id, Subject) for id in state.minds if id not in state.players)
        facts = (each for fact in written if fits((each := _fact(state, fact))["text"], each["whose"], *fact.about))
        holders = sorted(filter(_holds, state.things.values()), key=lambda each: not isinstance(each, Subject))
        inventories = (_inventory(state, holder.id) for holder in holders)
        stocked = (each for each in inventories if fits(each["name"], *each["goods"]))
        living = (each for each in subjects if each.status != "retired" and each.controller != "rule")
        personas = (_persona(state, each) for each in living if fits(each.name, each.role))
        found = [list(islice(each, MOST_FOUND + 1)) for each in (facts, stocked, personas)]
        goods = sorted(each.name for each in state.things.values() if isinstance(each, Resource))
        first, second, third = (each[:MOST_FOUND] for each in found)
        return Found(first, second, third, goods, more=any(len(each) > MOST_FOUND for each in found))

    async def correct(self, world: str, command: CorrectFact | CorrectPersona, reason: str) -> None:
        table = self._turns(world).table
        state, new = table.state, command.model_dump(exclude={"by", "source", "fact", "who"}, exclude_defaults=True)
        if isinstance(command, CorrectFact):
            action, was = "correct fact", _fact(state, state.facts[command.fact]) if command.fact in state.facts else {}
        else:
            action, was = (
                "correct persona",
                _persona(state, state.get(command.who, Subject)) if command.who in state.minds else {},
            )
        about = {"who": was["name"]} if "name" in was else {}
        _commit(table, command, action, about | {"was": {key: was.get(key) for key in new}, "now": new}, reason)
        table.recall = Recall(table.state)  # It has indexed the facts' old words.

    async def correct_goods(self, world: str, holder: Id, goods: str, was: int, count: int, reason: str) -> None:
        """`was` is the count that the operator saw, so that a correction can't undo a turn played since."""
        table = self._turns(world).table
        state, id = table.state, table.state.named("resource", goods)
        if holder not in state.things or not _holds(state.things[holder]):
            raise UserError("That can't hold anything.")
        if id is None:
            raise UserError(f"This world has no goods named {goods!r}. Add them to the pack, and run `world update`.")
        resource, now, name = state.get(id, Resource), state.count(holder, id), state.things[holder].name
        if now == count:
            return
        if now != was:
            raise UserError(f"{name} has {now} of them now, not {was}. Search again, and correct that.")
        effect = (
            Mint(mint=id, to=holder, count=count - now)
            if count > now
            else Consume(consume=id, source=holder, count=now - count)
        )
        has = indefinite(resource, count) if count else f"no {resource.name}"
        told = (
            {holder: f"The operator has corrected what you carry: you have {has}."} if holder in state.players else {}
        )
        arguments = {"holder": name, "goods": resource.name, "was": now, "now": count}
        _commit(table, Decree(by="operator", source=PANEL, effects=(effect,)), "correct goods", arguments, reason, told)


def _commit(
    table: Table, command: CorrectFact | CorrectPersona | Decree, action: str, arguments: dict[str, Any], reason: str,
    told: dict[Id, str] | None = None,
) -> None:  # fmt: skip
    events = decide(table.state, command)
    if isinstance(events, Refusal):
        raise UserError(str(events))
    if len(events) > 1:  # The first only says whose command it is.
        with table.batch(0) as batch:
            for player, text in (told or {}).items():
                batch.send(player, m.Notice(text=text))
            batch.carry_out(events)
            batch.audit("operator", action, arguments, reason or "set in the panel", "committed")


def _holds(thing: object) -> bool:
    if isinstance(thing, Subject):
        return thing.status != "retired" and not thing.members
    return isinstance(thing, Place) or (isinstance(thing, Resource) and thing.latch is not None)


def _fact(state: State, fact: Fact) -> dict[str, Any]:
    knowers = [state.things[who].name for who, known in state.knowledge.items() if fact.id in known]
    whose = [f"Known to {', '.join(knowers)}."] if knowers else []
    whose += [f"To be found at {state.things[fact.found_at].name}."] if fact.found_at else []
    cover = fact.secret.cover if fact.secret else None
    return {"id": fact.id, "text": fact.text, "about": fact.about, "cover": cover, "whose": " ".join(whose)}


def _inventory(state: State, holder: Id) -> dict[str, Any]:
    goods = {state.things[id].name: count for id, count in state.holdings.get(holder, {}).items()}
    return {"id": holder, "name": state.things[holder].name, "goods": goods}


def _persona(state: State, who: Subject) -> dict[str, Any]:
    held = (state.commitments[id] for id in state.minds[who.id].commitments)
    goals = {each.id: each.text for each in held if each.kind != "obligation"}
    traits = who.personality.model_dump(exclude={"samples"})
    return who.model_dump(include={"id", "name", "role", "description"}) | traits | {"goals": goals}
