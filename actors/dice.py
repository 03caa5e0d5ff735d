"""The dice authority's actor."""

from tablestage.actors.remote import Remote, Shell
from tablestage.config.settings import Settings
from tablestage.runtime.rules.dice import DiceAuthority


class DiceAuthorityActor(Shell):
    def __init__(self, settings: Settings, world_actor: str) -> None:
        super().__init__(settings)
        self.inner = DiceAuthority(Remote(world_actor, repeatable=True).dice_seed)
