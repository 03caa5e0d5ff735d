"""Maturity tiers: the shipped ones, and a host's own from the `tiers` folder in its data folder."""

from importlib.resources import files
from pathlib import Path

from pydantic import Field

from tablestage.config.errors import UserError
from tablestage.runtime.content.documents import read_markdown
from tablestage.runtime.content.specs import Key, Spec


class Tier(Spec):
    id: Key
    display_name: Key
    rank: int
    body: str = Field(min_length=1, max_length=2000)  # It goes into every prompt.


def load_tiers(data_dir: Path) -> dict[str, Tier]:
    """By rank. A host's tier replaces a shipped one that has its id."""
    tiers: dict[str, Tier] = {}
    for folder in (Path(str(files("tablestage.config"))) / "tiers", data_dir / "tiers"):
        own: set[str] = set()
        for file in sorted(folder.glob("[!.]*.[mM][dD]")):
            if file.stem.lower() != "readme":
                document = read_markdown(file)
                tier = document.spot.parse(Tier, document.data | {"body": " ".join(document.body.split())})
                if tier.id in own:
                    raise document.spot.at("id").error(f"another tier has the id `{tier.id}`. Choose another.")
                own.add(tier.id)
                tiers[tier.id] = tier
    return dict(sorted(tiers.items(), key=lambda pair: pair[1].rank))


def tier_named(data_dir: Path, id: str) -> Tier:
    tiers = load_tiers(data_dir)
    if id not in tiers:
        raise UserError(
            f"There is no maturity tier {id!r}. Add it to {data_dir / 'tiers'}, or use: {', '.join(tiers)}."
        )
    return tiers[id]
