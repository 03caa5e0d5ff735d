"""Everything that is wrong with a pack, at once."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from tablestage.config.errors import UserError
from tablestage.runtime.content.adapting.entries import listed
from tablestage.runtime.content.documents import Document, PackError, mappings_in
from tablestage.runtime.content.image_tiers import with_image_tier
from tablestage.runtime.content.packs import try_to_load
from tablestage.runtime.content.stat_blocks import unplayable
from tablestage.runtime.content.tiers import tier_named
from tablestage.runtime.kernel.affordances import DERIVED_ROLES
from tablestage.runtime.kernel.frame import slots
from tablestage.runtime.kernel.things import Governance


@dataclass(frozen=True)
class Report:
    """A pack with errors doesn't load. One with only warnings plays."""

    places: int = 0
    subjects: int = 0  # Its people, without the player.
    encounters: int = 0
    errors: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    start: str = ""
    is_derived: bool = False  # Whether any description was cut from notes.

    @property
    def problems(self) -> tuple[str, ...]:
        return (*self.errors, *self.warnings)


def check_pack(name: str, data_dir: Path, *, bundled_rules: bool = True) -> Report:
    """`data_dir` holds the host's own maturity tiers."""
    loading = try_to_load(name)
    result, campaign = loading.adapted, loading.adapted.sources.campaign
    unplayed = unplayable(result.sources) if bundled_rules else ()
    errors, warnings = (
        tuple(dict.fromkeys(map(str, sorted(found, key=lambda each: (each.file, each.line)))))
        for found in (
            [*loading.problems.errors, *_tiers(campaign, data_dir)],
            [*loading.problems.warnings, *unplayed, *_slots(campaign)],
        )
    )
    counts = result.places, result.people, result.encounters
    return Report(*counts, errors, warnings, campaign.data["start"], result.is_derived)


def _slots(campaign: Document) -> Iterator[PackError]:
    """Words in braces that a verb's wording would show as they stand."""
    for index, verb in enumerate(listed(campaign.data.get("verbs"))):
        roles = verb["roles"] if isinstance(verb.get("roles"), dict) else {}
        for spot, keys in mappings_in(campaign.spot.at("verbs", index), verb):
            for key, text in keys.items():
                for slot in slots(text) if isinstance(text, str) else ():
                    if slot not in (*roles, *DERIVED_ROLES, "text"):
                        yield spot.at(key).error(
                            f"`{{{slot}}}` is no role of this verb. Correct it, or add it to `roles`."
                        )


def _tiers(campaign: Document, data_dir: Path) -> Iterator[PackError]:
    tiers = {key: str(campaign.data[key]) for key in ("maturity_tier", "image_maturity_tier") if key in campaign.data}
    are_known = True
    for key, id in tiers.items():
        try:
            tier_named(data_dir, id)
        except UserError as error:
            are_known = False
            yield campaign.spot.at(key).error(str(error))
    try:
        if are_known:
            with_image_tier(data_dir, Governance.model_validate(tiers))
    except UserError as error:
        yield campaign.spot.at("image_maturity_tier").error(str(error))
