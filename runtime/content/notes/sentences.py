"""A Markdown body as plain sentences, each of which remembers what it stood under."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

import regex

from tablestage.runtime.content.notes import cues
from tablestage.runtime.kernel.frame import capitalised

MOST_READ = 20_000  # In characters, of one body.
LONGEST_SENTENCE = 1200  # A longer run of text is no sentence, and stays in the notes.
ABBREVIATIONS = r"Mr|Mrs|Ms|Dr|St|Mt|vs|ft|e\.g|i\.e"  # A full stop after one ends no sentence.

_UNPRINTED = regex.compile(r"(?s)<!--.*?(?:-->|\Z)|%%.*?(?:%%|\Z)|```.*?(?:```|\Z)|<details.*?(?:</details>|\Z)")
_SPOILER = regex.compile(r"\|\|([^|\n]{1,500})\|\||>!([^\n]{1,500}?)!<")
_ROW = regex.compile(r"\|(.*)\|")
_HEADING = regex.compile(r"(#{1,6})\s+(.*)")
_UNDERLINED = regex.compile(r"(?m)^(\S.*)\n(?:(=)=+|--+) *$")
_BULLET = regex.compile(r"(?:[-*+•]|\d{1,2}[.)])\s+")
_LABEL = regex.compile(
    r"\[!(\w+)\][-+]?|(?:\*\*|__)([^*_]{1,60})(?:(?<=[:.])(?:\*\*|__)|(?:\*\*|__)\s*(?:[:—–]|-\s|$))"
    r"|[*_]?((?:[\w'’]+ ){0,2}[\w'’]+):[*_]?(?=\s|$)|(\p{Lu}{2,}(?: \p{Lu}+)?) [-—–] "
)
_LINK = regex.compile(
    r"!\[[^\]]{0,200}\]\([^)]{0,500}\)|\[\[(?:[^\]|]{0,200}\|)?([^\]]{0,200})\]\]|\[([^\]]{0,200})\]\([^)]{0,500}\)"
)
_MARKUP = regex.compile(r"\*+|(?<!\w)_+|_+(?!\w)|</?\w+ ?/?>")
_END = regex.compile(rf"(?<!\b(?:{ABBREVIATIONS}|\p{{Lu}}))[.!?][\"”’)\]]*\s+(?=\P{{Ll}})|[。！？]|[()]")
_BRACKETED = regex.compile(r"\s*[(\[](?:[^()\[\]]|\([^()]*\))*[)\]]")
_JOINT = regex.compile(r"(\s*[—–]\s+|—|\s--?\s|;\s|:\s|,\s(?=(?:but|though|although|which|where|and|so|while|yet)\s))")


@dataclass(frozen=True)
class Sentence:
    text: str
    paragraph: int
    headings: str  # All that it stands under but the title, and its paragraph's label.
    quoted: bool = False  # In a block quote, which is text to read aloud.

    @property
    def is_open(self) -> bool:
        """Whether its place in the file lets it be shown."""
        closed = self.under(cues.SECRET_HEADING) or self.under(cues.ASIDE_HEADING)
        return not closed and (not self.headings or self.under(cues.OPEN_HEADING))

    @property
    def is_read_aloud(self) -> bool:
        """Such text is written for players, and may well say "beneath" or "if"."""
        return self.quoted or self.under(cues.ALOUD_HEADING)

    def under(self, heading: regex.Pattern[str]) -> bool:
        return bool(heading.search(self.headings))


def title_of(body: str) -> str:
    """The heading that the body opens with, unless that only names a section."""
    first = _HEADING.match(next(iter(_lines(body)), ""))
    text = _plain(first[2]) if first else ""
    sections = (cues.OPEN_HEADING, cues.SECRET_HEADING, cues.ASIDE_HEADING)
    is_section = any(each.fullmatch(text) for each in sections) or regex.match(r"(?i)[DG]M\b", text)
    return (
        text
        if first and not is_section and (first[1] == "#" or not any(each.search(text) for each in sections))
        else ""
    )


def sentences_of(body: str) -> list[Sentence]:
    return [
        Sentence(text, number, headings, quoted)
        for number, (paragraph, headings, quoted) in enumerate(_paragraphs(body))
        for text in split(_plain(paragraph))
        if len(text) <= LONGEST_SENTENCE
    ]


def paragraphs_of(sentences: list[Sentence]) -> list[list[Sentence]]:
    return [list(run) for _, run in groupby(sentences, key=lambda each: each.paragraph)]


def split(text: str) -> list[str]:
    """Into sentences. One doesn't end inside brackets."""
    found, start, depth = [], 0, 0
    for mark in _END.finditer(text):
        depth = max(0, depth + (mark[0] == "(") - (")" in mark[0]))
        if not depth and mark[0] not in "()":
            found.append(text[start : mark.end()].strip())
            start = mark.end()
    return [each for each in (*found, text[start:].strip()) if regex.search(r"\w", each)]


