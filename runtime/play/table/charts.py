"""What the World tells a client that draws maps. It is worked out only when one asks."""

from collections import Counter

from tablestage.proto import messages as m
from tablestage.runtime.kernel.state import State
from tablestage.runtime.kernel.things import Id, Subject
from tablestage.runtime.play.table.atlas import journey_to, places_for
from tablestage.runtime.play.table.front import Front
from tablestage.runtime.play.table.grids import grid_for
from tablestage.runtime.play.table.mail import AUDIENCE


class Charts(Front):
    async def maps_for(self, world: str, subject: Id) -> tuple[m.MapPlaces, m.MapGrid]:
        return maps_of((await self._revealed(world, subject)).state, subject)

    async def journey(self, world: str, subject: Id, phrase: str) -> tuple[Id, ...] | None:
        state = self._turns(world).table.state
        return journey_to(state, state.get(subject, Subject), phrase)


def maps_of(state: State, reader: Id) -> tuple[m.MapPlaces, m.MapGrid]:
    """Under strict knowledge a spectator must have nothing to tell any player, and so gets what they all know."""
    shared, party = state.campaign.governance.shared_knowledge == "party_omniscient", state.party()
    if reader != AUDIENCE:
        me = state.get(reader, Subject)
        own = [me] if me.status != "retired" else []
        return places_for(state, me, party if shared else own, shared=shared), grid_for(state, me, own, shared=shared)
    fighting = Counter(each.place for each in party if state.fight_at(each.place))
    there = [each for place, _ in fighting.most_common(1) for each in party if each.place == place]
    eyes = there if shared or len(there) == len(party) else []
    return places_for(state, None, party, shared=shared), grid_for(state, None, eyes, shared=shared)
