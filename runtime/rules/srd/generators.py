"""Seeded generators of people, treasure and encounters. Every choice comes from the stage's draws."""

from collections.abc import Sequence
from typing import TypeVar

from pydantic import ValidationError

from tablestage.proto import system_engine_pb2 as pb
from tablestage.runtime.rules.serving import Unreadable
from tablestage.runtime.rules.srd import monsters, stock, tables
from tablestage.runtime.rules.srd.characters import character
from tablestage.runtime.rules.srd.classes import TOP_LEVEL
from tablestage.runtime.rules.srd.origins import SPECIES
from tablestage.runtime.rules.srd.sheet import Sheet

Picked = TypeVar("Picked")

DIFFICULTIES = ("low", "moderate", "high")
# The SRD's experience budget for one character, by level and then by difficulty.
BUDGETS = ((50, 75, 100), (100, 150, 200), (150, 225, 400), (250, 375, 500), (500, 750, 1100))
_MOST_FOES_EACH = 2  # Past this, the SRD warns that a lucky streak decides the fight.
_MOST_GOODS = 2


class _Picks:
    def __init__(self, draws: Sequence[int]) -> None:
        self._draws = iter(draws)

    def one(self, options: Sequence[Picked]) -> Picked:
        if (draw := next(self._draws, None)) is None:
            raise Unreadable("The request has too few draws.")
        return options[draw % len(options)]


def someone(request: pb.ToolRequest) -> pb.ToolResult:
    if not request.most_things:
        return pb.ToolResult(refusal="Nobody more can be met just now.")
    picks, words = _Picks(request.stage.draws), request.words.lower()
    hinted = [name for name, calling in stock.CALLINGS.items() if any(cue in words for cue in (name, *calling.cues))]
    calling = request.choices.get("calling") or picks.one(hinted or list(stock.CALLINGS))
    present = {word for each in (request.stage.actor, *request.stage.others) for word in each.name.split()}
    given = picks.one([name for name in stock.GIVEN_NAMES if name not in present] or stock.GIVEN_NAMES)
    name = f"{given} {picks.one(stock.FAMILY_NAMES)}"
    species = picks.one(("human",) * 5 + tuple(SPECIES))
    basis = picks.one(stock.CALLINGS[calling].sheets)
    sheet = monsters.monster(basis)
    sheet.species = species
    article = "An" if species[0] in "aeiou" else "A"
    description = f"{article} {species} {calling} with {picks.one(stock.LOOKS)}, who {picks.one(stock.HABITS)}."
    person = character(sheet, name=name, description=description)
    return pb.ToolResult(text=f"{name}: {description[0].lower()}{description[1:]}", characters=[person])


def treasure(request: pb.ToolRequest) -> pb.ToolResult:
    if not (request.budget and request.most_things):
        return pb.ToolResult(refusal="There is nothing of worth to be found here.")
    picks = _Picks(request.stage.draws)
    left = picks.one(range(-(-request.budget // 2), request.budget + 1))
    wares = [tables.goods(name) for name in stock.GOODS]
    wares += [pb.Item(name=name, count=1, value=value) for name, value in stock.VALUABLES.items()]
    found: list[pb.Item] = []
    for _ in range(min(_MOST_GOODS, request.most_things - 1)):
        # Something is always left for coins, and a rich find has no rubbish in it.
        if fitting := [each for each in wares if left // 20 <= each.value < left and each not in found]:
            found.append(picks.one(fitting))
            left -= found[-1].value
    if left >= 10 and (left >= 50 or request.most_things > len(found) + 1):
        found.append(tables.goods("Gold Piece", left // 10))
        left %= 10
    if left and len(found) < request.most_things:
        found.append(tables.goods("Silver Piece", left))
    told = _counted([(item.count, item.name, item.plural) for item in found])
    return pb.ToolResult(text=f"Treasure: {told}.", items=found)


def encounter(request: pb.ToolRequest) -> pb.ToolResult:
    picks, levels = _Picks(request.stage.draws), _levels(request.stage)
    difficulty = request.choices.get("danger") or "moderate"
    budget = sum(BUDGETS[level - 1][DIFFICULTIES.index(difficulty)] for level in levels)
    room = min(request.most_things, _MOST_FOES_EACH * len(levels))
    terrain = request.choices.get("terrain") or picks.one(list(stock.HAUNTS))
    sought = monsters.find(request.words[:500])
    natives = _within([monsters.monster(name) for name in stock.HAUNTS[terrain]], budget, max(levels))
    kinds = _within([monsters.monster(sought)] if sought else [], budget, max(levels)) or natives
    if not (room and kinds):
        return pb.ToolResult(refusal="No foe is to be found here just now.")

    def band(kind: Sheet) -> list[Sheet]:
        return [kind] * min(room, budget // kind.worth)

    best = max(_worth(band(kind)) for kind in kinds)
    foes = band(picks.one([kind for kind in kinds if _worth(band(kind)) * 3 >= best * 2]))
    spare = budget - _worth(foes)
    friends = [each for each in natives if each.creature_type == foes[0].creature_type and each.worth <= spare]
    if friends and len(foes) < room:
        foes.append(picks.one(friends))
    names = [foe.stat_block.lower() for foe in foes]
    told = ", ".join(f"{name} ×{names.count(name)}" for name in dict.fromkeys(names))
    return pb.ToolResult(
        text=f"An encounter of {difficulty} difficulty: {told} ({_worth(foes)} of {budget} experience).",
        characters=[character(foe, name=name, creature=True) for foe, name in zip(foes, names, strict=True)],
        hostile=True,
    )


def _levels(stage: pb.Stage) -> list[int]:
    party = [each for each in (stage.actor, *stage.others) if each.player] or [stage.actor]
    try:
        sheets = [Sheet.model_validate_json(each.sheet_json) for each in party]
    except ValidationError:
        raise Unreadable("A player's sheet is not one of these rules'.") from None
    return [min(max(sheet.level, 1), TOP_LEVEL) for sheet in sheets if sheet.hit_points.current] or [1]


def _within(kinds: list[Sheet], budget: int, level: int) -> list[Sheet]:
    """A creature whose challenge is over the party's level can fell someone in one action."""
    return [kind for kind in kinds if 0 < kind.worth <= budget and (kind.challenge or 0) <= level]


def _worth(foes: list[Sheet]) -> int:
    return sum(foe.worth for foe in foes)


def _counted(things: list[tuple[int, str, str]]) -> str:
    return ", ".join(f"{count:,} {name if count == 1 else plural or name + 's'}" for count, name, plural in things)
