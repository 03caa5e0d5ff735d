"""Cuts one note into passages: sentences, list items and properties, each with what it is and who may know it.

Where it is unclear whether something is meant for players, it isn't.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import yaml

from tablestage.runtime.content.notes.sentences import ABBREVIATIONS
from tablestage.runtime.vault.conventions import LISTS, OPEN_CALLOUTS, SLOTS, Secrecy, label, secrecy_of
from tablestage.runtime.vault.markup import BLANK, BLOCK_ID, LINK, TAG, Link, links_in, masked, plain

MAX_DEPTH = 32
_LONGEST_BLOCK = 200  # Passages.
_SHORTEST_TOLD_TITLE = 5  # Words. A callout's title of this length says something, and is no label.

_PROPERTIES = re.compile(r"\A\s*---[ \t]*\n(.*?)^---[ \t]*$", re.DOTALL | re.MULTILINE)
_TAGS = re.compile(r"(?im)^tags?:.*(?:\n[ \t]*-.*)*")
# A line that stops short of a full stop runs on into one that opens in lower case.
_LINE = re.compile(r"^.*(?:(?<=[\w,;]) ?\n[ \t>]*(?![\w ]{1,30}:)[a-z].*)*", re.MULTILINE)
_LEAD = re.compile(r"(?P<quotes>(?:[ \t\0]*+>)*+)[ \t\0]*+(?P<item>(?:[-*+]|\d+[.)])[ \t]+(?P<task>\[.\] )?)?")
_HEADING = re.compile(r"(#{1,6})[ \t]+(.*)|(?:\*\*|__)([^*_]{1,40})(?:\*\*|__):?\s*$|([\w '’]{1,30}):\s*$")
_UNDERLINE = re.compile(r"\n(?:(=+)|-{2,})[ \t]*$", re.MULTILINE)
_CALLOUT = re.compile(r"\[!([^\]]{1,60})\]([+-]?)(.*)", re.DOTALL)
_FIELD = re.compile(r"[*_]{0,2}([^\W\d][\w '’-]{0,30})[*_]{0,2} ?::?[*_]{0,2}\s+")
_ASIDE = re.compile(r"(?i)[(\[*_](?:secret|spoiler|[gd]m(?: note| only)?)[*_]{0,2}:")
_RULE = re.compile(r"[\s|:=*_-]*$")
_TABLE_RULE = re.compile(r"\n[ \t>]*+\|?[ :]*+-+[ :]*+\|")
_SENTENCE_END = re.compile(
    rf"{LINK}|\b(?:{ABBREVIATIONS}|[A-Z])\.|(?P<end>[.!?…][\"”’)*_\0]*+\s++(?![a-z^#])|[。！？])"
)
_COMMA = re.compile(rf"{LINK}|\([^()]{{0,200}}\)|(?P<end>[,;]\s+|,(?=\D))")
_BAR = re.compile(rf"{LINK}|\\\||(?P<end>\|)")
_UNSAID = re.compile(r"(?i)\b(?:secretly|in secret|in truth|unknown to|unbeknown|nobody (?:else )?knows|no one knows)")


@dataclass(frozen=True, slots=True)
class Passage:
    note: str
    line: int
    span: str  # As it stands in the file.
    text: str
    slot: str = ""
    secrecy: Secrecy = Secrecy.OPEN
    links: tuple[Link, ...] = ()
    key: str = ""  # The name of its property or field.
    under: tuple[str, ...] = ()  # The labels of its headings, and its block's id.
    block: int = 0  # Shared by the passages of one paragraph or callout.
    listed: bool = False


@dataclass(eq=False)
class Note:
    path: str
    text: str
    passages: list[Passage] = field(default_factory=list)
    tags: list[str] = field(default_factory=list)
    heading: str = ""
    secret: bool = False
    problem: str = ""

    @property
    def title(self) -> str:
        return self.path.rpartition("/")[2][:-3].strip()

    @property
    def folders(self) -> list[str]:
        return self.path.split("/")[:-1]


def read_note(path: str, text: str) -> Note:
    note, start = Note(path, text), 0
    if front := _PROPERTIES.match(text):
        start, first = front.end(), text.count("\n", 0, front.start(1)) + 1
        try:
            note.passages += _properties(note, front[1], first)
        except yaml.YAMLError as error:
            mark = getattr(error, "problem_mark", None)
            note.problem = (
                f"{path}:{first + (mark.line if mark else 0)}: its properties aren't valid YAML, so only rulings will "
                "see the note. Indent with spaces, and put quotes around links and around text with a colon."
            )
    _Body(note, start).read()
    note.tags += (tag.lstrip("#") for each in note.passages if each.slot == "tags" for tag in each.text.split())
    marks = [*note.folders, *(part for tag in note.tags for part in tag.split("/"))]
    marks += (
        each.text for each in note.passages if each.slot == "kind" or label(each.key) in ("visibility", "audience")
    )
    marks += (each.key for each in note.passages if each.text.lower() in ("true", "yes"))
    marks += re.findall(r"\((.*?)\)|$", note.title) + [note.title] * (len(note.title.split()) < 3)
    note.secret = bool(note.problem) or any(map(secrecy_of, marks))
    return note


def _pieces(pattern: re.Pattern[str], text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    for found in pattern.finditer(text, start, end):
        if found["end"]:
            yield start, found.end() if pattern is _SENTENCE_END else found.start()
            start = found.end()
    yield start, end


def _properties(note: Note, source: str, first: int) -> Iterator[Passage]:
    """From the parser's events: they know their lines, and no alias or depth can blow them up."""
    lines = source.split("\n")
    nest: list[list[str] | None] = []  # For a mapping, the key whose value is due. None for a list.
    source = _TAGS.sub(lambda found: found[0].replace("#", " "), source)  # To YAML, a bare #tag is a comment.
    for event in yaml.parse(source, getattr(yaml, "CBaseLoader", yaml.BaseLoader)):
        if isinstance(event, yaml.CollectionStartEvent):
            nest.append([] if isinstance(event, yaml.MappingStartEvent) else None)
            if len(nest) > MAX_DEPTH:
                raise yaml.YAMLError
            continue
        if isinstance(event, yaml.CollectionEndEvent):
            nest.pop()
        elif isinstance(event, yaml.ScalarEvent) and nest and nest[-1] == []:
            nest[-1] = [event.value]
            continue
        elif isinstance(event, yaml.ScalarEvent) and nest and event.start_mark and event.end_mark:
            keys, at = [key for keys in nest for key in keys or ()] or [""], event.start_mark.line
            # An unquoted [[link]] is, to YAML, a list in a list.
            value = f"[[{event.value}]]" if nest[-2:] == [None, None] else masked(event.value)[0]
            span = "\n".join(lines[at : max(at + 1, event.end_mark.line + bool(event.end_mark.column))]).strip()
            slot, secrecy = SLOTS.get(label(keys[0]), ""), max(map(secrecy_of, keys))
            secrecy = secrecy or (Secrecy.OPEN if slot else Secrecy.GM)
            cut = _COMMA if nest[-1] and slot in LISTS and "lock" not in value else None
            for start, end in _pieces(cut, value, 0, len(value)) if cut else [(0, len(value))]:
                piece = value[start:end].replace("#", "") if slot == "tags" else value[start:end]
                if (text := plain(piece)) not in ("", "null", "~"):
                    yield Passage(note.path, first + at, span, text, slot, secrecy, links_in(piece), keys[-1], (), -at)
        if nest and nest[-1]:
            nest[-1] = []


