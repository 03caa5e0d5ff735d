"""Dice notation, as in `/roll 4d6kh3+1 strength`. docs/dice.md lists it."""

import operator
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import regex

from tablestage.config.errors import UserError
from tablestage.runtime.kernel.percepts import Die, Modifier, Roll

MOST_DICE, MOST_SIDES, MOST_TERMS, LARGEST_NUMBER, LONGEST = 100, 1000, 20, 10**6, 200

_OPTION = r"adv(?:antage)?\b|dis(?:advantage)?\b|(?:k[hl]?|d[hl])\d*|d\d+|(?:r[or]?(?:[<>]?=?)\d+)|!(?:[<>]?=?\d+)?"
_TERM = regex.compile(
    rf"\s*(?P<sign>[+-])?\s*"
    rf"(?:(?P<count>\d*)d(?P<sides>\d+|%)(?:(?: (?=adv|dis))?(?P<option>{_OPTION}))*|(?P<flat>\d+))",
    regex.IGNORECASE | regex.ASCII,
)
_COMMENT = regex.compile(
    r"\s*#(.*)|\s+((?!d\d|(?:adv|dis|advantage|disadvantage)\b)[^\d\s+*/^!<>=-].*)|\s*", regex.DOTALL | regex.IGNORECASE
)
_COMPARISONS: dict[str, Callable[[int, int], bool]] = {
    "": operator.eq, "=": operator.eq, "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge,
}  # fmt: skip
_EXAMPLES = "Try 2d6+3, 4d6kh3, 1d20adv, 2d6r1, 3d6! or d%."


@dataclass(frozen=True)
class Pool:
    count: int
    sides: int
    negative: bool
    rerolled: frozenset[int] = frozenset()
    once: bool = False
    exploding: frozenset[int] = frozenset()
    keeps: int | None = None
    drops: int = 0
    highest: bool = True  # Which end is kept.


@dataclass(frozen=True)
class Notation:
    text: str
    comment: str
    pools: tuple[Pool, ...]
    flats: tuple[int, ...]

    def roll(self, draws: Sequence[int]) -> Roll:
        """Rerolls and explosions stop when only the draws for the dice yet to be thrown are left."""
        source, spare = iter(draws), len(draws) - sum(pool.count for pool in self.pools)
        dice: list[Die] = []
        for pool in self.pools:
            thrown = _throw(pool, source, spare)
            spare -= len(thrown) - pool.count
            dice += _kept(pool, thrown)
        modifiers = tuple(Modifier(source="typed", value=value) for value in self.flats)
        label = f"{self.text} ({self.comment})" if self.comment else self.text
        return Roll(dice=tuple(dice), label=label, modifiers=modifiers, modifier=sum(self.flats))


def parse(line: str) -> Notation:
    if len(line) > LONGEST:
        raise UserError(f"A roll can be up to {LONGEST} characters long.")
    line, at = line.replace("−", "-").strip(), 0
    pools, flats = [], []
    while (term := _TERM.match(line, at)) and (term["sign"] or not at):
        at, negative = term.end(), term["sign"] == "-"
        if term["flat"]:
            flats.append(-int(term["flat"]) if negative else int(term["flat"]))
        else:
            pools.append(_pool(term, negative))
    comment = _COMMENT.fullmatch(line, at)
    if not pools or comment is None:
        unread = line[at:].strip() if pools else line
        raise UserError(f"“{unread}” is not dice notation. {_EXAMPLES}" if unread else f"Say what to roll. {_EXAMPLES}")
    if sum(pool.count for pool in pools) > MOST_DICE or len(pools) + len(flats) > MOST_TERMS:
        raise UserError(f"A roll can have up to {MOST_DICE} dice, in up to {MOST_TERMS} terms.")
    if any(abs(flat) > LARGEST_NUMBER for flat in flats):
        raise UserError(f"A number in a roll can be up to {LARGEST_NUMBER:,}.")
    words = " ".join((comment[1] or comment[2] or "").split())
    return Notation("".join(line[:at].lower().split()), words, tuple(pools), tuple(flats))


def _pool(term: regex.Match[str], negative: bool) -> Pool:
    pool = Pool(int(term["count"] or 1), 100 if term["sides"] == "%" else int(term["sides"]), negative)
    if not (pool.count and 1 <= pool.sides <= MOST_SIDES):
        raise UserError(f"Roll at least one die, of 1 to {MOST_SIDES:,} sides.")
    for option in map(str.lower, term.captures("option")):
        name, test, digits = regex.findall(r"([a-z!]+)([<>=]*)(\d*)", option)[0]
        number = int(digits or (pool.sides if name == "!" else 1))
        faces = frozenset(face for face in range(1, pool.sides + 1) if _COMPARISONS[test](face, number))
        if name[0] in "r!":
            if len(faces | pool.rerolled | pool.exploding) == pool.sides and name != "ro":
                raise UserError(f"With {option}, that die would never stop rolling.")
            again = replace(pool, rerolled=faces | pool.rerolled, once=name == "ro")
            pool = replace(pool, exploding=faces | pool.exploding) if name == "!" else again
        elif pool.keeps is not None or pool.drops:
            raise UserError("Use only one of adv, dis, keep and drop on the same dice.")
        elif name.startswith(("adv", "dis")):
            if pool.count != 1:
                raise UserError("adv and dis are for one die, as in 1d20adv.")
            pool = replace(pool, count=2, keeps=1, highest=name.startswith("adv"))
        elif not 1 <= number <= pool.count - (name[0] == "d"):
            raise UserError(f"{option} doesn't fit {pool.count} dice.")
        elif name[0] == "k":
            pool = replace(pool, keeps=number, highest=name != "kl")
        else:
            pool = replace(pool, drops=number, highest=name != "dh")
    return pool


def _throw(pool: Pool, source: Iterator[int], spare: int) -> list[Die]:
    dice: list[Die] = []
    for _ in range(pool.count):
        was_rerolled = False
        while True:
            value = next(source) % pool.sides + 1
            was_rerolled = bool(spare) and value in pool.rerolled and not (pool.once and was_rerolled)
            dice.append(Die(sides=pool.sides, value=value, dropped=was_rerolled, negative=pool.negative))
            if not (was_rerolled or (spare and value in pool.exploding)):
                break
            spare -= 1
    return dice


def _kept(pool: Pool, dice: list[Die]) -> list[Die]:
    live = [index for index, die in enumerate(dice) if not die.dropped]
    live.sort(key=lambda index: dice[index].value, reverse=pool.highest)
    dropped = live[len(live) - pool.drops if pool.keeps is None else pool.keeps :]
    return [die.model_copy(update={"dropped": True}) if index in dropped else die for index, die in enumerate(dice)]
