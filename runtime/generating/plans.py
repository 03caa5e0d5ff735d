"""The bones of a chapter or a side quest, drawn from a seed. No model has a say in them, so each can be finished.

Someone wants a prize that lies behind a locked door. The plan says how its key is come by, and what is done with it.
"""

from dataclasses import dataclass
from random import Random
from typing import Literal

from tablestage.runtime.kernel.things import Direction, Pronoun

Part = Literal["patron", "keeper", "witness", "rival"]
# The keeper swaps the key for something lost, sells it, or has hidden it and left a note.
Way = Literal["favour", "price", "hidden"]

_STEPS: dict[Direction, tuple[int, int]] = {"north": (0, 1), "south": (0, -1), "east": (1, 0), "west": (-1, 0)}
# What the model is asked for, and the placeholder.
_HOMES = (
    ("where people meet", "meeting hall"),
    ("where people drink", "taproom"),
    ("where travellers arrive", "landing"),
)
_BETWEEN = (
    ("where things are sold", "market"), ("where someone lives", "lodging"), ("where things are made", "workshop"),
    ("that has been abandoned", "ruin"), ("that is high up", "lookout"), ("that people pass through", "passage"),
    ("where people pray", "shrine"), ("where goods are stored", "storehouse"), ("that is under the ground", "cellar"),
    ("where records are kept", "archive"), ("that is out of doors", "yard"), ("where guards wait", "guardhouse"),
)  # fmt: skip
_SANCTUMS = (
    ("that is kept locked", "strongroom"),
    ("that is forbidden", "sealed chamber"),
    ("that is secret", "hideaway"),
)
_TEMPERS = "proud nervous cheerful bitter sly gentle impatient boastful weary suspicious solemn reckless".split()  # noqa: SIM905
_LONGINGS = "money revenge respect freedom forgiveness power safety fame love knowledge".split()  # noqa: SIM905
_SHAMES = ("a theft", "a debt", "a betrayal", "a false name", "a bribe", "an accident", "a lie", "an act of cowardice")
_OMENS = (
    "someone is watching",
    "there is a strange noise",
    "the light changes",
    "something falls",
    "people hurry away",
)


@dataclass(frozen=True)
class Link:
    to: int
    direction: Direction
    minutes: int


@dataclass(frozen=True)
class Site:
    kind: str
    plain: str
    links: tuple[Link, ...]  # To earlier sites.


@dataclass(frozen=True)
class Figure:
    part: Part
    at: int
    pronoun: Pronoun
    age: str
    initial: str
    temper: str
    longing: str
    shame: str


@dataclass(frozen=True)
class Plan:
    sites: tuple[Site, ...]  # The party comes to the first. The last is locked, and holds the prize.
    figures: tuple[Figure, ...]
    way: Way
    cache: int  # Where the box is that holds the lost thing, the money or the key.
    altar: int | None  # Where the prize is to be used. None if it is to be brought back.
    price: int
    omen: str


def plan_for(dice: Random, *, small: bool, has_coins: bool) -> Plan:
    size = 4 if small else dice.choice((6, 7))
    kinds = [dice.choice(_HOMES), *dice.sample(_BETWEEN, size - 2), dice.choice(_SANCTUMS)]
    sites = tuple(Site(*kind, links) for kind, links in zip(kinds, _map(dice, size), strict=True))
    keeper, cache, *others = dice.sample(range(1, size - 1), size - 2)
    stands: dict[Part, int] = {"patron": 0, "keeper": keeper}
    stands |= {} if small else {"witness": others[0], "rival": others[1]}
    traits = zip(
        *(dice.sample(each, 4) for each in ("ABCDEFGHIJKLMNOPRSTVW", _TEMPERS, _LONGINGS, _SHAMES)), strict=True
    )
    pronouns: tuple[Pronoun, ...] = ("she", "he")
    figures = tuple(
        Figure(part, at, dice.choice(pronouns), dice.choice(("a young", "a middle-aged", "an old")), *own)
        for (part, at), own in zip(stands.items(), traits, strict=False)
    )
    ways: list[Way] = ["favour", "hidden", "price"] if has_coins else ["favour", "hidden"]
    altar = dice.choice((None, dice.choice(others or [cache])))
    return Plan(sites, figures, dice.choice(ways), cache, altar, dice.randrange(20, 55, 5), dice.choice(_OMENS))


def _map(dice: Random, size: int) -> list[tuple[Link, ...]]:
    """Grown on a grid, so that the directions agree. The last site has one way in."""
    cells, links = [(0, 0)], [tuple[Link, ...]()]
    while len(cells) < size:
        is_last = len(cells) == size - 1
        beside = [(x + dx, y + dy) for x, y in cells[is_last:] for dx, dy in _STEPS.values()]
        x, y = dice.choice([cell for cell in beside if cell not in cells])
        near = [(cells.index(cell), way) for way, (dx, dy) in _STEPS.items() if (cell := (x + dx, y + dy)) in cells]
        near = [max(near)] if is_last else near
        links.append(tuple(Link(to, way, dice.choice((2, 5, 10))) for to, way in near))
        cells.append((x, y))
    return links
