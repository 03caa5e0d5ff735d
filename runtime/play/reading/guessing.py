"""The one model call of interpretation. Its schema is built from the actor's slice, and it sees no notes."""

import json
from collections.abc import Sequence
from typing import Any

from tablestage.inference.requests import Request
from tablestage.runtime.kernel.affordances import Affordance
from tablestage.runtime.kernel.percepts import Scene
from tablestage.runtime.play.prompting import Prompts
from tablestage.runtime.play.reading.grounding import Guess

NOTHING, NOT_HERE = "none", "something else"
_LONGEST_CLAUSE = 400
_MOST_NAMES = 60


def guess_request(prompts: Prompts, text: str, scene: Scene, verbs: Sequence[Affordance]) -> Request:
    names = list(dict.fromkeys(seen.name for seen in scene.things))[:_MOST_NAMES]
    schema = {
        "type": "object",
        "properties": {
            "verb": {"type": "string", "enum": [affordance.verb for affordance in verbs]},
            "object": {"type": "string", "enum": [*names, NOTHING, NOT_HERE]},
        },
        "required": ["verb", "object"],
        "additionalProperties": False,
    }
    things = [seen.name for seen in scene.things if "people" not in seen.groups and "exits" not in seen.groups]
    messages = prompts.render(
        "interpret",
        verbs=verbs,
        people=[f"{seen.name} ({seen.role})" if seen.role else seen.name for seen in scene.group("people")],
        things=[name for name in dict.fromkeys(things) if name in names],
        exits=[seen.name for seen in scene.group("exits")],
        line=json.dumps(text[:_LONGEST_CLAUSE], ensure_ascii=False)[1:-1],
    )
    return Request("interpret", messages, schema=schema)


def guess_from(reply: Any, scene: Scene) -> Guess:
    return Guess(reply["verb"], next((seen for seen in scene.things if seen.name == reply["object"]), None))
