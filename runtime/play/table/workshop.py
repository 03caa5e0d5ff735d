"""What the World does for the development interface. Each change is the operator's, audited, and told to players."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import fields
from typing import Literal

from tablestage.config.errors import UserError
from tablestage.proto import dev
from tablestage.proto import messages as m
from tablestage.runtime.kernel.commands import Decree, Refusal
from tablestage.runtime.kernel.decide import decide
from tablestage.runtime.kernel.names import definite
from tablestage.runtime.kernel.state import State
from tablestage.runtime.kernel.things import Id, Place, Subject
from tablestage.runtime.kernel.vocabulary import Advance, Effect, Move
from tablestage.runtime.play.table.inspecting import turn_report
from tablestage.runtime.play.table.reseeding import reseed
from tablestage.runtime.play.table.table import Batch, Table
from tablestage.runtime.play.table.tables import Tables
from tablestage.runtime.store.snapshots import plain

_SOURCE = "the development interface"
_FIXED = "The operator has fixed the dice. Rolls are not left to chance: whoever knows the seed can foresee them."


class Workshop(Tables):
    async def inspect_state(self, asked: dev.InspectState) -> dev.StateReport:
        table, known = self._turns(asked.world).table, [each.name for each in fields(State)]
        if unknown := [part for part in asked.parts if part not in known]:
            raise UserError(f"The state has no part {unknown[0]!r}. It has: {', '.join(known)}.")
        state = plain(table.state, asked.parts)
        return dev.StateReport(**dict(_head(table)), state=state)

    async def inspect_turn(self, asked: dev.InspectTurn) -> dev.TurnReport:
        return turn_report(self._turns(asked.world).table, asked.turn)

    async def move_subject(self, asked: dev.MoveSubject) -> dev.Head:
        table = self._turns(asked.world).table
        who = table.state.get(_find(table.state, "subject", asked.subject), Subject)
        place = table.state.get(_find(table.state, "place", asked.to), Place)
        if who.status == "retired":
            raise UserError(f"{who.name} has left the story for good, and can't be moved.")
        if who.place == place.id:
            return _head(table)
        told = {who.place: f"{definite(who)} away", place.id: f"{definite(who)} here"}
        with _decreeing(table, asked, Move(move=who.id, to=place.id)) as batch:
            for player in table.state.party():  # Those elsewhere must not learn who is where.
                if words := f"you to {definite(place)}" if player.id == who.id else told.get(player.place):
                    batch.send(player.id, m.Notice(text=f"The operator has moved {words}."))
        return _head(table)

    async def advance_time(self, asked: dev.AdvanceTime) -> dev.Head:
        await self._turns(asked.world).offstage.work()
        table, span = self._turns(asked.world).table, f"{asked.minutes:,} minute{'s' * (asked.minutes > 1)}"
        with _decreeing(table, asked, Advance(advance=asked.minutes)) as batch:
            batch.announce(m.Notice(text=f"The operator has moved the clock on by {span}."))
        return _head(table)

    async def head(self, world: str) -> dev.Head:
        return _head(self._turns(world).table)

    async def fix_seed(self, asked: dev.FixSeed) -> dev.Head:
        table = self._turns(asked.world).table
        if not (_is_fixed(table) and asked.seed == table.journal.seeds()[-1]):
            with table.batch(0) as batch:
                batch.announce(m.Notice(text=_FIXED))
                reseed(
                    batch, asked.seed, _SOURCE, "The dice are fixed.", reveal=asked.seed != table.journal.seeds()[-1]
                )
                batch.audit("operator", asked.verb, {"seed_digest": table.state.seed_digest}, _SOURCE, "committed")
        return _head(table)


def warn_of_fixed_dice(batch: Batch, newcomer: Id) -> None:
    if _is_fixed(batch.table):
        batch.send(newcomer, m.Notice(text=_FIXED))


def _is_fixed(table: Table) -> bool:
    return any(each.key == _SOURCE for each in table.store.entries("seed", newest_first=True, limit=1))


@contextmanager
def _decreeing(table: Table, asked: dev.MoveSubject | dev.AdvanceTime, effect: Effect) -> Iterator[Batch]:
    """What the block tells players comes ahead of whatever the change sets off."""
    events = decide(table.state, Decree(by="operator", source=_SOURCE, effects=(effect,)))
    if isinstance(events, Refusal):
        raise UserError(str(events))
    with table.batch(0) as batch:
        yield batch
        batch.carry_out(events)
        batch.audit(
            "operator", asked.verb, asked.model_dump(exclude={"protocol", "verb", "world"}), _SOURCE, "committed"
        )


def _find(state: State, kind: Literal["subject", "place"], name: str) -> Id:
    id = Id(name) if name in state.things else state.named(kind, name)
    if id is None or state.things[id].kind != kind:
        some = [thing.name for thing in state.things.values() if thing.kind == kind][:30]
        raise UserError(f"There is no {kind} {name!r}. Some that there are: {', '.join(some)}.")
    return id


def _head(table: Table) -> dev.Head:
    journal, state = table.journal, table.state
    return dev.Head(
        world=table.name, events=journal.seq, digest=journal.digest, clock=state.clock, seed_digest=state.seed_digest
    )
