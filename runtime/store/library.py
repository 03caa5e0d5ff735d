"""Everyone's own characters, and the one that each is in the middle of making. A table only ever takes a copy."""

import secrets
from collections.abc import Sequence
from itertools import accumulate
from pathlib import Path
from typing import Any, Literal

import regex
from pydantic import Field, SecretStr

from tablestage.config.errors import UserError
from tablestage.config.settings import Settings
from tablestage.runtime.kernel.names import fold
from tablestage.runtime.kernel.sheets import Build
from tablestage.runtime.kernel.things import Frozen
from tablestage.runtime.rules.characters import Dossier, Step
from tablestage.runtime.store.ledger import ROWID, Ledger

FORMAT_VERSION = 1
MOST_CHARACTERS = 100  # A person, creatures included.
MOST_WAITING = 500  # For review, on the whole host.
LARGEST_CHARACTER = 300_000  # As it is stored, in characters of JSON.
LARGEST_LIBRARY = 3_000_000  # A person's, likewise.
_MOST_NAME_WORDS = 12

_SCHEMA = f"""
CREATE TABLE IF NOT EXISTS characters (
    id TEXT PRIMARY KEY, person TEXT NOT NULL, engine TEXT NOT NULL, creature TEXT, status TEXT, entry TEXT NOT NULL
    {ROWID}
);
CREATE INDEX IF NOT EXISTS by_person ON characters (person);
CREATE INDEX IF NOT EXISTS by_creature ON characters (creature);
CREATE INDEX IF NOT EXISTS by_status ON characters (status);
CREATE TABLE IF NOT EXISTS drafts (person TEXT, engine TEXT, draft TEXT NOT NULL, PRIMARY KEY (person, engine));
"""

Status = Literal["pending_review", "approved", "rejected", "changes_requested"]
Claim = Literal["nothing", "powers", "riches", "rank", "knowledge"]


class Note(Frozen):
    """What the model made of a backstory, or why it made nothing."""

    claim: Claim | None = None
    why: str = ""
    partial: bool = False  # It read only the start.
    failure: str = ""


class Entry(Frozen):
    id: str = Field(default_factory=lambda: secrets.token_hex(12))
    person: str
    character: Dossier
    status: Status
    source: str = ""  # The format that it was imported from. Empty for one that was made here.
    comment: str = ""  # The operator's. A new version keeps it until the next decision.
    note: Note | None = None


class Draft(Frozen):
    """Step `n` was rolled with draw `n` of the seed, so going back and answering again gives the same dice."""

    seed: str = Field(default_factory=lambda: secrets.token_hex(32), repr=False)
    steps: tuple[Step, ...] = ()
    answers: tuple[str, ...] = ()  # The options' labels.


