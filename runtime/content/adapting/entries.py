"""A pack's files while they are being rewritten, and what was wrong with them."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Annotated, Any

import regex
from pydantic import Field

from tablestage.runtime.content import specs as s
from tablestage.runtime.content.adapting.loosening import loosened
from tablestage.runtime.content.documents import Document, PackError, Spot, holder_of, validated
from tablestage.runtime.content.notes.sentences import MOST_READ, Sentence, sentences_of
from tablestage.runtime.content.seeding import no_such
from tablestage.runtime.kernel.names import fold


class PartSpec(s.Spec):
    """A chapter or a side quest."""

    id: s.Key
    title: str = ""
    level_range: str = ""
    summary: str = ""
    when: s.Many[Any] = []


Parts = s.Many[Annotated[PartSpec, s._short_for("id")]]


class Extras(s.Spec):
    """The keys that are used up in the rewriting."""

    chapter: str = ""
    side_quest: str = ""
    title: str = ""
    involves: s.Many[s.Key] = []
    min_players: int = Field(0, ge=0)
    max_players: int = Field(0, ge=0)
    author: s.Many[str] = []
    level_range: s.Many[str] = []
    chapters: Parts = []
    side_quests: Parts = []


_PART = ("chapter", "side_quest")
_EXTRAS: dict[type[s.Spec], tuple[str, ...]] = {
    s.CampaignSpec: ("author", "level_range", "chapters", "side_quests"),
    s.LocationSpec: (*_PART, "title"),
    s.NpcSpec: _PART,
    s.EncounterSpec: (*_PART, "title", "involves", "min_players", "max_players"),
}
_SHARED_WITH_OTHER_HOSTS = {"id", "connections", "location", "stat_block_ref", "voice"}


@dataclass
class Problems:
    """A pack that names its `start` was written for this host, and is held to the letter. Any other is forgiven."""

    forgiving: bool = True
    errors: list[PackError] = field(default_factory=list)
    warnings: list[PackError] = field(default_factory=list)

    def doubt(self, error: PackError, instead: str) -> None:
        """A mistake that can be played around. `instead` says how."""
        if self.forgiving:
            self.warnings.append(PackError(error.file, error.line, f"{error.problem} {instead}"))
        else:
            self.errors.append(error)


@dataclass(eq=False)
class Entry:
    spot: Spot
    data: dict[str, Any]
    body: str = ""
    extras: Extras = field(default_factory=Extras)
    is_derived: bool = False  # Whether its body fills the keys that it leaves out.

    @property
    def id(self) -> str:
        return str(self.data["id"]).strip()

    @cached_property
    def sentences(self) -> list[Sentence]:
        return sentences_of(self.body)

    def add(self, key: str, *values: Any) -> None:
        if values:
            self.data[key] = [*listed(self.data.get(key)), *values]

    def document(self) -> Document:
        return Document(self.spot, self.data, self.body)


class Entries:
    """The files of one kind, by id."""

    def __init__(self, kind: str, problems: Problems) -> None:
        self._kind, self._problems = kind, problems
        self._exactly: dict[str, Entry] = {}
        self._loosely: dict[str, Entry] = {}

    def __iter__(self) -> Iterator[Entry]:
        return iter(self._exactly.values())

    def __len__(self) -> int:
        return len(self._exactly)

    def add(self, entry: Entry) -> None:
        if self._exactly.setdefault(entry.id.casefold(), entry) is not entry:
            self._problems.errors.append(entry.spot.at("id").error(f"the id `{entry.id}` is taken. Choose another."))
        self._loosely.setdefault(slug(entry.id), entry)

    def rename(self, entry: Entry, id: str) -> None:
        """The old id still finds it."""
        entry.data["id"] = id
        self._loosely[slug(id)] = entry

    def get(self, reference: object) -> Entry | None:
        text = str(reference or "" if reference != 0 else 0).strip()
        return self._exactly.get(text.casefold()) or self._loosely.get(slug(text.removesuffix(".md")))

    def find(self, spot: Spot, reference: object, instead: str) -> Entry | None:
        if (entry := self.get(reference)) is None:
            self._problems.doubt(spot.error(f"{no_such(str(reference), self._kind, self._exactly)}."), instead)
        return entry


def slug(text: str) -> str:
    return "-".join(regex.findall(r"[\p{L}\p{M}\p{N}]+", fold(text).replace("'", ""))) or text


def listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def vetted(document: Document, spec: type[s.Spec], problems: Problems) -> Entry:
    """Notes every mistake in a file's keys, and leaves out the keys that have them."""
    data = loosened(document.data, document.spot.file.stem)
    if problems.forgiving and str(data.get("pvp_policy")).lower() == "pvp_with_consent":
        unknown = document.spot.at("pvp_policy").error("players can't consent to fight here. Use `pvp_allowed`.")
        problems.doubt(unknown, "Until then it is `pve_only`.")
        del data["pvp_policy"]
    extras = {key: data.pop(key) for key in _EXTRAS[spec] if key in data}
    for each, model in ((extras, Extras), (data, spec)):
        _prune(document.spot, each, model, problems)
    data.setdefault("id", document.spot.file.stem)
    is_derived = problems.forgiving or data.keys() <= _SHARED_WITH_OTHER_HOSTS
    if is_derived and len(document.body) > MOST_READ:
        problem = f"only the first {MOST_READ:,} characters of notes become descriptions and facts. Split the file."
        problems.warnings.append(document.spot.error(problem))
    return Entry(document.spot, data, document.body, Extras.model_validate(extras), is_derived)


def _prune(spot: Spot, data: dict[str, Any], model: type[s.Spec], problems: Problems) -> None:
    result = validated(model, data)
    mistakes = (
        [each for each in result if each["loc"] != ("start",) or "start" in data] if isinstance(result, list) else []
    )
    for mistake in mistakes:
        if mistake["type"] == "extra_forbidden" and problems.forgiving:
            problems.doubt(spot.complaint(mistake), "It is ignored.")
            holder, key = holder_of(data, mistake["loc"])
            del holder[key]
    for mistake in mistakes:
        if mistake["type"] != "extra_forbidden" or not problems.forgiving:
            problems.errors.append(spot.complaint(mistake))
            data.pop(str(mistake["loc"][0]), None) if mistake["loc"] else None
