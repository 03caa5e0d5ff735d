"""A card as a person in a pack, and a lorebook as facts. A card's text was written for the model, so it is kept."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import regex

from tablestage.runtime.content.adapting.draft import Draft
from tablestage.runtime.content.adapting.entries import Entry, slug
from tablestage.runtime.content.cards.macros import mentions_char, resolved
from tablestage.runtime.content.cards.reading import LONGEST_NAME, Card, Lorebook
from tablestage.runtime.content.documents import Spot
from tablestage.runtime.content.notes.addressing import pronoun_of
from tablestage.runtime.content.notes.people import appearance
from tablestage.runtime.content.notes.sentences import sentences_of, split, within
from tablestage.runtime.content.seeding import Seeding
from tablestage.runtime.kernel import commands as c
from tablestage.runtime.kernel.names import name_key
from tablestage.runtime.kernel.things import Fact, Subject

# In characters. What doesn't fit in a Persona's every prompt comes to mind when it is touched on.
DESCRIPTION, PERSONALITY, SCENARIO, FACT, SAMPLE = 800, 300, 300, 300, 300
MOST_SAMPLES = 3

_SPEAKER = r"(?im)^[ \t]*(\{{\{{\s*(?:char|user)\s*\}}\}}|<(?:char|bot|user)>|you|user|{name}) *:|<start>"
_DECORATOR = regex.compile(r"(?m)^@@.*\n?")


@dataclass(frozen=True)
class Found:
    file: Path
    content: Card | Lorebook

    @property
    def spot(self) -> Spot:
        return Spot(self.file, None, 1)


def name_of(file: Path, card: Card) -> str:
    name = " ".join(resolved(card.name, "", "").split())
    return (name if name_key(name) else regex.sub("[-_]", " ", file.stem))[:LONGEST_NAME]


def user_of(draft: Draft) -> str:
    """Players choose their names after the pack is built, and there may be several. So `{{user}}` is what they are."""
    return f"the {draft.campaign.data.get('player', {}).get('role') or 'traveller'}"


def cast(draft: Draft, found: Found, card: Card, start: str | None) -> Entry:
    """A file in `npcs` whose id is the card's name has the last word on any key."""
    name, user = name_of(found.file, card), user_of(draft)
    char = card.nickname or name
    description, personality, scenario = (
        _pieces(resolved(text, char, user)) for text in (card.description, card.personality, card.scenario)
    )
    parts = [(within(DESCRIPTION, description), description), (within(PERSONALITY, personality), personality)]
    parts.append((within(SCENARIO, scenario), scenario))
    data: dict[str, Any] = {
        "id": slug(name),
        "name": name,
        "aliases": [card.nickname] if card.nickname else [],
        "pronoun": pronoun_of(" ".join(description + personality)),
        "description": appearance(sentences_of(" ".join(description[:2])), name),
        "character": " ".join(text for kept, _ in parts for text in kept),
        "samples": list(_samples(card, name, char, user))[:MOST_SAMPLES],
    }
    entry = draft.people.get(data["id"])
    if entry is None or entry.spot.root is None:  # Two cards with one name are a mistake, which adding reports.
        draft.people.add(entry := Entry(found.spot, {"id": data["id"]}))
    entry.data = data | ({"location": start} if start else {}) | entry.data
    entry.is_derived = False
    entry.add("knows", *(text for kept, whole in parts for text in _joined(whole[len(kept) :])))
    entry.add("knows", *({"text": text, "about": keys} for text, keys in _lore(card.character_book, char, user)))
    return entry


def opening_of(found: Found, card: Card, user: str) -> str:
    """Its greeting, which is the only part of a card that is written for the player."""
    char = card.nickname or name_of(found.file, card)
    return resolved(card.first_mes, char, user)[:4000]


