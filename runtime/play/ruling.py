"""The `rule` lane. The call that sees notes returns only choices; free text comes from a call without them."""

import json
from collections.abc import Mapping
from dataclasses import replace

import regex

from tablestage.inference.lanes import Models
from tablestage.inference.requests import Call, Request, choices
from tablestage.runtime.kernel import vocabulary as v
from tablestage.runtime.kernel.affordances import Stakes
from tablestage.runtime.play.docket import Choice, Docket
from tablestage.runtime.play.prompting import Prompts
from tablestage.runtime.play.turn import Crew
from tablestage.runtime.rules.tools import Offered, ToolRefused

IMPOSSIBLE = Stakes(verdict="impossible", failure=(v.Tell(tell="That can't be done here.", to="actor"),))

_CLUE = regex.compile(r"find clue \w")
_VERDICTS = ["certain", "easy", "medium", "hard", "impossible"]


async def rule(crew: Crew, docket: Docket, calls: list[Call]) -> tuple[Stakes, str]:
    """The stakes, and the tool call that went into them, if one did."""
    models, prompts = crew.models, crew.prompts.within(docket.limits)
    tools = {each.tool.description: each for each in await crew.tools.cued_by(docket.deed)} if docket.allowance else {}
    if tools:  # What the pack has hidden here still comes first.
        clues = (each for each in docket.successes if any(isinstance(effect, v.Reveal) for effect in each.effects))
        offered = (Choice(label, (), needs_roll=not each.tool.lookup) for label, each in tools.items())
        docket = replace(docket, successes=(*clues, *offered))
    if not docket.successes or not docket.failures:
        return IMPOSSIBLE, ""
    successes = {choice.label: choice for choice in docket.successes}
    failures = {choice.label: choice for choice in docket.failures}
    reply = await models.json(choice_request(prompts, docket), calls)
    verdict, success, failure = reply["difficulty"], successes[reply["success"]], failures[reply["failure"]]
    verdict = success.difficulty or verdict
    if verdict == "impossible":
        return IMPOSSIBLE, ""
    if verdict == "certain" and success.needs_roll:
        verdict = "medium"
    elif success.label == "nothing more" or _explores(success.effects):
        verdict = "certain"  # Nothing hangs on it, so a roll would only mislead.
    effects, used = [await _described(models, prompts, docket, effect, calls) for effect in success.effects], ""
    if (tool := tools.get(success.label)) and docket.allowance:
        arguments = await _arguments(models, prompts, docket, tool, calls)
        used = tool_call(tool, docket.deed, arguments)
        try:
            effects = [*await crew.tools.call(tool, docket.deed, arguments, docket.allowance)]
        except ToolRefused as refused:
            return Stakes(verdict="impossible", failure=(v.Report(report=str(refused), tool=tool.tool.name),)), used
    told = f"Success: {_CLUE.sub('find something', success.label)}. Failure: {failure.label}."
    return Stakes(verdict=verdict, success=tuple(effects), failure=failure.effects, told=told), used


def tool_call(offered: Offered, words: str, arguments: Mapping[str, str]) -> str:
    return f"{offered.tool.name}({json.dumps({'words': words, **arguments}, ensure_ascii=False)})"


async def _arguments(
    models: Models, prompts: Prompts, docket: Docket, tool: Offered, calls: list[Call]
) -> dict[str, str]:
    options = {each.name: list(each.options) for each in tool.tool.choices if each.options}
    if not options:
        return {}
    messages = prompts.render("rule", task="tool", place=docket.place, deed=docket.deed, options=options)
    reply = await models.json(Request("rule", messages, docket.seed, choices(**options)), calls)
    return {name: reply[name] for name in options}


def choice_request(prompts: Prompts, docket: Docket) -> Request:
    successes, failures = ([choice.label for choice in side] for side in (docket.successes, docket.failures))
    messages = prompts.render(
        "rule", task="choose", place=docket.place, notes=docket.notes, deed=docket.deed, choices=successes
    )
    schema = choices(difficulty=_VERDICTS, success=successes, failure=failures)
    return Request("rule", messages, docket.seed, schema)


async def warm_rulings(models: Models, prompts: Prompts) -> None:
    messages = prompts.render("rule", task="choose", place="", notes=(), deed="", choices=())
    await models.warm(Request("rule", messages), [])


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
