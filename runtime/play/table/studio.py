"""What the World tells an image provider: which scene a reader may have a picture of, when, and for how long."""

import json
from collections import Counter
from collections.abc import Callable
from weakref import WeakKeyDictionary

from tablestage.config.settings import Settings
from tablestage.inference.images.contract import Maturity
from tablestage.runtime.content.image_tiers import image_tier
from tablestage.runtime.kernel.events import Perceived
from tablestage.runtime.kernel.state import State
from tablestage.runtime.kernel.things import Governance, Id, Subject
from tablestage.runtime.play.shots import Shot, limits_of, shot_of
from tablestage.runtime.play.table.charts import Charts
from tablestage.runtime.play.table.mail import AUDIENCE
from tablestage.runtime.play.table.passages import Passage
from tablestage.runtime.play.table.table import Batch, Table
from tablestage.runtime.play.table.turns import Turns

WITHHELD = "image.withhold"  # The audit action of a flag that took pictures away.
_NOBODY = Id("studio")  # Waiting as a reader would count as that reader being online.


class Studio(Charts):
    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self._withheld = WeakKeyDictionary[Table, set[Id]]()
        self._maturities: dict[tuple[str, str], Maturity] = {}

    async def shot_for(self, world: str, subject: Id) -> Shot | None:
        table = await self._revealed(world, subject)
        viewer = _viewer(table.state, subject)
        if viewer is None or viewer.place in self._flagged_places(table):
            return None
        return shot_of(world, table.state, viewer.id, self._maturity(table.state.campaign.governance))

    async def after_turns(self, shot: Shot) -> None:
        """Waits out the turns that are open there now, with their narration: a provider may share the model's GPU."""
        turns = self._turns(shot.world)
        there = turns.table.state.occupants.get(shot.where, ())
        running = {number for number, turn in turns.open.items() if turn.input.subject in there}
        await self._wait_for(shot.world, lambda turns: running.isdisjoint(turns.open))

    async def withdrawn(self, shot: Shot) -> None:
        """Waits until a flag or the operator has ruled the shot out."""

        def ruled_out(turns: Turns) -> bool:
            governance = turns.table.state.campaign.governance
            limits = limits_of(governance), self._maturity(governance)
            return shot.where in self._flagged_places(turns.table) or limits != (shot.avoid, shot.maturity)

        await self._wait_for(shot.world, ruled_out)

    def _withdraw_pictures(self, batch: Batch, turn: int | None) -> None:
        """For a flag. Every place where the party stands loses its picture: only the sender's would tell on them."""
        if self._settings.image_url:
            table = batch.table
            events = Passage.of(table, turn).events() if turn else []
            sights = (each.percept.sight for each in events if isinstance(each, Perceived))
            places = {sight.of.id for sight in sights if sight and sight.is_place}
            places |= {each.place for each in table.state.party() if each.place}
            self._flagged_places(table).update(places)
            batch.audit("anonymous", WITHHELD, {"places": sorted(places)}, "a safety flag", "committed")

    def _flagged_places(self, table: Table) -> set[Id]:
        if table not in self._withheld:
            records = (json.loads(each.body) for each in table.store.entries("audit", key=WITHHELD))
            self._withheld[table] = {place for record in records for place in record["arguments"]["places"]}
        return self._withheld[table]

    def _maturity(self, governance: Governance) -> Maturity:
        """Kept, because it is asked for at every change, and the tiers are files."""
        tiers = governance.maturity_tier, governance.image_maturity_tier
        if tiers not in self._maturities:
            tier = image_tier(self._settings.data_dir, governance)
            self._maturities[tiers] = Maturity(tier.id, tier.rank, tier.body)
        return self._maturities[tiers]

    async def _wait_for(self, world: str, holds: Callable[[Turns], bool]) -> None:
        def ended() -> bool:
            return turns.table.spoiled or holds(turns)

        while not holds(turns := self._turns(world)):
            await turns.table.mail.wait(_NOBODY, ended, 0)


def _viewer(state: State, subject: Id) -> Subject | None:
    """Spectators look over the shoulder of most of the party. Under strict knowledge, it must be all of them."""
    party = [each for each in state.party() if each.place]
    if subject != AUDIENCE:
        return next((each for each in party if each.id == subject), None)
    gathered = Counter(each.place for each in party)
    if len(gathered) > 1 and state.campaign.governance.shared_knowledge == "strict":
        return None
    return max(party, key=lambda each: gathered[each.place], default=None)
