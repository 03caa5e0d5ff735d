"""Finds the things that a clause names, and the ones that it names which aren't there."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import pairwise

from rapidfuzz.fuzz import ratio

from tablestage.runtime.kernel.names import fold, name_words
from tablestage.runtime.kernel.percepts import Scene, Seen
from tablestage.runtime.play.reading import words as w
from tablestage.runtime.play.reading.amounts import Amount, amount_around, is_counting
from tablestage.runtime.play.reading.words import Word

# How well one word points at a thing. A lone modifier ("the silver") counts only where no other noun follows it.
_HEAD, _TYPO, _SYNONYM, _MODIFIER = 6, 5, 4, 2
_COGNATE = 70  # Per cent.
_TITLES = frozenset(("old", "young", "little", "big", "mr", "mrs", "miss", "ms"))


@dataclass(frozen=True)
class Phrase:
    """A noun phrase. With no candidates it names something that isn't perceived."""

    first: int
    last: int
    text: str
    candidates: tuple[Seen, ...] = ()  # The best first.
    scores: tuple[int, ...] = ()
    after: str = ""  # The preposition before it.
    determiner: str = ""
    amount: Amount | None = None
    plural: bool = False
    pronoun: bool = False
    owner: bool = False  # "Borin's".
    head: str = ""
    listed: bool = False  # It follows "and".
    contradicts: bool = False  # It names another of a kind that is here: a gold key, beside a brass one.

    @property
    def count(self) -> int | None:
        return self.amount.exactly if self.amount else None

    @property
    def best(self) -> list[Seen]:
        """Those that fit it equally well. For a pronoun, the latest."""
        return list(self.candidates[: self.scores.count(self.scores[0]) if self.scores else 1])

    @property
    def is_missing(self) -> bool:
        return not self.candidates and not self.pronoun and self.head not in w.INTANGIBLE | w.PARTS - {"door"}


@dataclass(frozen=True, eq=False)
class _Same:
    """A scene as a key, by its identity: hashing all that is in it would cost as much as is saved."""

    scene: Scene

    def __hash__(self) -> int:
        return id(self.scene)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Same) and other.scene is self.scene


def phrases_in(text: str, words: Sequence[Word], scene: Scene) -> list[Phrase]:
    return list(_phrases_in(text, tuple(words), _Same(scene)))


@lru_cache(maxsize=32)  # Each test of what a clause means asks again.
def _phrases_in(text: str, words: Sequence[Word], key: _Same) -> list[Phrase]:
    scene = key.scene
    found: list[Phrase] = []
    vocabulary = [(seen, _vocabulary(seen)) for seen in scene.things]
    exact = {word for _, scores in vocabulary for word, score in scores.items() if score != _SYNONYM}
    words, at = _with_apostrophes(words, scene, exact), 0
    while at < len(words):
        word = words[at]
        if word.text in ("her", "his") and 0 < at < len(words) - 1 and words[at + 1].noun in w.BODY:
            owners = _referents("him" if word.text == "his" else "her", scene)  # "For her throat", "into his hands".
            found.append(_framed(Phrase(at, at, word.text, owners, pronoun=True, owner=True), words))
        elif word.text in w.PRONOUNS and not (word.text in w.DETERMINERS and _is_possessive(words, at)):
            found.append(_framed(Phrase(at, at, word.text, _referents(word.text, scene), pronoun=True), words))
        elif word.text not in exact and _is_partitive(words, at):
            pass
        elif word.is_content and (word.text in exact or not _counts(words, at)):
            last = _run_end(words, at, vocabulary, exact)
            found.append(_framed(_phrase(text, words, at, last, vocabulary, exact), words))
            at = last
        at += 1
    found = _with_amounts(found, text, words, exact)
    for index, (owner, owned) in enumerate(pairwise(found)):
        if (
            owner.owner
            and owner.after == "for"
            and owned.first == owner.last + 1
            and owned.candidates
            and owned.head not in w.BODY
        ):
            found[index : index + 2] = replace(owner, after="from"), replace(owned, after="for")  # "For Ulf's knife".
    return found


def _with_apostrophes(words: Sequence[Word], scene: Scene, exact: set[str]) -> list[Word]:
    """ "Ulfs knife"."""
    owners = {
        f"{name}s" for seen in scene.group("people", "bodies") if not seen.nameless for name in fold(seen.name).split()
    }
    return [
        replace(word, text=f"{word.text[:-1]}'s") if word.text in owners - exact and index + 1 < len(words) else word
        for index, word in enumerate(words)
    ]


def is_person(seen: Seen) -> bool:
    return "people" in seen.groups or "bodies" in seen.groups


