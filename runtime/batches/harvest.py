"""The rows that only the world's own logs can give: what everyone did, the rolls, the calls and the goals."""

import json
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from tablestage.inference.requests import Call
from tablestage.runtime.batches.policies import BROKE, POLICY
from tablestage.runtime.batches.records import Deed, Goal, Json, ModelCall, Roll
from tablestage.runtime.kernel.events import Discharged, Rolled
from tablestage.runtime.kernel.fates import Fate
from tablestage.runtime.kernel.state import State
from tablestage.runtime.kernel.things import Subject
from tablestage.runtime.play.table.table import Table


@dataclass(frozen=True)
class Harvest:
    digest: str
    ending: str | None
    minutes: int
    place: str | None
    inventory: Json
    flags: Json
    acts: list[Deed]
    rolls: list[Roll]
    calls: list[ModelCall]
    goals: list[Goal]
    retried: list[int]  # The turns that took a second attempt.


def harvest(table: Table) -> Harvest:
    state, store = table.state, table.store
    player, stretches = state.get(state.players[0], Subject), store.entries("events")
    starts = [each.number for each in stretches]

    def events(type: str) -> Iterator[tuple[int, str]]:
        for record in store.records(starting=f'{{"type":"{type}"'):
            index = bisect_right(starts, record.seq)
            yield stretches[index - 1].turn if index else 0, record.body

    ended = ((turn, Discharged.model_validate_json(body)) for turn, body in events("discharged"))
    met = {each.commitment: turn for turn, each in ended if each.outcome == "done"}
    duties = (each for each in state.commitments.values() if each.who == player.id)
    fates = ((turn, Rolled.model_validate_json(body).fate) for turn, body in events("rolled"))
    held = state.holdings.get(player.id, {})
    return Harvest(
        digest=table.journal.digest,
        ending=state.ending,
        minutes=state.clock - state.campaign.opens_at,
        place=state.things[player.place].name if player.place else None,
        inventory={state.things[id].name: count for id, count in held.items() if count},
        flags=dict(state.flags),
        acts=list(_deeds(table, player)),
        rolls=[roll for turn, fate in fates for roll in _rolls(state, turn, fate)],
        calls=[call_row(each.turn, Call(**json.loads(each.body))) for each in store.entries("call")],
        goals=[Goal(goal=each.text, met_at=met.get(each.id)) for each in duties if each.kind == "goal"],
        retried=[turn for turn, tries in Counter(each.turn for each in store.entries("begun")).items() if tries > 1],
    )


def call_row(turn: int, call: Call) -> ModelCall:
    lane = "policy" if call.model == POLICY else call.lane
    own = {"turn": turn, "lane": lane, "prompt": call.messages, "seconds": call.ended - call.started}
    return ModelCall.model_validate(vars(call) | own)


def mishap_in(calls: list[ModelCall]) -> str | None:
    """A table shrugs off some failed calls, such as narration's. A session that had one would not repeat."""
    rescued = {each.request for each in calls if each.used_fallback and not each.error}
    for call in calls:
        if call.error == BROKE:
            return f"Turn {call.turn}: the Persona's policy raised {call.reply}"
    failed = (each for each in calls if each.error and each.request not in rescued)
    return next((f"Turn {each.turn}: a call on the {each.lane} lane failed ({each.error})." for each in failed), None)


def _deeds(table: Table, player: Subject) -> Iterator[Deed]:
    for entry in table.store.entries("audit"):
        record = json.loads(entry.body)
        verdict, colon, why = record["result"].partition(": ")
        if entry.turn and (verdict == "committed" or (verdict == "refused" and colon)):
            yield Deed(
                turn=entry.turn,
                actor=record["caller"],
                by_player=record["caller"] == player.name,
                verb=record["action"],
                arguments=record["arguments"],
                refusal=why or None,
            )


def _rolls(state: State, turn: int, fate: Fate) -> Iterator[Roll]:
    if fate.resolution is None:
        yield Roll(turn=turn, number=fate.number, roller=None, label="bands")
        return
    for roll in fate.resolution.rolls:
        counted = [die for die in roll.dice if not die.dropped]
        yield Roll(
            turn=turn,
            number=fate.number,
            roller=state.things[roll.roller].name if roll.roller in state.things else None,
            label=roll.label,
            sides=[die.sides for die in counted],
            dice=[die.value for die in counted],
            total=roll.total,
            needed=roll.needed,
            success=roll.success,
        )
