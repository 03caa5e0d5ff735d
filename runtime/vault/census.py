"""Who and what a vault is about: each note's kind, one entry for all of someone's names, and how much each matters."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

import regex

from tablestage.runtime.kernel.names import name_key, name_words
from tablestage.runtime.vault.asking import KIND, Asker
from tablestage.runtime.vault.conventions import KINDS, SHOPS, label
from tablestage.runtime.vault.draft import Citation
from tablestage.runtime.vault.folder import Vault
from tablestage.runtime.vault.markup import Link
from tablestage.runtime.vault.notes import Note, Passage

LONGEST_NAME = 60

_NICKNAME = re.compile(r"\s[\"“'‘]([^\"“”]{2,30})[\"”'’](?=\s)")
_CALLED = regex.compile(
    r"(?:\bknown (?:\w+ ){0,3}as|\bnicknamed|\bgoes by|\bcalls? (?:him|her|them|it)) "
    r"[\"“]?((?:the )?\p{Lu}[\w'’]+(?: \p{Lu}\w+)?)"
)
_CLUTTER = regex.compile(
    r"^(?:\d[\d.-]*[\s._-]+|(?i:npc|pc|location|place|item)\s*[-–—_]\s*)+|\s*\(.*\)|[\p{So}\p{Cf}\ufe0f]|\.sync-conflict.*"
)
_COPY = re.compile(r"(?i) (?:\d|copy)$")
_REDIRECT = re.compile(r"(?i)(?:see|redirects? to|same as|→|->)?\W*$")
_GONE = ("dead", "deceased", "destroyed", "cut", "unused")
_ANSWERS = {"other": "aside", "person": "person", "place": "place", "object": "thing"}
_POINTS_AT = {"ways": "place", "at": "place", "start": "place", "people": "person", "has": "thing", "sells": "thing"}


def cited(passage: Passage) -> Citation:
    return Citation(note=passage.note, line=passage.line, span=passage.span)


@dataclass(eq=False)
class Entry:
    note: Note
    name: str
    cite: Citation
    kind: str
    passages: list[Passage]
    aliases: dict[str, Citation] = field(default_factory=dict)
    mentions: int = 0

    def open(self, *slots: str) -> list[Passage]:
        return [each for each in self.passages if not each.secrecy and each.slot in slots]

    @property
    def gist(self) -> str:
        return " ".join(each.text for each in [*self.open("role")[:1], *self.open("", "description", "character")[:2]])


class Census:
    def __init__(self, vault: Vault) -> None:
        self.vault = vault
        self._at = {path: _entry(note) for path, note in vault.notes.items() if not note.secret}
        self.entries = [*self._at.values()]
        self._named: dict[str, list[Entry]] = {}
        self._merge()
        for entry in self.entries:
            for other in {other for passage in entry.passages for other in self.linked(passage)} - {entry}:
                other.mentions += 1
            for passage in entry.open(*_POINTS_AT):
                for other in self.linked(passage)[:1]:
                    other.kind = other.kind or _POINTS_AT[passage.slot]
        self.entries.sort(key=lambda each: (-each.mentions, -len(each.passages), each.note.path))

    async def complete(self, asker: Asker, places: int, people: int) -> None:
        """Asks about the best-linked notes that nothing has sorted, a round at a time, while more are wanted."""
        unsorted = [each for each in self.entries if not each.kind and each.gist]
        batch = [each for each in unsorted[:8] if each.mentions]
        for _ in range(4):
            short = max(0, places - len(self.of("place"))) + max(0, people - len(self.of("person")))
            batch = batch or [each for each in unsorted if not each.kind][: short and max(short, 8)]
            answers = await asker.ask(KIND, [(f"{each.name}: {each.gist}", [*_ANSWERS]) for each in batch])
            for entry, answer in zip(batch, answers, strict=True):
                entry.kind = _ANSWERS[answer]
            batch = []
        self._merge()
        self._gather_nicknames()

    def of(self, kind: str) -> list[Entry]:
        return [each for each in self.entries if each.kind == kind]

    def named(self, name: str) -> Entry | None:
        found = self._named.get(name_key(name), [])
        return found[0] if len(found) == 1 else None

    def target(self, link: Link, source: str) -> Entry | None:
        path = self.vault.resolve(link, source)
        return self._at.get(path) if path else self.named(link.target)

    def linked(self, passage: Passage, kind: str = "") -> list[Entry]:
        """A property or a list item may also give a bare name."""
        found = [self.target(link, passage.note) for link in passage.links]
        if not found and passage.slot in (*_POINTS_AT, "owner"):
            found = [self.named(passage.text)]
        return [each for each in found if each and kind in ("", each.kind)]

    def _index(self) -> None:
        self._named = defaultdict(list)
        for entry in self.entries:
            for key in {name_key(name) for name in (entry.name, *entry.aliases)}:
                self._named[key].append(entry)

    def _merge(self) -> None:
        self._index()
        by_word = defaultdict[str, list[Entry]](list)
        for person in self.of("person"):
            for word in {*name_words(person.name)}:
                by_word[word].append(person)
        merged: dict[Entry, Entry] = {}
        for entry in sorted(self.entries, key=lambda each: len(each.passages)):
            same = {*self._same_as(entry, by_word)}
            same = {_last(merged, each) for each in same if not entry.kind or each.kind in ("", entry.kind)} - {entry}
            if len(same) == 1:
                merged[entry] = main = same.pop()
                main.kind = main.kind or entry.kind
                main.aliases |= {_COPY.sub("", entry.name): entry.cite, **entry.aliases}
                main.passages += [] if _redirect(entry) else entry.passages
        self.entries = [each for each in self.entries if each not in merged]
        self._at = {path: _last(merged, entry) for path, entry in self._at.items()}
        self._index()

    def _same_as(self, entry: Entry, by_word: dict[str, list[Entry]]) -> Iterator[Entry]:
        if redirect := _redirect(entry):
            yield from self.linked(redirect)
        for other in self._named.get(name_key(entry.name), [])[:20]:
            # Two cellars in two folders are two places.
            is_alias = name_key(other.name) != name_key(entry.name)
            if is_alias or other.kind == "person" or other.note.folders == entry.note.folders:
                yield other
        if entry.kind != "place" and _COPY.search(entry.name):
            yield from self._named.get(name_key(_COPY.sub("", entry.name)), [])[:20]
        if entry.kind in ("", "person") and len(words := name_words(entry.name)) == 1:  # "Ilse", for "Ilse Varga".
            yield from (each for each in by_word.get(words[0], [])[:20] if name_words(each.name)[0] == words[0])

    def _gather_nicknames(self) -> None:
        for passage in (each for entry in self.entries for each in entry.passages if not each.secrecy):
            for link in passage.links:
                is_name = link.shown.removeprefix("the ")[:1].isupper() and len(link.shown.split()) <= 3
                is_name = is_name and not link.part and label(link.shown) not in ("", "he", "she", "they", "here", "it")
                if is_name and (entry := self.target(link, passage.note)) and not self.named(link.shown):
                    entry.aliases.setdefault(re.sub(r"['’]s$", "", link.shown), cited(passage))
        self._index()
        namesakes = Counter((each.kind, name_key(each.name)) for each in self.entries)
        for entry in self.entries:
            own = {name_key(name): name for name in reversed(entry.aliases) if self.named(name) is entry}
            own.pop(name_key(entry.name), None)
            entry.aliases = {name: cite for name, cite in entry.aliases.items() if name in own.values()}
            if namesakes[entry.kind, name_key(entry.name)] > 1 and entry.note.folders:
                entry.name = f"{_tidy(entry.note.folders[-1])} {entry.name.removeprefix('The ').lower()}"


def _last(merged: dict[Entry, Entry], entry: Entry) -> Entry:
    while entry in merged:
        entry = merged[entry]
    return entry


def _redirect(entry: Entry) -> Passage | None:
    """The one line of a note that only points at another."""
    body = [each for each in entry.passages if not each.key]
    if len(body) == 1 and len(body[0].links) == 1 and not body[0].secrecy and not body[0].slot:
        return body[0] if _REDIRECT.match(re.sub(r"\[\[.*\]\]", "", body[0].span)) else None
    return None


def _tidy(title: str) -> str:
    name = " ".join(_CLUTTER.sub("", _NICKNAME.sub("", title)).replace("_", " ").split()) or title
    name = re.sub(r"^(.*), (The)$", r"\2 \1", name.replace("-", " ") if name.islower() else name)
    return name if len(name) <= LONGEST_NAME else name[:LONGEST_NAME].rpartition(" ")[0] or name[:LONGEST_NAME]


def _entry(note: Note) -> Entry:
    entry = Entry(note, _tidy(note.title), Citation(note=note.path), "", [*note.passages])
    entry.kind = _kind(entry)
    # A person's `title` is more often a rank than a name.
    given = entry.open("name") or (entry.open("title") if entry.kind not in ("person", "player") else [])
    title = note.title
    if given:
        title, entry.cite = given[0].text, cited(given[0])
        entry.aliases[entry.name] = Citation(note=note.path)
    elif note.heading and note.heading in note.text and (entry.kind == "campaign" or label(title) in ("", "untitled")):
        line = note.text.count("\n", 0, note.text.index(note.heading)) + 1
        title, entry.cite = note.heading, Citation(note=note.path, line=line, span=note.heading)
    entry.name = _tidy(title)
    entry.aliases |= dict.fromkeys(_NICKNAME.findall(title), entry.cite)
    entry.aliases |= {each.text.strip('"“”.'): cited(each) for each in entry.open("alias")}
    for passage in entry.open("")[:3]:
        entry.aliases |= dict.fromkeys([] if passage.links else _CALLED.findall(passage.text), cited(passage))
    for passage in entry.open("kind", "tags"):
        entry.aliases |= {word: cited(passage) for word in name_words(passage.text) if word in SHOPS.split(", ")}
    entry.aliases = {name: cite for name, cite in entry.aliases.items() if 0 < len(name_key(name)) <= LONGEST_NAME}
    return entry


def _kind(entry: Entry) -> str:
    note = entry.note
    typed = [label(each.text) for each in entry.open("kind")]
    if not name_key(entry.name) or re.match(r"\d{4}-\d\d-\d\d|(?i:session \d)", note.title):
        return "aside"
    if any(label(each.text) in _GONE for each in entry.open("status")):
        return "lore"
    if "campaign" in typed or entry.open("start"):
        return "campaign"
    if (titled := KINDS.get(label(note.title))) and not typed and label(note.title) not in SHOPS.split(", "):
        return titled if titled in ("campaign", "rumour", "lore") else "aside"  # "NPCs.md" is a list of them.
    tags = [label(part) for tag in note.tags for part in reversed(tag.split("/"))]
    found = [KINDS[each] for each in (*typed, *tags, *map(label, reversed(note.folders))) if each in KINDS]
    if found:
        return "player" if found[0] == "person" and "player" in found else found[0]
    return "person" if entry.open("pronoun", "role", "voice") else "place" if entry.open("ways") else ""