def cognate_in(words: Sequence[Word], things: Sequence[Seen]) -> Seen | None:
    """The one thing whose name is spelt much like a word of another language: the torch, for "tocha"."""
    said = [word.noun for word in words[1:] if len(word.text) > 3]
    alike = {
        seen.id: seen
        for seen in things
        if any(word[0] == own[0] and ratio(word, own) >= _COGNATE for word in said for own in name_words(seen.name))
    }
    return next(iter(alike.values())) if len(alike) == 1 else None


_Vocabulary = list[tuple[Seen, dict[str, int]]]


@lru_cache(maxsize=1024)
def _vocabulary(seen: Seen) -> dict[str, int]:
    scores: dict[str, int] = {}
    names = [seen.name, *seen.aliases, *filter(None, (seen.role, seen.direction))]
    for name in names:
        words = name_words(name)
        # Both ends of "mug of ale" name it, and so does any part of a person's or a place's name.
        heads = {*name_words(name.partition(" of ")[0])[-1:], *words[-1:]}
        whole = name == seen.name and (is_person(seen) or "exits" in seen.groups)
        for word in words:
            score = _HEAD if word in heads else _TYPO if whole and word not in _TITLES else _MODIFIER
            scores[word] = max(scores.get(word, 0), score)
        for head in heads | ({*words} if whole and not is_person(seen) else set()):
            if not (is_person(seen) and name == seen.name and name[:1].isupper()):
                scores = dict.fromkeys(w.synonyms(head), _SYNONYM) | scores
    if is_person(seen):
        for title in (word for word in name_words(seen.name)[:-1] if word in w.PEOPLE):
            scores = dict.fromkeys(w.synonyms(title), _SYNONYM) | scores
        scores = dict.fromkeys({"he": w.MEN, "she": w.WOMEN}.get(seen.pronoun, w.MEN | w.WOMEN), _SYNONYM) | scores
    if "exits" in seen.groups:
        scores |= {f"{word}ward": score for word, score in scores.items() if word in w.DIRECTIONS.values()}
    return scores


def _score(word: Word, scores: dict[str, int], exact: set[str]) -> int:
    if score := scores.get(word.noun) or scores.get(word.text):
        return score
    if word.noun in exact:
        return 0
    if (len(word.noun) > 4 or word.noun in w.NOUNS) and any(
        score == _HEAD and meant.endswith(word.noun) and len(meant) > len(word.noun) + 3
        for meant, score in scores.items()
    ):
        return _SYNONYM  # "Hammer" for "sledgehammer".
    if any(word.noun[:cut] in scores and word.noun[cut:] in scores for cut in range(3, len(word.noun) - 2)):
        return _SYNONYM  # "Toolbox" for "tool chest".
    slips = (
        min(score, _TYPO) for meant, score in scores.items() if score != _SYNONYM and w.is_typo_of(word.noun, meant)
    )
    return max(slips, default=0)


def _run_end(words: Sequence[Word], at: int, vocabulary: _Vocabulary, exact: set[str]) -> int:
    """A phrase runs while words follow each other, but a person's name ends one: "hand Borin dagger"."""

    def named(index: int, least: int = _SYNONYM) -> set[str]:
        return {seen.id for seen, scores in vocabulary if _score(words[index], scores, exact) >= least}

    people = {seen.id for seen, _ in vocabulary if is_person(seen)}
    while at + 1 < len(words):
        following = words[at + 1]
        if following.text == "of" and at + 2 < len(words) and named(at, 1) & named(at + 2, 1):
            at += 2
            continue
        if not following.is_content or following.text in (*w.NUMBERS, "open", "shut", "wide", "closed"):
            break
        if following.text not in exact and _counts(words, at + 1):
            break
        here, then = named(at), named(at + 1, 1)
        if not here & then:
            if here & people or (then & people and words[at].noun in w.KNOWN) or (here and then & people):
                break
            if here and not then and following.text.endswith("ing") and following.noun not in w.NOUNS:
                break  # "Leave the staff lying here".
            # Whatever follows a thing's own noun is no part of its name, unless it is a noun too: "the cellar key".
            if here and not then and following.noun not in w.NOUNS | w.PARTS and words[at].noun in _heads(vocabulary):
                break
        at += 1
    return at


def _heads(vocabulary: _Vocabulary) -> set[str]:
    modifiers = {word for line in w.CONTRASTS for word in line}
    return {word for _, scores in vocabulary for word, score in scores.items() if score >= _SYNONYM} - modifiers