@dataclass(frozen=True)
class _Scope:
    """A heading or a callout, which says something of all that is under it."""

    depth: int
    name: str
    slot: str
    secrecy: Secrecy


class _Body:
    def __init__(self, note: Note, start: int) -> None:
        self.note, self.start = note, start
        shown, self.comments = masked(note.text[start:])
        self.text = BLANK * start + shown
        self.breaks = [found.start() for found in re.finditer("\n", note.text)]
        self.headings: list[_Scope] = []
        self.callouts: list[_Scope] = []
        self.parent: _Scope | None = None  # The list item or field that deeper lines belong to.
        self.columns: list[str] = []
        self.block = 1
        self.is_listed = False

    def read(self) -> None:
        for line in _LINE.finditer(self.text):
            if line[0].strip():
                self._line(line.start(), line.end())
            else:
                self.callouts, self.parent, self.block = [], None, self.block + 1
        for start, end in self.comments:
            for at, to in _pieces(_SENTENCE_END, self.note.text, self.start + start, self.start + end):
                self._add(at, to, self.note.text[at:to], "", Secrecy.GM)

    def _line(self, start: int, end: int) -> None:
        lead = _LEAD.match(self.text, start, end)
        assert lead
        depth, indent, start = lead["quotes"].count(">"), lead.start("item") - start, lead.end()
        line = self.text[start:end]
        if _RULE.match(line):
            return
        self.is_listed = bool(lead["item"])
        if alone := BLOCK_ID.match(line):  # It names the list, quote or table above it.
            self._name_block(alone[1], None)
            return
        if depth and (callout := _CALLOUT.match(line)):
            self._callout(depth, *callout.groups())
            if len(plain(callout[3]).split()) < _SHORTEST_TOLD_TITLE:
                return
            start, line = start + callout.start(3), callout[3]
        if not lead["item"] and self._heading(line, end, depth):
            return
        if self.parent and indent <= self.parent.depth:
            self.parent = None
        # A line without its > still belongs to the callout above it, up to the next empty line.
        self.callouts = [each for each in self.callouts if each.secrecy or not depth or each.depth <= depth]
        scopes = [*self.headings, *self.callouts, *filter(None, [self.parent])]
        secrecy = max((each.secrecy for each in scopes), default=Secrecy.OPEN)
        slot = next((each.slot for each in reversed(scopes) if each.slot), "")
        if tags := TAG.findall(line):
            only_tags = not plain(line) or label(plain(line)) == "tag"
            self.note.tags += (tag for tag in tags if (only_tags or not secrecy_of(tag)) and not secrecy)
            secrecy = max(secrecy, *map(secrecy_of, tags))
        if lead["task"] or line.startswith("[^") or _ASIDE.search(line, 2):
            secrecy = Secrecy.GM
        if line.startswith("|"):
            self._row(start, end, slot, secrecy)
            return
        key = ""
        if (named := _FIELD.match(line)) and (label(named[1]) in SLOTS or secrecy_of(named[1])):
            key, slot, secrecy = named[1], SLOTS.get(label(named[1]), ""), max(secrecy, secrecy_of(named[1]))
        elif depth and slot in ("", "character", "voice", "goal") and line.lstrip("*_").startswith(('"', "“")):
            slot = "sample"
        if lead["item"] and not self.parent and (secrecy_of(key or line[:30]) or label(line) in SLOTS):
            secrecy = max(secrecy, secrecy_of(key or line[:30]))
            self.parent = _Scope(indent, "", SLOTS.get(label(line), ""), secrecy)
            if self.parent.slot:
                return
        body = start + (named.end() if named and key else 0)
        if slot == "sample" or (slot in LISTS and ((lead["item"] and not key) or (key and "lock" in line))):
            pieces = [(body, end)]
        else:
            pieces = [*_pieces(_COMMA if key and slot in LISTS else _SENTENCE_END, self.text, body, end)]
        first = len(self.note.passages)
        for at, to in pieces:
            secrecy = max(secrecy, Secrecy(bool(_UNSAID.search(self.text, at, to))))  # What follows goes on from it.
            self._add(start if at == body else at, to, self.text[at:to], slot, secrecy, key)
        if block_id := BLOCK_ID.search(line):
            self._name_block(block_id[1], first if lead["item"] else None)

    def _name_block(self, id: str, first: int | None) -> None:
        """From the passage `first`, or else the whole of the last paragraph."""
        passages = self.note.passages
        for at in reversed(range(max(first or 0, len(passages) - _LONGEST_BLOCK), len(passages))):
            if passages[at].block != passages[-1].block:
                break
            passages[at] = replace(passages[at], under=(*passages[at].under[-MAX_DEPTH:], f"^{id}"))

    def _callout(self, depth: int, kind: str, fold: str, title: str) -> None:
        name = label(kind.partition("|")[0])
        slot = SLOTS.get(name) or SLOTS.get(label(title), "")
        secrecy = max(secrecy_of(kind), secrecy_of(title))
        if not secrecy and (fold == "-" or not (name in SLOTS or name in OPEN_CALLOUTS)):
            secrecy = Secrecy.GM
        self.callouts = [each for each in self.callouts if each.secrecy or each.depth < depth][-MAX_DEPTH:]
        self.callouts.append(_Scope(depth, "", slot, secrecy))

    def _heading(self, line: str, end: int, depth: int) -> bool:
        underline = None if depth else _UNDERLINE.match(self.text, end)
        if (found := _HEADING.match(line)) and found[1]:
            level, words = len(found[1]), found[2]
        elif found and (label(words := found[3] or found[4]) in SLOTS or secrecy_of(words)):
            level = 7
        elif underline and len(line) < 40 and not re.search(r"[.:#\[]", line):
            level, words = 1 if underline[1] else 2, line
        else:
            return False
        name = label(plain(words))
        is_title = name == label(self.note.title)
        secrecy = Secrecy.OPEN if is_title else secrecy_of(words)
        scope = _Scope(depth or level, name, "" if is_title else SLOTS.get(name, ""), secrecy)
        if depth:
            self.callouts = [*self.callouts[-MAX_DEPTH:], scope]
            return True
        self.note.heading = self.note.heading or (plain(words) if level == 1 and not secrecy else "")
        self.headings = [*(each for each in self.headings if each.depth < level), scope]
        self.callouts, self.parent = [], None
        return True

    def _row(self, start: int, end: int, slot: str, secrecy: Secrecy) -> None:
        cells = [self.text[at:to].strip() for at, to in _pieces(_BAR, self.text, start + 1, end)]
        if _TABLE_RULE.match(self.text, end):
            self.columns = [label(cell) for cell in cells]
        elif len(cells) > 1 and slot not in LISTS and (label(cells[0]) in SLOTS or secrecy_of(cells[0])):
            key = plain(cells[0])
            self._add(start, end, cells[1], SLOTS.get(label(key), ""), max(secrecy, secrecy_of(key)), key)
        else:
            named = [*zip([*self.columns, *[""] * len(cells)], cells, strict=False)]
            counts = ("qty", "quantity", "stock", "count", "in stock")
            shown = (f"x{cell}" if name in counts else cell for name, cell in named if cell and not secrecy_of(name))
            self._add(start, end, " — ".join(shown), slot, secrecy if slot in LISTS else Secrecy.GM)

    def _add(self, start: int, end: int, words: str, slot: str, secrecy: Secrecy, key: str = "") -> None:
        text, links = plain(words.replace("#", "") if slot == "tags" else words), links_in(words)
        if text or links:
            under = tuple(each.name for each in self.headings)
            line, span = bisect_right(self.breaks, start - 1) + 1, self.note.text[start:end].strip()
            self.note.passages.append(
                Passage(self.note.path, line, span, text, slot, secrecy, links, key, under, self.block, self.is_listed)
            )