class Library:
    def __init__(self, data_dir: Path, url: SecretStr | None = None) -> None:
        self.path = data_dir / "library.sqlite"
        self._ledger = Ledger(self.path, url, FORMAT_VERSION, _SCHEMA)

    @classmethod
    def of(cls, settings: Settings) -> "Library":
        return cls(settings.data_dir, settings.store_url)

    def owned_by(self, person: str) -> list[Entry]:
        return self._entries("person = ? ORDER BY rowid DESC", person)

    def with_status(self, status: Status, skip: int, most: int) -> list[Entry]:
        """Whoever has waited longest comes first, and otherwise the latest."""
        order = "ASC" if status == "pending_review" else "DESC"
        return self._entries(f"status = ? ORDER BY rowid {order} LIMIT ? OFFSET ?", status, most, skip)

    def count(self, status: Status) -> int:
        return sum(count for (count,) in self._read("SELECT count(*) FROM characters WHERE status = ?", status))

    def entry(self, id: str) -> Entry | None:
        return next(iter(self._entries("id = ?", id)), None)

    def creature(self, engine_name: str, reference: str) -> Build | None:
        """The approved creature whose name starts a pack's `stat_block_ref`: the longest name, then the latest."""
        starts = list(accumulate(_words(reference), lambda start, word: f"{start} {word}"))
        if not starts:
            return None
        wanted = f"engine = ? AND status = 'approved' AND creature IN ({', '.join('?' * len(starts))})"
        best = "ORDER BY length(creature) DESC, rowid DESC LIMIT 1"
        found = self._entries(f"{wanted} {best}", engine_name, *starts)
        return found[0].character.build if found else None

    def add(self, entries: Sequence[Entry], *, replacing: str | None = None, ending: Draft | None = None) -> None:
        """All or none, in one step with dropping the entry or the draft that they take the place of."""
        person = entries[0].person
        with self._ledger.writing() as run:
            if replacing:
                query = "DELETE FROM characters WHERE id = ? AND person = ? AND status != 'approved' RETURNING 1"
                if not run(query, replacing, person):
                    raise UserError("That character has been approved, replaced or deleted. Import this one as new.")
            if ending:
                query = "DELETE FROM drafts WHERE person = ? AND draft = ? RETURNING 1"
                if not run(query, person, ending.model_dump_json()):
                    raise UserError("That character has been finished or changed elsewhere. Look in your library.")
            held = run("SELECT count(*) FROM characters WHERE person = ?", person)[0][0]
            if held + len(entries) > MOST_CHARACTERS:
                raise UserError(
                    f"A library holds {MOST_CHARACTERS} characters. Yours has {held}, and this adds {len(entries)}."
                )
            for entry in entries:
                run("INSERT INTO characters VALUES (?, ?, ?, ?, ?, ?)", *_row(entry))
            if run("SELECT sum(length(entry)) FROM characters WHERE person = ?", person)[0][0] > LARGEST_LIBRARY:
                raise UserError(f"That would take your library over {LARGEST_LIBRARY:,} characters of text.")
            waiting = run("SELECT count(*) FROM characters WHERE status = 'pending_review'")[0][0]
            if waiting > MOST_WAITING and entries[0].status == "pending_review":
                raise UserError(f"At most {MOST_WAITING} imports can wait for review. Ask the operator to see to some.")

    def decide(self, id: str, status: Status, comment: str) -> None:
        self._amend(id, status=status, comment=comment)

    def set_note(self, id: str, note: Note) -> None:
        self._amend(id, note=note)

    def delete(self, id: str) -> None:
        self._ledger.run("DELETE FROM characters WHERE id = ?", id)

    def draft(self, person: str, engine_name: str) -> Draft:
        """The first call fixes the seed, which stays until a character is finished."""
        with self._ledger.writing() as run:
            run(
                "INSERT INTO drafts VALUES (?, ?, ?) ON CONFLICT DO NOTHING",
                person,
                engine_name,
                Draft().model_dump_json(),
            )
            rows = run("SELECT draft FROM drafts WHERE person = ? AND engine = ?", person, engine_name)
        return Draft.model_validate_json(rows[0][0])

    def save_draft(self, person: str, was: Draft, now: Draft) -> bool:
        """False if another request has changed it meanwhile."""
        query = "UPDATE drafts SET draft = ? WHERE person = ? AND draft = ? RETURNING 1"
        return bool(self._ledger.run(query, now.model_dump_json(), person, was.model_dump_json()))

    def _amend(self, id: str, **changes: object) -> None:
        with self._ledger.writing() as run:
            for (stored,) in run("SELECT entry FROM characters WHERE id = ?", id):
                entry = Entry.model_validate_json(stored).model_copy(update=changes)
                run(
                    "UPDATE characters SET status = ?, entry = ? WHERE id = ?",
                    entry.status,
                    entry.model_dump_json(),
                    id,
                )

    def _entries(self, where: str, *values: object) -> list[Entry]:
        query = f"SELECT entry FROM characters WHERE {where}"
        return [Entry.model_validate_json(entry) for (entry,) in self._read(query, *values)]

    def _read(self, query: str, *values: object) -> list[Any]:
        return [] if self._ledger.is_unmade else self._ledger.run(query, *values)


def _words(name: str) -> list[str]:
    return regex.findall(r"[\p{L}\p{N}]+", fold(name))[:_MOST_NAME_WORDS]


def _row(entry: Entry) -> tuple[str | None, ...]:
    character, text = entry.character, entry.model_dump_json()
    if len(text) > LARGEST_CHARACTER:
        raise UserError(f"{character.name[:80]} is too large: over {LARGEST_CHARACTER:,} characters of text.")
    creature = " ".join(_words(character.name)) if character.creature else None
    return entry.id, entry.person, character.build.engine, creature, entry.status, text
