"""Sorts the sentences about each place and person: by their labels, then by their words, and last by the model."""

import re
from collections import Counter, defaultdict

from tablestage.runtime.kernel.names import name_words
from tablestage.runtime.vault.asking import MANNER, OF_PERSON, OF_PLACE, Asker, Topic
from tablestage.runtime.vault.census import Entry, cited
from tablestage.runtime.vault.conventions import Secrecy
from tablestage.runtime.vault.draft import PRONOUNS, Kind
from tablestage.runtime.vault.ledger import Ledger
from tablestage.runtime.vault.notes import Passage

MOST_ASKED = 4  # Sentences, of one note.

_TOLD: dict[str, Kind] = {"looks": "description", "scenery": "description", "temper": "character", "wish": "goal"}
_CUES: dict[Kind, re.Pattern[str]] = {
    "goal": re.compile(r"(?i)\b(?:wants?|hopes?|longs?|dreams of|means to|intends|is saving|is determined)\b"),
    "voice": re.compile(r"(?i)\b(?:speaks|talks|voice|accent|stammers|mumbles|drawls)\b"),
    "description": re.compile(
        r"(?i)\b(?:wears|wearing|dressed|hair|haired|beard|bearded|freckle\w*|tall|bald)\b"
        r"|^an? (?:[\w-]+,? ){1,3}(?:man|woman|lad|lass|girl|boy|youth|stranger|dwarf|elf|halfling|gnome) (?:with|in) "
    ),
}
# In characters. A Persona's prompt holds the last three whole, and a small model's time goes by its length.
_ROOM: dict[Kind, int] = {"description": 280, "character": 130, "voice": 110, "goal": 150}
_MANNERS = {
    "blunt": ("Short, blunt sentences.", "Busy. Say what you came to say."),
    "warm": ("Warm and chatty.", "All the better for seeing you. Come in, come in."),
    "formal": ("Polite and exact.", "Quite well, thank you. How may I be of service?"),
    "nervous": ("Quick and anxious.", "Me? Fine. Why, has someone said something?"),
    "sly": ("Smooth, and full of hints.", "That depends on who is asking, friend."),
}
# Someone knows what they have done or mean to do. What is merely true of them, they may not.
_DELIBERATE = (
    r"(?:\w+ly |also |once |still |has |have |had |been |is |was )*(?:hid(?:es?|ing|den)?|keeps?|keeping|kept|knows?"
    r"|stole|stolen|steal(?:s|ing)|took|tak(?:es|ing)|sold|sell(?:s|ing)|killed|murdered|poisoned|owes?|saw|heard|lied"
    r"|plans?|planning|forged|paid|pay(?:s|ing)|bribed|smuggl\w+|work(?:s|ing) for"
    r"|sp(?:ies|ying)|loves?|buried|cut|wants)\b"
)
_UNAWARE = re.compile(
    r"(?i)(?:n['’]t|not|never) (?:\w+ )?(?:know|realis|realiz|suspect|remember|learn)|unaware|unknow|unbeknown|no idea"
    r"|unwitting|oblivious|without (?:\w+ )?know"
)


async def describe_places(ledger: Ledger, asker: Asker, places: list[Entry]) -> dict[Entry, list[Passage]]:
    """Returns what else is openly said of each, which those who live there know."""
    unlabelled = {place: place.open("")[:MOST_ASKED] for place in places if not place.open("description")}
    sorted_ = await _sorted(asker, OF_PLACE, {place: each for place, each in unlabelled.items() if len(each) > 1})
    rest = {}
    for place in places:
        number, prose = ledger.numbers[place], place.open("", "brief", "knows")
        shown = (
            ledger.quote("description", number, place.open("description"), 420)
            or ledger.quote("description", number, sorted_[place, "description"], 420, origin="model")
            or ledger.quote("description", number, prose[:1], 420)
        )
        if not shown:
            ledger.add("description", number, None)
        clues = [each for each in place.passages if each.secrecy == Secrecy.SECRET and _is_sentence(each)]
        found = ledger.quote("clue", number, clues, 600)
        ledger.quote("note", number, [each for each in _hidden(place) if each not in found], 800)
        rest[place] = [each for each in prose if each not in shown and _is_sentence(each)]
    return rest


