"""Finds the minor creatures that notes mention without giving them a file: "three giant rats", "an SRD Ghoul"."""

from dataclasses import dataclass

import regex

from tablestage.runtime.content.notes import cues
from tablestage.runtime.content.notes.sentences import Sentence, has
from tablestage.runtime.kernel.names import plural_of, singular
from tablestage.runtime.kernel.things import Named
from tablestage.runtime.rules.srd import monsters

MOST = 6  # Of one kind. A camp of two dozen doesn't all come at once.

_NUMBERS = "no one two three four five six seven eight nine ten eleven twelve".split()  # noqa: SIM905
_COUNTS = {word: number for number, word in enumerate(_NUMBERS)} | {
    "a": 1, "an": 1, "single": 1, "lone": 1, "pair": 2, "couple": 2, "trio": 3, "few": 3, "several": 3, "pack": 3,
    "handful": 4, "dozen": 12,
}  # fmt: skip
_WORD = regex.compile(r"[\p{L}\d]+(?:['’]s)?|[,.;:]")
_BETWEEN = regex.compile(r"[,.;:]|the|in|on|at|with|for|by|from|like|as|and|is|are|was|that|who|.*['’]s")
# Everyday words. Alone, they seldom mean something to fight.
_EVERYDAY = frozenset(
    "commoner noble guard scout spy priest acolyte knight mage druid soldier veteran tough pirate shadow ghost cat dog "  # noqa: SIM905
    "rat bat owl hawk raven eagle frog crab goat horse pony mule deer elk spider lizard weasel badger bear "
    "camel mastiff vulture elephant baboon octopus seahorse scorpion jackal".split()
)
_MONSTROUS = regex.compile("monster|creature|beast|dragon|demon|devil|fiend|hag|witch|ooze|blight|viper|undead|thing")
_NOT_ALIVE = regex.compile(
    r"(?i)\b(?:dead|slain|stuffed|carv\w+|paint\w+|statues?|corpses?|bodies|bones|tracks|prints|pelts?|skulls?|sign"
    r"|shaped?|ago|once|rumou?r\w*|tales?|stor(?:y|ies)|killed|saw|were|was|had|like an?|instead)\b"
)


@dataclass(frozen=True)
class Creatures:
    name: str
    stat_block: str
    count: int
    sentence: Sentence

    @classmethod
    def called(cls, id: str, stat_block: str) -> "Creatures":
        """One, or two if the id is a plural."""
        words = regex.findall(r"\p{L}+", id.lower())
        name = _one(words)
        return cls(name, stat_block, 1 if name == " ".join(words) else 2, Sentence("", 0, ""))

    def arrival(self, *, hostile: bool) -> list[dict[str, object]]:
        """The effects that bring them on."""
        one = f"{'An' if self.name[0] in 'aeiou' else 'A'} {self.name} is"
        several = f"{_NUMBERS[self.count].title()} {plural_of(Named(name=self.name))} are"
        creature = {"declare": "creature", "name": self.name, "stat_block_ref": self.stat_block, "hostile": hostile}
        return [{"tell": f"{one if self.count == 1 else several} here.", "to": "party"}, *[creature] * self.count]


def creatures_in(sentences: list[Sentence]) -> list[Creatures]:
    """Each kind once, as it is first mentioned."""
    found: dict[str, Creatures] = {}
    for sentence in sentences:
        words, index = _WORD.findall(sentence.text.lower()), 0
        while index < len(words):
            length, block = _longest_name(words, index)
            if block and block not in found and (some := _creatures(sentence, words, index, length, block)):
                found[block] = some
            index += length
    return list(found.values())


def first_creature(text: str, known: frozenset[str]) -> int | None:
    """Where the text first names a creature that is no everyday sight, and isn't among the `known` words."""
    found = list(_WORD.finditer(text))
    words = [each[0].lower().removesuffix("'s").removesuffix("’s") for each in found]
    for index in range(len(words)):
        length, block = _longest_name(words, index)
        name = _one(words[index : index + length])
        if (block or _MONSTROUS.fullmatch(name)) and name not in _EVERYDAY and name not in map(singular, known):
            return found[index].start()
    return None


def stat_block_named(name: str) -> str | None:
    return monsters.spellings().get("".join(regex.findall(r"\p{L}+", name.lower())))


def _one(words: list[str]) -> str:
    return " ".join(words if "of" in words else [*words[:-1], singular(words[-1])])


def _longest_name(words: list[str], index: int) -> tuple[int, str | None]:
    known = monsters.spellings()
    for length in range(min(4, len(words) - index), 0, -1):
        if block := known.get("".join(words[index : index + length])):
            return length, block
    return 1, None


def _creatures(sentence: Sentence, words: list[str], index: int, length: int, block: str) -> Creatures | None:
    said = words[index : index + length]
    name = _one(said)
    is_cited = "srd" in words[max(0, index - 1) : index + length + 1]
    count = _count(words[max(0, index - 6) : index], is_cited=is_cited)
    if count and (count > 1) != (name != " ".join(said)) and not is_cited:
        return None  # As in "a goblin camp", or "two wolf pelts".
    following = words[index + length : index + length + 1]
    is_adjective = (
        count == 1 and following and not regex.fullmatch(r"\W|\w+(?:s|ing|ed)|that|who|in|on|with", following[0])
    )
    is_doubtful = (
        is_adjective or has(sentence.text, _NOT_ALIVE) or (name in _EVERYDAY and not has(sentence.text, cues.FIGHT))
    )
    if not is_cited and (not count or is_doubtful):
        return None
    return Creatures(name, block, min(count or 1, MOST), sentence)


def _count(before: list[str], *, is_cited: bool) -> int:
    """The least of the numbers that count it, as of "four to six"."""
    for distance, word in enumerate(reversed(before)):
        if number := int(word) if word.isdecimal() and len(word) < 4 else _COUNTS.get(word):
            lower = before[-distance - 3 : -distance - 1]
            return _count(lower[:1], is_cited=False) or number if lower[1:] in (["to"], ["or"]) else number
        if _BETWEEN.fullmatch(word) or (distance > 1 and not is_cited):
            break
    return 0
