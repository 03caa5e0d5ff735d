"""A table's pictures have a maturity tier of their own, which never ranks above the text's. Unset, it is the text's."""

from pathlib import Path

from tablestage.config.errors import UserError
from tablestage.runtime.content.tiers import Tier, tier_named
from tablestage.runtime.kernel.things import Governance


def with_image_tier(data_dir: Path, new: Governance, old: Governance | None = None) -> Governance:
    """Refuses an image tier that is set above the text's. One that a lowered text tier has passed follows it down."""
    if not new.image_maturity_tier:
        return new
    images, text = (tier_named(data_dir, id) for id in (new.image_maturity_tier, new.maturity_tier))
    if images.rank <= text.rank:
        return new
    if old and old.image_maturity_tier == new.image_maturity_tier:
        return new.model_copy(update={"image_maturity_tier": ""})
    raise UserError(
        f"The image tier {images.id!r} ranks above the text tier {text.id!r}. "
        "Lower image_maturity_tier, or raise maturity_tier."
    )


def image_tier(data_dir: Path, governance: Governance) -> Tier:
    """The lower of the two, since a host can change the ranks in its tier files at any time."""
    ids = (governance.image_maturity_tier or governance.maturity_tier, governance.maturity_tier)
    return min((tier_named(data_dir, id) for id in ids), key=lambda tier: tier.rank)
