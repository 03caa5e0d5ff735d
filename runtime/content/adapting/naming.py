"""Names for the places and people whose files give none: the body's title, or else the id."""

from collections.abc import Iterable
from itertools import count

import regex

from tablestage.runtime.content.adapting.entries import Entry, listed, slug
from tablestage.runtime.content.notes import cues
from tablestage.runtime.content.notes.sentences import title_of
from tablestage.runtime.kernel.names import name_key

_NUMBERED = regex.compile(r"(?i)^(?:(?:location|npc|area|room|encounter)\s*:\s*|(?:area |room )?\p{Lu}?\d+[.:)]\s+)")
_AFTERTHOUGHT = regex.compile(r"\s+[—–-]\s.*|\s*[(:].*")
_ARTICLE = regex.compile(r"(?i)^the\s+")
_RANKS = regex.compile(
    r"(?i)old|young|the|of|de|van|von|first|sir|lady|lord|mother|father|brother|sister|captain|chief|master"
)


def title(entry: Entry) -> str:
    return _AFTERTHOUGHT.sub("", _NUMBERED.sub("", entry.extras.title or title_of(entry.body)))[:80]


def christen(entries: Iterable[Entry], taken: set[str], *, people: bool) -> None:
    """`taken` holds the keys of names that are in use. No two of the names that this gives can be confused."""
    entries = list(entries)
    taken |= {name_key(str(entry.data["name"])) for entry in entries if "name" in entry.data}
    for entry in entries:
        if "name" in entry.data or not entry.is_derived or entry.data.get("nameless") or "count" in entry.data:
            continue
        plain = _as_written(entry, people=people)
        headed = title(entry).partition(",")[0] if people else title(entry)
        names = (headed, plain, *([] if name_key(plain) else ["stranger" if people else "place"]))
        name = next((each for each in names if name_key(each) and name_key(each) not in taken), "") or next(
            each for number in count(2) if name_key(each := f"{names[-1]} {number}") not in taken
        )
        taken.add(name_key(name))
        entry.data["name"] = _ARTICLE.sub("", name)
        entry.data.setdefault("proper", name[0].isupper() and not _ARTICLE.match(name))
        if (
            name_key(plain) not in ("", name_key(name))
            and name_key(plain) not in taken
            and not cues.SECRET.search(plain)
        ):
            entry.add("aliases", _ARTICLE.sub("", plain))


def called(entry: Entry, *, is_person: bool = True) -> str:
    name = str(entry.data.get("name") or entry.id.replace("-", " ").replace("_", " "))
    return name if entry.data.get("proper", is_person) else f"the {name}"


def calls(person: Entry) -> list[str]:
    """What the notes may call someone: the whole name, or a part of it that they write as a name."""
    name = str(person.data.get("name", person.id))
    words = name.split()
    runs = (words[start:end] for start in range(min(len(words), 6)) for end in range(start + 1, min(len(words), 6) + 1))
    parts = (" ".join(run) for run in runs if run[0][0].isupper() and not all(map(_RANKS.fullmatch, run)))
    lower = set(regex.findall(r"\b\p{Ll}+", person.body))
    return [name, *map(str, listed(person.data.get("aliases"))), *(part for part in parts if part.lower() not in lower)]


def _as_written(entry: Entry, *, people: bool) -> str:
    """The id's words, with the accents and apostrophes that the body gives them."""
    spellings = {slug(word): word for word in reversed(regex.findall(r"[\p{L}\p{M}]+(?:['’]\p{L}+)?", entry.body))}
    words = [str(spellings.get(slug(word), word)).lower() for word in regex.split(r"[-_\s]+", entry.id) if word]
    if people:
        words = [
            word if word in ("the", "of") else regex.sub(r"^(?:o['’])?.", lambda m: m[0].upper(), word)
            for word in words
        ]
    return " ".join(words)
