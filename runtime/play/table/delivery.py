"""Which readers are shown one command's events. Whatever this does, characters know only what they witnessed."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from tablestage.runtime.kernel.events import Event, Perceived
from tablestage.runtime.kernel.percepts import Percept
from tablestage.runtime.kernel.state import State
from tablestage.runtime.kernel.things import Id, Subject
from tablestage.runtime.play.table.mail import AUDIENCE


@dataclass(frozen=True)
class Delivery:
    to: Id
    percept: Percept
    public: Percept  # The same happening, as an onlooker is told it.
    via: str | None = None


def deliveries(state: State, events: Sequence[Event], readers: Sequence[Id]) -> Iterator[Delivery]:
    """`readers` are the players' present characters, and the audience if there is one."""
    seen = [
        (event, event.seen_as or event.percept, players)
        for event in events
        if isinstance(event, Perceived) and (players := [id for id in event.witnesses if id in state.players])
    ]
    omniscient = state.campaign.governance.shared_knowledge == "party_omniscient"
    relayed: list[Percept] = []
    for event, public, players in seen:
        yield from (Delivery(player, event.percept, public) for player in players if player in readers)
        if not (omniscient or AUDIENCE in readers) or _is_private(public) or public in relayed:
            continue
        relayed.append(public)
        witnesses = {player for _, other, players in seen if other == public for player in players}
        through = state.get(players[0], Subject)
        # Under strict knowledge a spectator must have nothing to tell any player.
        common = witnesses >= {each.id for each in state.party()}
        for reader in readers:
            if reader == AUDIENCE:
                shown = omniscient or common
            else:
                stands_there = public.sight and public.sight.of.id == state.get(reader, Subject).place
                shown = omniscient and reader not in witnesses and not stands_there
            if shown:
                yield Delivery(reader, public, public, through.name)


def _is_private(percept: Percept) -> bool:
    return percept.manner == "whispered" or bool(percept.roll and percept.roll.private)
