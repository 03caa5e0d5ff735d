"""Guided creation. The state is the dice and the answers so far, and each call goes through the interview again."""

from collections.abc import Generator, Sequence
from typing import Annotated

from pydantic import BaseModel, Field, ValidationError

from tablestage.proto import system_engine_pb2 as pb
from tablestage.runtime.rules.receipts import Cup
from tablestage.runtime.rules.serving import Unreadable
from tablestage.runtime.rules.srd import heroes, origins
from tablestage.runtime.rules.srd.characters import character
from tablestage.runtime.rules.srd.classes import CLASSES
from tablestage.runtime.rules.srd.terms import ABILITIES, SKILLS, Ability, Skill, modifier

BACKGROUND_GOLD = 50
_NOT_OURS = "The state of creation is not one that these rules made."


class _State(BaseModel, extra="forbid"):
    answers: list[str] = Field(max_length=40)
    rolled: list[Annotated[int, Field(ge=3, le=18)]] = Field(max_length=6)


def step(request: pb.CreationRequest) -> pb.CreationStep:
    try:
        state = _State.model_validate_json(request.state_json or '{"answers": [], "rolled": []}')
    except ValidationError:
        raise Unreadable(_NOT_OURS) from None
    cup = Cup(request.draws)
    now = _after(state)
    if request.state_json:
        offered = [option.id for option in now.options]
        if (answer := request.answer.strip().lower()) not in offered:
            return pb.CreationStep(refusal=f"Choose one of these: {', '.join(offered)}.")
        state.answers.append(answer)
        state.rolled = state.rolled or [roll_score(cup, f"Ability score {n}") for n in range(1, 7)]
        now = _after(state)
    now.rolls.extend(cup.rolls)
    if not now.HasField("character"):
        now.state_json = state.model_dump_json()
    return now


def roll_score(cup: Cup, label: str) -> int:
    dice = cup.dice(4, 6)
    min(dice, key=lambda die: die.value).dropped = True
    return cup.roll("", label, dice, note="4d6, lowest dropped").total


def _after(state: _State) -> pb.CreationStep:
    if len(state.rolled) != (len(ABILITIES) if state.answers else 0):
        raise Unreadable(_NOT_OURS)
    interview = _interview(state.rolled)
    now = next(interview)
    for answer in state.answers:
        if all(option.id != answer for option in now.options):
            raise Unreadable(_NOT_OURS)
        now = interview.send(answer)
    return now


def _interview(rolled: Sequence[int]) -> Generator[pb.CreationStep, str, None]:
    """Past the class, the first option is always a sound one."""
    chosen = yield _ask("Choose a class.", {name: _about_class(name) for name in CLASSES})
    table, left = CLASSES[chosen], sorted(rolled, reverse=True)

    scores: dict[Ability, int] = {}
    for ability in table.priorities[:-1]:
        question = f"Your scores left are {', '.join(map(str, left))}. Which goes to {ability.title()}?"
        scores[ability] = int((yield _ask(question, {str(each): f"Modifier {modifier(each):+}" for each in left})))
        left.remove(scores[ability])
    scores[table.priorities[-1]] = left[0]

    question = f"That leaves {left[0]} for {table.priorities[-1].title()}. Choose a species."
    species = yield _ask(question, {name: _about_species(kind) for name, kind in origins.SPECIES.items()})
    backgrounds = sorted(origins.BACKGROUNDS, key=lambda name: name != heroes.STARTS[chosen].background)
    background = yield _ask("Choose a background.", {name: _about_background(chosen, name) for name in backgrounds})

    skills: list[Skill] = []
    count = origins.skill_count(chosen, species)
    for index in range(count):
        taken = skills + origins.given_skills(species, background)
        source = table.skills if index < table.skill_count else (*table.skills, *SKILLS)
        free: dict[str, Skill] = {skill: skill for skill in source if skill not in taken}
        options = {name: SKILLS[skill].title() for name, skill in free.items()}
        skills.append(free[(yield _ask(f"Choose a skill ({index + 1} of {count}).", options))])

    sheet = origins.born(chosen, scores, species, background, skills, 1)
    yield pb.CreationStep(character=character(sheet, heroes.starting_goods(chosen, BACKGROUND_GOLD)))


def _ask(question: str, details: dict[str, str]) -> pb.CreationStep:
    options = [pb.Option(id=name, label=name.capitalize(), detail=detail) for name, detail in details.items()]
    return pb.CreationStep(question=question, options=options)


def _about_class(name: str) -> str:
    table = CLASSES[name]
    gifts = [feature for feature, level in table.features.items() if level == 1] + ["spells"] * bool(table.magic)
    return f"Relies on {table.priorities[0].title()}. Hit die d{table.hit_die}. Has {', '.join(gifts)}."


def _about_species(kind: origins.Species) -> str:
    gifts = [*kind.features, *(f"resists {each}" for each in kind.resistances), *map(str.title, kind.skills)]
    return f"{kind.size.title()}, speed {kind.speed}. {', '.join(gifts)}."


def _about_background(character_class: str, name: str) -> str:
    background = origins.BACKGROUNDS[name]
    raised = [f"{ability.title()} +{more}" for ability, more in origins.raises(character_class, name).items()]
    return ", ".join((*raised, *(skill.capitalize() for skill in background.skills), background.feat)) + "."
