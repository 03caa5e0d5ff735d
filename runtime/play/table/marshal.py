"""What is due in a table's fights, and how long a player is waited for."""

import time

from tablestage.config.settings import Play
from tablestage.runtime.kernel.boards import FEET
from tablestage.runtime.kernel.rounds import next_at
from tablestage.runtime.kernel.sightlines import spots_for
from tablestage.runtime.kernel.state import State
from tablestage.runtime.kernel.things import Fight, Id, Subject
from tablestage.runtime.play.table.table import Table
from tablestage.runtime.play.table.tickets import Due

RETRY_SECONDS = 15.0  # After the engine has failed. A player's line tries again at once.


class Marshal:
    def __init__(self, table: Table, settings: Play) -> None:
        self._table, self._settings = table, settings
        self._began: dict[Id, tuple[tuple[int, Id], float]] = {}  # A restart gives the player their whole time again.
        self._retry_at = 0.0

    def due(self, place: Id) -> Due | None:
        """None when nothing is, or a player who still has time."""
        state, key = self._table.state, f"round:{self._table.journal.seq}"
        step, fight = next_at(state, place), state.fight_at(place)
        if step is None or step.step != "choice" or fight is None:
            self._began.pop(place, None)
            return Due("rules", place, step.who, key) if step else None
        who = state.get(step.who, Subject)
        if who.id not in state.players:
            return Due(
                "creature" if who.controller == "rule" else "persona", place, who.id, key, _foes(state, fight, who.id)
            )
        told = self._overdue(fight, who)
        return Due("overdue", place, who.id, key, told=told) if told else None

    def watched(self) -> dict[Id, Id]:
        """The places where something may fall due, each with a player who is there to see it."""
        state = self._table.state
        places = {fight.place for fight in state.fights} | {state.get(each.who, Subject).place for each in state.owed}
        return {
            each.place: each.id
            for each in state.party()
            if each.place in places and each.place and self._is_online(each.id)
        }

    def stall(self, seconds: float = RETRY_SECONDS) -> None:
        """The clock opens no turn of its own for so long."""
        self._retry_at = time.monotonic() + seconds
        self._began.clear()

    @property
    def is_stalled(self) -> bool:
        return time.monotonic() < self._retry_at

    def _overdue(self, fight: Fight, who: Subject) -> str:
        table, now = self._table, time.monotonic()
        kept_waiting = any(
            each.id != who.id and each.id in table.state.players and self._is_online(each.id) for each in fight.fighters
        )
        turn, began = self._began.get(fight.place, (None, now))
        if turn != (fight.round, who.id) or not kept_waiting:
            self._began[fight.place] = (fight.round, who.id), (began := now)
        if kept_waiting and table.mail.away_for(table.reader(who.id)) >= self._settings.away_seconds:
            return f"{who.name} is away, and the turn passes."
        return (
            f"{who.name}'s time is up, and the turn passes." if now - began >= self._settings.fight_turn_seconds else ""
        )

    def _is_online(self, player: Id) -> bool:
        mail, reader = self._table.mail, self._table.reader(player)
        return mail.is_online(reader) and mail.away_for(reader) < self._settings.away_seconds


def _foes(state: State, fight: Fight, who: Id) -> tuple[Id, ...]:
    """Those beside it come first, then whoever last struck it. Otherwise a side spreads itself over the other."""
    foes, own = state.foes_of(who) or (), fight.fighter(who)
    if not foes or own is None:
        return ()
    allies = [each.id for each in fight.fighters if each.side == own.side]
    first = foes.index(own.struck_by) if own.struck_by in foes else allies.index(who) % len(foes)
    beside = {id for id, spot in spots_for(state, who).items() if spot.at and spot.feet <= FEET}
    return tuple(sorted(foes[first:] + foes[:first], key=lambda id: id not in beside))