async def describe_people(ledger: Ledger, asker: Asker, people: list[Entry]) -> None:
    cued, asked = defaultdict[tuple[Entry, Kind], list[Passage]](list), {}
    for person in people:
        rest: list[Passage] = []
        for passage in person.open(""):
            kind = next((kind for kind, cue in _CUES.items() if cue.search(passage.text)), None)
            (cued[person, kind] if kind else rest).append(passage)
        if not all(person.open(kind) or cued[person, kind] for kind in ("description", "character", "goal")):
            asked[person] = rest[:MOST_ASKED]
    sorted_ = await _sorted(asker, OF_PERSON, asked)
    for person in people:
        number, used = ledger.numbers[person], list[Passage]()
        _identify(ledger, person)
        for kind, room in _ROOM.items():
            taken = ledger.quote(kind, number, person.open(kind) or cued[person, kind], room)
            used += taken or ledger.quote(kind, number, sorted_[person, kind], room, origin="model")
        if not ledger.has("description", number):
            ledger.add("description", number, None)
        ledger.quote("sample", number, person.open("sample")[:1], 160)
        told = [*person.open("knows"), *(each for each in person.open("", "brief") if each not in used)]
        ledger.quote("knows", number, [each for each in told if _is_sentence(each)], 1600)
        kept = ledger.quote("secret", number, _own_secrets(person), 400)
        ledger.quote("note", number, [each for each in _hidden(person) if each not in kept], 800)
    await _give_voices(ledger, asker, [each for each in people if each.kind == "person"])


async def _sorted(
    asker: Asker, topic: Topic, passages: dict[Entry, list[Passage]]
) -> defaultdict[tuple[Entry, Kind], list[Passage]]:
    pairs = [(entry, passage) for entry, each in passages.items() for passage in each if passage.text]
    options = [*dict.fromkeys(topic.examples.values())]
    answers = await asker.ask(topic, [(passage.text, options) for _, passage in pairs])
    found = defaultdict[tuple[Entry, Kind], list[Passage]](list)
    for (entry, passage), answer in zip(pairs, answers, strict=True):
        found[entry, _TOLD.get(answer, "knows")].append(passage)
    return found


async def _give_voices(ledger: Ledger, asker: Asker, people: list[Entry]) -> None:
    """A manner is no fact, so it may be chosen. A sample of it keeps a small model to the form of a reply."""
    plain = [each for each in people if not ledger.has("sample", ledger.numbers[each])]
    texts = [" ".join(p.text for p in each.open("voice", "character")) or each.gist or each.name for each in plain]
    for person, manner in zip(plain, await asker.ask(MANNER, [(text, [*_MANNERS]) for text in texts]), strict=True):
        (voice, sample), number = _MANNERS[manner], ledger.numbers[person]
        if not ledger.has("voice", number):
            ledger.add("voice", number, None, text=voice, origin="model")
        ledger.add("sample", number, None, text=sample, origin="model")


def _identify(ledger: Ledger, person: Entry) -> None:
    number = ledger.numbers[person]
    ledger.quote("role", number, [each for each in person.open("role") if len(each.text) < 50][:1], 0)
    ledger.quote("stats", number, person.open("stats")[:1], 0)
    meant = {word: pronoun for pronoun, words in PRONOUNS.items() for word in words.split()}
    for passage in person.open("pronoun"):
        if pronoun := meant.get("".join(name_words(passage.text)[:1])):
            ledger.add("pronoun", number, cited(passage), text=pronoun)
            return
    prose = " ".join(each.text for each in person.passages if not each.secrecy and each.slot != "sample")
    used = Counter(meant[word] for word in re.findall(r"\b(?:she|her|he|his)\b", prose.lower()))
    ledger.add("pronoun", number, None, text=used.most_common(1)[0][0] if used else "they")


def _own_secrets(person: Entry) -> list[Passage]:
    unaware = {each.block for each in person.passages if _UNAWARE.search(each.text)}
    names = "|".join(re.escape(name) for name in (person.name, *person.name.split(), *person.aliases))
    deed = re.compile(rf"(?i)(?:in secret,? |secretly,? )?(?:(?:{names}|s?he) )?{_DELIBERATE}")
    own, is_about_them = [], dict[int, bool]()
    for each in (each for each in person.passages if each.secrecy == Secrecy.SECRET and each.block not in unaware):
        # After a sentence about someone else, "she" may well be that someone.
        is_about_them[each.block] = is_about_them.get(each.block, True) and bool(deed.match(each.text))
        own += [each] if is_about_them[each.block] and each.note == person.note.path else []
    return own if person.kind == "person" else []


def _hidden(entry: Entry) -> list[Passage]:
    return [each for each in entry.passages if each.secrecy and _is_sentence(each)]


def _is_sentence(passage: Passage) -> bool:
    return len(passage.text.split()) > 3 or (len(passage.text) > 8 and passage.text.endswith("。"))