def _phrase(
    text: str, words: Sequence[Word], first: int, last: int, vocabulary: _Vocabulary, exact: set[str]
) -> Phrase:
    span = [word for word in words[first : last + 1] if word.text != "of"]
    ranked, contradicts = [], False
    for seen, scores in vocabulary:
        each = [_score(word, scores, exact) for word in span]
        if len(span) > 1 and "".join(word.noun for word in span[-2:]) in scores:
            each[-1] = 2 * _HEAD  # "Saddle bag".
        elif len(span) > 1 and span[-1].noun in w.PARTS and each[-2]:
            each[-1] = each[-1] or each[-2] + _HEAD  # "The cabinet doors".
        if each[-1] and _contradicted(span, seen):
            contradicts = True
        elif each[-1]:
            ranked.append((sum(each) + each[-1], seen))
    ranked.sort(key=lambda pair: -pair[0])
    return Phrase(
        first,
        last,
        text[span[0].start : span[-1].end],
        tuple(seen for _, seen in ranked),
        tuple(score for score, _ in ranked),
        plural=span[-1].noun != span[-1].text and not span[-1].text.endswith("'s"),
        owner=span[-1].text.endswith("'s") and not (last == len(words) - 1 and _is_shortened(span[-1], ranked)),
        head=span[-1].noun,
        contradicts=contradicts,
    )


def _is_shortened(word: Word, ranked: list[tuple[int, Seen]]) -> bool:
    """ "Mara's", for Mara's Rest."""
    return any(word.text in fold(seen.name).split() for _, seen in ranked)


def _contradicted(span: Sequence[Word], seen: Seen) -> bool:
    own = {word for name in (seen.name, *seen.aliases) for word in name_words(name)}
    said = {word.text for word in span[:-1]} | ({span[-1].text} if len(span) == 1 else set())
    alike = {"golden": "gold", "wooden": "wood", "gray": "grey", "rear": "back"}
    own, said = ({alike.get(word, word) for word in words} for words in (own, said))
    return any(said & line and own & line and not said & own & line for line in w.CONTRASTS)


def _framed(phrase: Phrase, words: Sequence[Word]) -> Phrase:
    """Adds what stands before the phrase: a determiner, a preposition."""
    at = phrase.first - 1
    while at >= 0:
        word = words[at].text
        if word in w.DETERMINERS and not phrase.pronoun:
            phrase = replace(phrase, determiner=word)
        elif _counts(words, at) or _is_partitive(words, at) or (at and _is_partitive(words, at - 1)):
            pass
        elif not (word == "of" and at and (_counts(words, at - 1) or words[at - 1].text in ("all", "some", "both"))):
            break
        at -= 1
    before = words[at].text if at >= 0 else ""
    return replace(phrase, after=before if before in w.PREPOSITIONS else "", listed=before == "and")


def _with_amounts(phrases: list[Phrase], text: str, words: Sequence[Word], exact: set[str]) -> list[Phrase]:
    """A bare plural means all of them, but not beside what may be a count that went unread: "thre coins"."""
    phrases = [_counted(phrase, text, words) for phrase in phrases]
    numbered = any(_counts(words, at) and word.text != "one" for at, word in enumerate(words))
    unread = numbered and not any(each.amount and not each.pronoun for each in phrases)

    def in_doubt(phrase: Phrase) -> bool:
        if phrase.amount or not phrase.plural or all(seen.count == 1 for seen in phrase.candidates[:1]):
            return False
        return unread or (
            phrase.first < phrase.last and not phrase.determiner and words[phrase.first].noun not in exact
        )

    return [replace(each, amount=Amount()) if in_doubt(each) else each for each in phrases]


def _counted(phrase: Phrase, text: str, words: Sequence[Word]) -> Phrase:
    before = words[phrase.first - 1].text if phrase.first else ""
    if any(before in name_words(seen.name) for seen in phrase.candidates[:1] if not seen.nameless):
        return phrase  # "The 10 foot pole".
    amount = amount_around(text, words[phrase.first].start, words[phrase.last].end)
    return replace(phrase, amount=amount) if amount else phrase


def _counts(words: Sequence[Word], at: int) -> bool:
    return is_counting(words[at].text, words[at + 1].text if at + 1 < len(words) else "")


def _is_partitive(words: Sequence[Word], at: int) -> bool:
    return words[at].text in w.PARTITIVES and at + 2 < len(words) and words[at + 1].text == "of"


def _is_possessive(words: Sequence[Word], at: int) -> bool:
    lets = at + 1 < len(words) and words[at + 1].text in ("have", "keep", "take")  # "Let her have it".
    return at + 1 < len(words) and words[at + 1].is_content and words[at + 1].text not in w.NUMBERS and not lets


def _referents(pronoun: str, scene: Scene) -> tuple[Seen, ...]:
    """What was last dealt with, or else the one person whom the pronoun can mean."""

    def suits(seen: Seen) -> bool:
        if not is_person(seen):
            return w.PRONOUNS[pronoun] == "it" or pronoun == "them"
        return seen.pronoun == w.PRONOUNS[pronoun] or (seen.pronoun == "they" and w.PRONOUNS[pronoun] != "it")

    recent = tuple(seen for id in scene.focus for seen in scene.things if seen.id == id and suits(seen))
    people = tuple(seen for seen in scene.group("people") if suits(seen))
    return recent or (people if len(people) == 1 else ())
