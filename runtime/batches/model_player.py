"""A player driven by the `player` lane. A small model picks from a short menu, and writes only what it says aloud."""

from collections import deque
from random import Random

import regex

from tablestage.proto import agents as a
from tablestage.proto import messages as m
from tablestage.runtime.batches.players import Move, Seat, filled, usable
from tablestage.runtime.play.prompting import Limits

MOST_OPTIONS = 16
STORY_LINES = 8

_MOST_OF_A_KIND = {"say": 4, "go": 5, "take": 2, "look": 2}
_TOLD = (m.Speech.type, m.Happening.type, m.Refused.type, m.RollResult.type)
_JOINS = {"go": "go to", "look": "look at", "say": "talk to"}
_QUOTED = regex.compile(r'["“]([^"“”]*\w[^"“”]*)')
_SENTENCES = regex.compile(r"(?:[^.!?]+[.!?]+){1,2}")


class ModelPlayer:
    def __init__(self, style: str) -> None:
        self._style = style
        self._story = deque[str](maxlen=STORY_LINES)
        self._lately = deque[str](maxlen=3)  # Left alone, a small model picks the same thing for ever.

    async def act(self, observation: a.Observation, seat: Seat) -> Move:
        told = (each for each in observation.events if each.type in _TOLD and each.payload.get("kind") != "sight")
        self._story.extend(each.text[:300] for each in told)
        menu = _menu(observation, seat.random)
        # In a fight the same blow bears repeating, unless it has just been refused.
        if not observation.fight or any(each.type == m.Refused.type for each in observation.events):
            menu = {words: choice for words, choice in menu.items() if words not in self._lately} or menu
        if not menu:
            return ""
        prompts = seat.prompts.within(Limits(lines=tuple(seat.card.lines), veils=tuple(seat.card.veils)))
        known = {"brief": seat.card.brief, "goals": observation.goals[:2], "play_style": self._style}
        facts = known | {"story": self._story, "scene": _scene(observation)}

        async def pick(options: list[str]) -> str:
            asked = prompts.render("player", task="choose", options=options, **facts)
            return await seat.ask(asked, options) if len(options) > 1 else options[0]

        # Given the whole menu at once, a small model picks at random.
        kind = await pick(list(dict.fromkeys(words.split()[0] for words in menu)))
        picked = await pick([words for words in menu if words.split()[0] == kind])
        self._lately.append(picked)
        if (choice := menu[picked]).verb != "say":
            return choice
        reply = await seat.ask(prompts.render("player", task="say", listener=choice.roles["listener"], **facts))
        return choice.model_copy(update={"text": _speech(reply) or choice.text})


def _menu(observation: a.Observation, random: Random) -> dict[str, a.Choice]:
    """People, ways out and the rules' actions in a fight come first. It is shuffled, as small models favour the top."""
    first: dict[str, a.Choice] = {}
    rest: list[tuple[str, a.Choice]] = []
    for verb in usable(observation, random):
        if verb.name == "attempt":
            rest.append(("search this place", a.Choice(verb="attempt", text="search this place")))
        elif verb.name in _MOST_OF_A_KIND and verb.roles:
            role, usual = verb.roles[0], filled(verb, random)
            for name in random.sample(role.options, min(len(role.options), _MOST_OF_A_KIND[verb.name])):
                choice = a.Choice(verb=verb.name, roles={role.name: name}, text=usual.text)
                first[_words(verb, choice)] = choice
        elif not verb.needs_text:
            choice = filled(_aimed_near(verb, observation), random)
            rest.append((_words(verb, choice), choice))
    random.shuffle(rest)
    if observation.fight:
        urgent = [each for each in rest if each[1].verb in ("attack", "wait") or each[1].targets]
        first = dict(urgent) | {words: choice for words, choice in first.items() if choice.verb == "go"}
    options = list((first | dict(rest)).items())[:MOST_OPTIONS]
    return dict(random.sample(options, len(options)))


def _aimed_near(verb: a.Verb, observation: a.Observation) -> a.Verb:
    """On a grid, a blow at a far foe turns one's back on the near ones."""
    foes = {each.name.lower() for each in observation.fight.order if not each.ally} if observation.fight else ()
    feet = {each.name: each.feet for each in observation.people if each.feet and each.name.lower() in foes}
    near = [name for name in feet if feet[name] == min(feet.values())]
    if near and verb.name == "attack":
        return verb.model_copy(update={"roles": [verb.roles[0].model_copy(update={"options": near})]})
    return verb.model_copy(update={"targets": near}) if near and {*near} <= {*verb.targets} else verb


def _words(verb: a.Verb, choice: a.Choice) -> str:
    if verb.source == "rules":
        return " on ".join((verb.hint.partition(":")[0].lower(), *choice.targets))
    head, *others = [*choice.roles.values()] or [""]
    link = {"give": "to", "show": "to", "use": "on", "trade": "for"}.get(verb.name, "with")
    return f"{_JOINS.get(verb.name, verb.name)} {f' {link} '.join((head, *others[:1]))}".strip()


def _scene(observation: a.Observation) -> str:
    people = ", ".join(f"{each.name} ({each.detail})" if each.detail else each.name for each in observation.people[:6])
    carried = ", ".join(each.name for each in observation.inventory[:8])
    return " ".join(
        filter(
            None,
            (
                f"You are at: {observation.place.name}." if observation.place else "",
                people and f"Here: {people}.",
                carried and f"You carry: {carried}.",
                "You are in a fight." if observation.fight else "",
            ),
        )
    )


def _speech(reply: str) -> str:
    quoted = _QUOTED.search(reply)
    text = " ".join((quoted[1] if quoted else reply).replace("/", " ").replace("*", "").split())
    whole = _SENTENCES.match(text)
    return (whole[0] if whole else text)[:300].strip()
