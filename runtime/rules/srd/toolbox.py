"""The tools that these rules offer to the game master."""

from collections.abc import Callable

from tablestage.proto import system_engine_pb2 as pb
from tablestage.runtime.rules.srd import generators, lookup, stock

_TOOLS: tuple[tuple[pb.Tool, Callable[[pb.ToolRequest], pb.ToolResult]], ...] = (
    (pb.Tool(name="rules lookup", description="look up a rule", lookup=True), lookup.answer),
    (
        pb.Tool(
            name="character",
            description="meet someone",
            cues=["hire", "recruit", "mercenary", "sellsword", "guide", "hireling", "someone who", "somebody who"],
            choices=[pb.ToolChoice(name="calling", options=list(stock.CALLINGS))],
        ),
        generators.someone,
    ),
    (
        pb.Tool(
            name="treasure",
            description="find treasure",
            cues=["treasure", "valuables", "loot", "plunder", "hoard", "riches", "anything valuable"],
        ),
        generators.treasure,
    ),
    (
        pb.Tool(
            name="encounter",
            description="find foes to fight",
            cues=["hunt", "look for trouble", "look for a fight", "track down", "pick a fight", "lair", "monsters"],
            choices=[
                pb.ToolChoice(name="danger", options=generators.DIFFICULTIES),
                pb.ToolChoice(name="terrain", options=list(stock.HAUNTS)),
            ],
        ),
        generators.encounter,
    ),
)


def offered() -> list[pb.Tool]:
    return [tool for tool, _ in _TOOLS]


def call(request: pb.ToolRequest) -> pb.ToolResult:
    for tool, run in _TOOLS:
        if tool.name != request.tool:
            continue
        for choice in tool.choices:
            if request.choices.get(choice.name, "") not in ("", *choice.options):
                return pb.ToolResult(refusal=f"The {choice.name} must be one of {', '.join(choice.options)}.")
        return run(request)
    return pb.ToolResult(refusal=f"These rules have no tool named {request.tool[:80]!r}.")
