"""The built-in verbs."""

from functools import cache
from importlib.resources import files

import yaml

from tablestage.runtime.kernel.affordances import Affordance


@cache
def built_in_verbs() -> tuple[Affordance, ...]:
    text = files(__package__).joinpath("verbs.yaml").read_text(encoding="utf-8")
    return tuple(Affordance.model_validate(verb) for verb in yaml.safe_load(text))
