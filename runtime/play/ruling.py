"""The `rule` lane. The call that sees notes returns only choices; free text comes from a call without them."""

from tablestage.inference.lanes import Models
from tablestage.inference.requests import Call, Request, choices
from tablestage.runtime.kernel import vocabulary as v
from tablestage.runtime.kernel.affordances import Stakes
from tablestage.runtime.play.docket import Docket
from tablestage.runtime.play.prompting import Prompts

IMPOSSIBLE = Stakes(verdict="impossible", failure=(v.Tell(tell="That can't be done here.", to="actor"),))

_VERDICTS = ["certain", "easy", "medium", "hard", "impossible"]


async def rule(models: Models, prompts: Prompts, docket: Docket, calls: list[Call]) -> Stakes:
    if not docket.successes or not docket.failures:
        return IMPOSSIBLE
    prompts = prompts.within(docket.limits)
    successes = {choice.label: choice for choice in docket.successes}
    failures = {choice.label: choice for choice in docket.failures}
    reply = await models.json(choice_request(prompts, docket), calls)
    verdict, success = reply["difficulty"], successes[reply["success"]]
    if verdict == "impossible":
        return IMPOSSIBLE
    if verdict == "certain" and success.needs_roll:
        verdict = "medium"
    elif success.label == "nothing more" or _explores(success.effects):
        verdict = "certain"  # Nothing hangs on it, so a roll would only mislead.
    effects = [await _described(models, prompts, docket, effect, calls) for effect in success.effects]
    return Stakes(verdict=verdict, success=tuple(effects), failure=failures[reply["failure"]].effects)


def choice_request(prompts: Prompts, docket: Docket) -> Request:
    successes, failures = ([choice.label for choice in side] for side in (docket.successes, docket.failures))
    messages = prompts.render(
        "rule", task="choose", place=docket.place, notes=docket.notes, deed=docket.deed, choices=successes
    )
    schema = choices(difficulty=_VERDICTS, success=successes, failure=failures)
    return Request("rule", messages, docket.seed, schema)


def _explores(effects: tuple[v.Effect, ...]) -> bool:
    return any(isinstance(effect, v.Declare) and effect.declare == "place" for effect in effects)


async def _described(models: Models, prompts: Prompts, docket: Docket, effect: v.Effect, calls: list[Call]) -> v.Effect:
    if not isinstance(effect, v.Declare):
        return effect
    messages = prompts.render(
        "rule", task="describe", kind=effect.declare, name=effect.name, place=docket.place, brief=docket.brief
    )
    reply = await models.json(Request("rule", messages, docket.seed, choices(description=None)), calls)
    return effect.model_copy(update={"description": " ".join(reply["description"].split())[:400]})
