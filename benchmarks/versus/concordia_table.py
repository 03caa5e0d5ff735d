"""Concordia, tuned for speed as far as it still referees. It runs in Concordia's own environment.

Its arguments are the model server's address and the scene as JSON. Whenever it is the player's move, it prints what
they have observed as one line of JSON, and reads their line. A turn is five calls, three in series: the game master
resolves the player's line, the characters answer at once, and it resolves their answers.
"""

import json
import os
import sys
import urllib.request
from collections.abc import Sequence
from typing import Any, NoReturn

import numpy as np
from concordia.associative_memory.basic_associative_memory import AssociativeMemoryBank
from concordia.components.agent.constant import Constant
from concordia.components.game_master import event_resolution, make_observation, next_acting, terminate
from concordia.environment.engines.simultaneous import Simultaneous
from concordia.language_model.language_model import LanguageModel
from concordia.prefabs.entity import minimal
from concordia.prefabs.game_master import generic
from concordia.typing import entity


class Served(LanguageModel):
    def __init__(self, url: str) -> None:
        self._url = f"{url}/chat/completions"
        self._opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))

    def sample_text(self, prompt: str, **_: Any) -> str:
        # Concordia's OpenAI wrapper adds two examples to this, which would only cost it tokens.
        messages = [
            {"role": "system", "content": "Continue the user's text."},
            {"role": "user", "content": prompt},
        ]
        with self._opener.open(self._url, json.dumps({"messages": messages}).encode()) as response:
            return json.load(response)["choices"][0]["message"]["content"]

    def sample_choice(self, prompt: str, responses: Sequence[str], **_: Any) -> NoReturn:
        raise RuntimeError("The tuned game master asks no multiple-choice question.")


class Typist(entity.Entity):
    def __init__(self, name: str) -> None:
        self._name = name
        self._observed: list[str] = []

    @property
    def name(self) -> str:
        return self._name

    def observe(self, observation: str) -> None:
        self._observed.append(observation)

    def act(self, action_spec: entity.ActionSpec = entity.DEFAULT_ACTION_SPEC) -> str:
        print(json.dumps(" ".join(self._observed)), flush=True)
        self._observed.clear()
        if not (line := sys.stdin.readline()):
            os._exit(0)  # This is one of the engine's threads, and its loop has no other way out.
        return line.strip()


def memory() -> AssociativeMemoryBank:
    """Nothing here recalls by meaning, so Concordia is spared the cost of an embedder."""
    return AssociativeMemoryBank(lambda _: np.ones(1))


def referee(model: Served, player: str, characters: list[str]) -> dict[str, Any]:
    """Stock components in place of each of the generic game master's that would ask the model something more."""
    everyone, observing = [player, *characters], make_observation.DEFAULT_MAKE_OBSERVATION_COMPONENT_KEY
    resolving = event_resolution.EventResolution(
        model,
        event_resolution_steps=[event_resolution.result_to_who_what_where],
        components=["instructions", "player_characters", "display_events"],
    )
    # The engine takes names joined by commas as one step.
    order = next_acting.NextActingInFixedOrder([player, ",".join(characters)])
    question = next_acting.FixedActionSpec(entity.free_action_spec(call_to_action="What does {name} do?"))
    return {
        next_acting.DEFAULT_NEXT_ACTING_COMPONENT_KEY: order,
        next_acting.DEFAULT_NEXT_ACTION_SPEC_COMPONENT_KEY: question,
        event_resolution.DEFAULT_RESOLUTION_COMPONENT_KEY: resolving,
        terminate.DEFAULT_TERMINATE_COMPONENT_KEY: terminate.NeverTerminate(),
        observing: make_observation.MakeObservation(model, everyone, allow_llm_fallback=False),
        "relevant_memories": Constant("", pre_act_label="Background"),
        "tell_everyone": event_resolution.SendEventToRelevantPlayers(model, everyone, observing),
    }


def main() -> None:
    model, scene = Served(sys.argv[1]), json.loads(sys.argv[2])
    cast = [Typist(scene["player"])]
    for name, (role, goal) in scene["cast"].items():
        cast.append(minimal.Entity(params={"name": name, "goal": f"You are the {role}. {goal}"}).build(model, memory()))
    params = {"name": "referee", "extra_components": referee(model, scene["player"], list(scene["cast"]))}
    master = generic.GameMaster(params=params, entities=cast).build(model, memory())
    Simultaneous().run_loop([master], cast, premise=scene["premise"], max_steps=sys.maxsize)


if __name__ == "__main__":
    main()
