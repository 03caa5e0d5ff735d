"""Everything that is wrong with a pack, at once."""

from dataclasses import dataclass
from pathlib import Path

from tablestage.runtime.content.documents import PackError
from tablestage.runtime.content.packs import load_pack
from tablestage.runtime.kernel import commands as c


@dataclass(frozen=True)
class Report:
    """A pack with errors doesn't load. One with only warnings plays."""

    places: int = 0
    subjects: int = 0
    encounters: int = 0
    errors: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()

    @property
    def problems(self) -> tuple[str, ...]:
        return (*self.errors, *self.warnings)


def check_pack(name: str, data_dir: Path) -> Report:
    """`data_dir` holds the host's own maturity tiers."""
    try:
        pack = load_pack(name)
    except PackError as error:
        return Report(errors=(str(error),))
    kinds = [each.thing.kind for each in pack.commands if isinstance(each, c.Introduce)]
    encounters = sum(isinstance(each, c.Arm) for each in pack.commands)
    return Report(kinds.count("place"), kinds.count("subject") - 1, encounters)