def teach(seeding: Seeding, found: Found, book: Lorebook, user: str) -> None:
    """A lorebook that belongs to no card is known to every Persona, each of whom is its `{{char}}`."""
    things = seeding.state.things.values()
    personas = [each for each in things if isinstance(each, Subject) and each.controller == "persona"]
    own = Lorebook(entries=[each for each in book.entries if mentions_char(each.content)])
    common = Lorebook(entries=[each for each in book.entries if not mentions_char(each.content)])
    for part, char, pupils in ((common, "", personas), *((own, each.name, [each]) for each in personas)):
        for text, keys in _lore(part, char, user):
            seeding.run(
                found.spot, c.Establish, fact=Fact(text=text, about=keys), known_by=[each.id for each in pupils]
            )


def _lore(book: Lorebook, char: str, user: str) -> Iterator[tuple[str, tuple[str, ...]]]:
    """Constant entries come first, as what is told when a question is open."""
    for entry in sorted(book.entries, key=lambda each: not each.constant):
        is_barred = "@@dont_activate" in entry.content and not regex.search(r"@@activate\b", entry.content)
        if entry.enabled and not entry.disable and not is_barred:
            # A key may be a regular expression, whose words serve here.
            keys = (
                regex.sub(r"^/|/\w*$|\\\w|[^\w\s'’-]", " ", resolved(key, char, user)).strip() for key in entry.keys
            )
            about = tuple(filter(None, keys))
            for text in _joined(_pieces(resolved(_answers(_DECORATOR.sub("", entry.content)), char, user))):
                yield text, about


def _answers(content: str) -> str:
    """Lore is often written as an interview, of which the knowledge is what `{{char}}` says."""
    before, *turns = regex.split(_SPEAKER.format(name="char"), content)
    if not any(speaker and mentions_char(speaker) for speaker in turns[::2]):
        return content
    said = (text for speaker, text in zip(turns[::2], turns[1::2], strict=True) if speaker and mentions_char(speaker))
    return "\n".join((before, *(regex.sub(r'\*[^*]*\*|["“”]', "", text) for text in said)))


def _pieces(text: str) -> list[str]:
    """Lines and sentences, none longer than a fact."""
    sentences = (each for line in text.splitlines() for each in split(" ".join(line.split())))
    return [piece.strip() for each in sentences for piece in regex.findall(rf".{{1,{FACT}}}(?: |$)|.{{{FACT}}}", each)]


def _joined(pieces: list[str]) -> list[str]:
    facts: list[str] = []
    for piece in pieces:
        if facts and len(facts[-1]) + len(piece) < FACT:
            facts[-1] += f" {piece}"
        else:
            facts.append(piece)
    return facts


def _samples(card: Card, name: str, char: str, user: str) -> Iterator[dict[str, str]]:
    parts = regex.split(_SPEAKER.format(name=regex.escape(name)), card.mes_example)
    heard = "Hello."
    for speaker, text in [("", card.first_mes), *zip(parts[1::2], parts[2::2], strict=True)]:
        text = " ".join(resolved(text, char, user).split())
        if speaker is None:
            heard = "Hello."
        elif "user" in speaker.lower() or speaker.lower() == "you":
            heard = text.strip('"“”')[:SAMPLE] or heard
        elif reply := _reply(text):
            yield {"heard": heard, "reply": reply}


def _reply(text: str) -> str:
    """In the form that Personas answer in. A card with no quotes writes speech bare, around its *actions*."""
    if regex.search('["“]', text):
        parts = regex.findall(r'\*[^*]+\*|"[^"]+"|“[^”]+”', text)
    else:
        parts = [
            each if each[0] == "*" else f'"{each.strip()}"' for each in regex.findall(r"\*[^*]+\*|[^*\s][^*]*", text)
        ]
    parts = [each for each in parts if len(each) <= SAMPLE]
    spoken = next((index for index, each in enumerate(parts) if each[0] != "*"), None)
    return "" if spoken is None else " ".join(within(SAMPLE, parts[spoken - 1 : spoken] + parts[spoken:])[:3])
