"""Simulated players. Each is made for one session, and knows only what the agent protocol tells it."""

import itertools
from collections.abc import Awaitable, Iterable, Sequence
from dataclasses import dataclass, field
from random import Random
from typing import Protocol

from tablestage.inference.lanes import Models
from tablestage.inference.requests import Call, Chat, Request, choices
from tablestage.proto import agents as a
from tablestage.proto import messages as m
from tablestage.runtime.play.prompting import Prompts

Move = str | a.Choice | None  # Prose, an affordance, or the end of the session.

_TEXTS = {
    "say": ("What happened here?", "Who are you?", "Can you help me?", "What do you know?", "I don't believe you."),
    "emote": ("nods", "shrugs", "waves", "frowns"),
    "attempt": ("search the place", "listen closely", "hide", "climb up for a better view"),
}


@dataclass
class Seat:
    """What a player has besides its observation."""

    seed: int
    random: Random
    card: m.Card  # The table's title, brief and content limits.
    prompts: Prompts
    _models: Models
    calls: list[Call] = field(default_factory=list)  # This turn's.
    outcome: a.Outcome | None = None  # Of its last act.

    async def ask(self, prompt: str | Sequence[Chat], options: Sequence[str] = ()) -> str:
        """The `player` lane's reply, which is one of the options if there are any. The call is recorded."""
        messages = (Chat("user", prompt),) if isinstance(prompt, str) else tuple(prompt)
        request = Request("player", messages, self.random.getrandbits(28), choices(do=[*options]) if options else None)
        if options:
            return str((await self._models.json(request, self.calls))["do"])
        return await self._models.text(request, self.calls)


class Player(Protocol):
    def act(self, observation: a.Observation, seat: Seat) -> Move | Awaitable[Move]: ...


class ScriptedPlayer:
    def __init__(self, moves: Iterable[Move], *, repeat: bool = False) -> None:
        self._moves = itertools.cycle(moves) if repeat else iter(moves)

    async def act(self, observation: a.Observation, seat: Seat) -> Move:
        return next(self._moves, None)


class RandomPlayer:
    async def act(self, observation: a.Observation, seat: Seat) -> Move:
        verbs = usable(observation, seat.random)
        return filled(seat.random.choice(verbs), seat.random) if verbs else ""


def usable(observation: a.Observation, random: Random) -> list[a.Verb]:
    """Outside a fight, just one of the rules' actions: there are so many that they would crowd out all else."""
    verbs = [each for each in observation.verbs if not each.unavailable]
    actions = [each for each in verbs if each.source == "rules"]
    others = [each for each in verbs if each.source != "rules" and all(r.options or r.optional for r in each.roles)]
    return others + (actions if observation.fight else random.sample(actions, min(1, len(actions))))


def filled(verb: a.Verb, random: Random) -> a.Choice:
    """An optional role is filled two times in three."""
    roles = (each for each in verb.roles if each.options and (not each.optional or random.random() < 2 / 3))
    return a.Choice(
        verb=verb.name,
        roles={role.name: random.choice(role.options) for role in roles},
        targets=[random.choice(verb.targets)] if verb.targets else [],
        text=random.choice(_TEXTS.get(verb.name, _TEXTS["say"])) if verb.needs_text else "",
    )
