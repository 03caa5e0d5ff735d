"""The open tables of a shard."""

from tablestage.config.errors import UserError
from tablestage.config.settings import Settings
from tablestage.runtime.content.packs import Pack
from tablestage.runtime.play.table.founding import found, open_table
from tablestage.runtime.play.table.turns import Turns
from tablestage.runtime.store.shelf import Shelf


class Tables:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._shelf = Shelf.of(settings)
        self._open: dict[str, Turns] = {}

    async def open(self, world: str, pack: Pack | None, dice_seed: str | None = None) -> str:
        """Make the world from the pack if it is new. Returns its title."""
        if pack and not self._shelf.exists(world):
            found(self._shelf, world, pack, dice_seed)
        campaign = self._turns(world).table.state.campaign
        if pack and pack.campaign.pack != campaign.pack:
            mend = "Leave out the pack to resume it, or choose another name with --world."
            raise UserError(f"The world {world!r} was made from the pack {campaign.pack!r}. {mend}")
        return campaign.title

    async def opened(self) -> list[str]:
        return list(self._open)

    async def shut(self) -> None:
        while self._open:
            self._open.popitem()[1].table.store.close()

    def _turns(self, world: str) -> Turns:
        if world in self._open and self._open[world].table.spoiled:
            self._open.pop(world).table.store.close()
        if world not in self._open:
            self._open[world] = Turns(open_table(self._shelf, world), self._settings.play)
        return self._open[world]