def without_brackets(text: str, *unwanted: regex.Pattern[str]) -> str:
    return _BRACKETED.sub(lambda found: "" if has(found[0].strip(" ()[]"), *unwanted) else found[0], text)


def unbracketed(text: str) -> str:
    return _BRACKETED.sub("", text)


def has(text: str, *patterns: regex.Pattern[str]) -> bool:
    return any(pattern.search(text) for pattern in patterns)


def up_to(text: str, *unwanted: regex.Pattern[str]) -> str:
    """The sentence as far as its first clause with something unwanted, if enough is left to be one."""
    parts = _JOINT.split(text)
    for index in range(0, len(parts), 2):
        if has(parts[index], *unwanted):
            kept = "".join(parts[: max(0, index - 1)])
            return finished(kept) if len(kept.split()) > 3 and kept.count("(") == kept.count(")") else ""
    return finished(text)


def clauses_of(text: str) -> list[str]:
    return _JOINT.split(text)[::2]


def finished(text: str) -> str:
    text = capitalised(" ".join(text.split()).strip(" ,;:—–-"))
    return text if not text or regex.search(r"[.!?。！？][\"”’*)]?$", text) else f"{text}."


def within(budget: int, texts: list[str]) -> list[str]:
    """As many of the first as fit, and at least one."""
    kept: list[str] = []
    for text in texts:
        if (budget := budget - len(text)) < 0 and kept:
            break
        kept.append(text)
    return kept


def _plain(text: str) -> str:
    return " ".join(_MARKUP.sub("", _LINK.sub(lambda link: link[1] or link[2] or "", text)).strip("# ").split())


def _lines(body: str) -> list[str]:
    body = _SPOILER.sub(r"\n\nSecret: \1\2\n\n", body[:MOST_READ])
    body = _UNDERLINED.sub(lambda found: f"{'#' if found[2] else '##'} {found[1]}", _UNPRINTED.sub("", body))
    return [line.strip() for line in body.strip().splitlines()]


def _paragraphs(body: str) -> Iterator[tuple[str, str, bool]]:
    headings: dict[int, str] = {}
    for block, quoted in _blocks(_lines(body)[bool(title_of(body)) :]):
        if heading := _HEADING.match(block):
            headings = {level: text for level, text in headings.items() if level < len(heading[1])}
            headings[len(heading[1])] = heading[2]
            continue
        label = _LABEL.match(block)
        name = next(filter(None, label.groups())) if label else ""
        text = block[label.end() :].strip() if label else block
        if not text:  # A label on a line of its own is a heading below all others.
            headings[7] = name
        elif label and label[2] and not has(name, cues.OPEN_HEADING, cues.SECRET_HEADING, cues.ASIDE_HEADING):
            text = f"{name.rstrip(':.')}: {text}"  # It names what the paragraph is about.
        yield text, " / ".join(filter(None, (*headings.values(), name))), quoted


def _blocks(lines: list[str]) -> Iterator[tuple[str, bool]]:
    block: list[str] = []
    quoted = False
    for line in (*lines, ""):
        if (row := _ROW.fullmatch(line)) and has(line, cues.DIFFICULTY):  # A table of checks, and what each finds.
            line = "- Check: " + ": ".join(cell.strip() for cell in row[1].split("|"))
        text = "" if regex.fullmatch(r"\|.*|[-*_ ]{3,}", line) else line.lstrip("> ")
        bullet = _BULLET.match(text)
        labelled = block and regex.search(r"[.!?:*]$", block[-1]) and _LABEL.match(text)
        opens = bullet or labelled or _HEADING.match(text) or (line.startswith(">") and not quoted)
        if block and (not text or opens or _HEADING.match(block[0])):
            yield " ".join(block), quoted
            block = []
        if text:
            quoted = quoted if block else line.startswith(">")
            block.append(text[bullet.end() :] if bullet else text)
