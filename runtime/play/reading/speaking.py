"""Who speech is for, and in what tone."""

from typing import cast

import regex

from tablestage.runtime.kernel.commands import Act
from tablestage.runtime.kernel.names import fold
from tablestage.runtime.kernel.percepts import Scene, Seen
from tablestage.runtime.kernel.vocabulary import Tone
from tablestage.runtime.play.reading import words as w
from tablestage.runtime.play.reading.mentions import Phrase, is_person, phrases_in
from tablestage.runtime.play.reading.results import Absent, Ask, Part

_CROWD = regex.compile(
    r"\b(?:everyone|everybody|anyone|anybody|you all|all of you|any of you|you both"
    r"|both of you|you two|folks|y'all|friends)\b"
    r"|, all\b|^\W*(?:hello|hi|evening|morning) all\b"
)
_NOT_ANYONE = regex.compile(r"(?<=(?:n['’]?t|\bnot|\bnever) [\w ]{1,40})\bany(?:one|body)\b")
_TITLES = w.word_set("titles")
_HAILS = w.word_set("hails")
_ASKING = w.OPENERS | {"do", "will", "i", "i'm", "you", "tell", "give", "let", "come", "we", "u"}
_URGING = w.word_set("urging")


def to_the_crowd(text: str) -> bool:
    return _CROWD.search(fold(text)) is not None


def tone_of(text: str) -> Tone:
    return cast(Tone, next((tone for tone, pattern in w.TONES.items() if pattern.search(fold(text))), "plain"))


def people_named(text: str, scene: Scene) -> list[Seen]:
    phrases = phrases_in(text, w.words_of(text), _people_of(scene))
    return [person for phrase in phrases if not phrase.pronoun and (person := _person(phrase))]


def addressed_in(text: str, scene: Scene) -> Seen | None:
    """The person who is called by name: "Mara, ...", "..., Mara?", "hey Mara ..."."""
    people = _people_of(scene)
    for sentence in regex.split(r"(?<=[.!?])\s+", text):
        words = w.words_of(sentence)
        for index, word in enumerate(words):
            # Each name is looked at alone, because unquoted speech runs words together: "don't worry Mara".
            found = phrases_in(sentence, [word], people) if word.is_content else []
            if not found or found[0].pronoun or found[0].owner or not (person := _person(found[0], dead=True)):
                continue
            own = fold(person.name).split()
            before = [each.text for each in words[:index] if each.text not in own]
            before = before[:-1] if before and before[-1] in _TITLES and word.text in own else before
            after = [each.text for each in words[index + 1 :] if each.text not in own]
            opens = not before or before[-1] in _HAILS or before[-1] == ","
            closes = not after or after[0] in (",", ":")
            hailed = bool(before) and before[-1] in _HAILS
            softly = (
                bool(before)
                and before[0] in w.OPENERS
                and before[-1] not in w.FUNCTION_WORDS | w.OPENERS
                and after[:1] == [","]
            )
            asks = not before and bool(after) and _turns_to_them(after[0], word.text in own)
            # "Give me your money Ulf", but not "where is your brother Ulf".
            ends = not after and word.text in own and before[-2:-1] in (["your"], ["ur"]) and before[-1] not in w.PEOPLE
            if (
                ends
                or (opens and closes and (before or after or sentence.endswith(("!", "?"))))
                or hailed
                or asks
                or softly
            ):
                return person
    return None


def _turns_to_them(following: str, by_name: bool) -> bool:
    """Whether the word after an opening name speaks to that person ("Mara mind if...") and not of them."""
    if following in _ASKING:
        return following not in ("is", "was", "has")
    return by_name and following in _URGING


def speech_act(part: Part, scene: Scene, written: str) -> Act | Ask | Absent:
    leads = phrases_in(part.lead, w.words_of(part.lead), scene)
    listener = next((person for phrase in leads if (person := _person(phrase, dead=True))), None)
    objects = [p for p in leads[1:] if w.SPEAKING.keys().isdisjoint(w.stems(p.text.lower().split()[0]))]
    missing = [p for p in objects[:1] if p.is_missing and (p.after == "to" or (not p.after and p.determiner == "the"))]
    if missing and not listener and not to_the_crowd(part.lead):
        return Absent(phrase=missing[0].text, verb="say")
    listener = listener or addressed_in(part.text, scene)
    # A whisper to the wrong person can't be taken back, so its listener is never guessed.
    if (
        not listener
        and part.manner != "whispered"
        and not to_the_crowd(_NOT_ANYONE.sub("", f"{part.lead} {part.text}"))
    ):
        people = scene.group("people")
        in_focus = (seen for id in scene.focus for seen in people if seen.id == id)
        named = people_named(part.text, scene) or people
        listener = next(in_focus, named[0] if len(named) == 1 else None)
    text, manner = part.text, part.manner
    if not text:  # "Greet Mara": there are no words to quote but those.
        if regex.search(r"\b(?:say|ask|tell|whisper)s?\b", fold(part.lead)):
            return Ask(text=f"What do you say{f' to {listener.the}' if listener else ''}?")
        text, manner = part.lead, "described"
    roles = {"listener": listener.id} if listener else {}
    act = Act(
        actor=scene.actor.id, verb="say", roles=roles, text=text, written=written, manner=manner, tone=tone_of(text)
    )
    if manner == "whispered" and not listener and (people := scene.group("people")):
        return Ask(text="Who do you whisper to?", act=act, role="listener", options=tuple(seen.id for seen in people))
    return act


def _people_of(scene: Scene) -> Scene:
    return scene.model_copy(update={"things": tuple(scene.group("people", "bodies"))})


def _person(phrase: Phrase, *, dead: bool = False) -> Seen | None:
    best = [seen for seen, score in zip(phrase.candidates, phrase.scores, strict=False) if score == phrase.scores[0]]
    people = [seen for seen in best or phrase.candidates[:1] if ("people" in seen.groups or (dead and is_person(seen)))]
    return people[0] if len(people) == 1 else None
