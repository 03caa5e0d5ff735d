"""The `rule` lane's tools. A tool only proposes: what it returns becomes a ruling's effects, under the same caps."""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib.metadata import entry_points
from typing import Protocol

import regex
import structlog

from tablestage.config.errors import UserError
from tablestage.proto import system_engine_pb2 as pb
from tablestage.runtime.kernel import vocabulary as v
from tablestage.runtime.kernel.fates import Party, Stage
from tablestage.runtime.kernel.names import fold
from tablestage.runtime.kernel.sheets import Build
from tablestage.runtime.kernel.things import UNDECLARED
from tablestage.runtime.rules import translating as t
from tablestage.runtime.rules.dice import draws
from tablestage.runtime.rules.engine import EngineError, nonsense
from tablestage.runtime.rules.remote import RemoteResolver

ENTRY_POINT = "tablestage.tools"
PATIENCE = 10.0
LONGEST_TEXT = 4000

log = structlog.get_logger()


class Provider(Protocol):
    """What an entry point's class must be. It is made with no arguments."""

    async def tools(self) -> Sequence[pb.Tool]: ...

    async def call(self, request: pb.ToolRequest) -> pb.ToolResult: ...


class ToolRefused(Exception):
    """The text is for the player."""


@dataclass(frozen=True)
class Allowance:
    """Who a tool is called for, and what the caps leave it."""

    stage: Stage
    seed: int
    budget: int
    most_things: int


def installed_providers() -> list[Provider]:
    providers = []
    for point in sorted(entry_points(group=ENTRY_POINT), key=lambda point: point.name):
        try:
            providers.append(point.load()())
        except Exception as error:
            raise UserError(
                f"The tool provider {point.name!r} can't be loaded: {error}. Mend or uninstall it."
            ) from None
    return providers


class _EngineProvider:
    def __init__(self, rules: RemoteResolver) -> None:
        self._rules = rules

    async def tools(self) -> Sequence[pb.Tool]:
        return (await self._rules.description()).tools

    async def call(self, request: pb.ToolRequest) -> pb.ToolResult:
        return await self._rules.engine.call(self._rules.engine.stub.CallTool, request)


@dataclass(frozen=True)
class Offered:
    tool: pb.Tool
    provider: Provider


class Toolbox:
    def __init__(self, rules: RemoteResolver, providers: Sequence[Provider] = ()) -> None:
        self._rules, self._providers = rules, [*providers, _EngineProvider(rules)]

    async def cued_by(self, deed: str) -> list[Offered]:
        return [each for each in await self._all() if mentions(deed, each.tool.cues)]

    async def lookup(self) -> Offered | None:
        return next((each for each in reversed(await self._all()) if each.tool.lookup), None)

    async def call(
        self, offered: Offered, words: str, choices: Mapping[str, str], allowance: Allowance
    ) -> tuple[v.Effect, ...]:
        # The draws derive from the journal, and not from the dice, whose next roll must stay unknown.
        stage, _ = await self._rules.staged(allowance.stage, draws(str(allowance.seed), 0))
        name, caps = offered.tool.name, {"budget": allowance.budget, "most_things": allowance.most_things}
        request = pb.ToolRequest(stage=stage, tool=name, words=words, choices=choices, **caps)
        try:
            async with asyncio.timeout(PATIENCE):
                result = await offered.provider.call(request)
                refusal, text = result.refusal[:LONGEST_TEXT], result.text[:LONGEST_TEXT]
        except EngineError:
            raise
        except Exception:
            log.exception("a tool failed", tool=name)
            raise ToolRefused(f"The tool “{name}” failed. The host's log says why.") from None
        if refusal:
            raise ToolRefused(refusal)
        told = v.Report(report=text, tool=name, to="actor" if offered.tool.lookup else "party")
        if offered.tool.lookup:
            return (told,)
        newcomers = [await self._newcomer(each, hostile=result.hostile) for each in result.characters]
        return told, *(v.Supply(supply=t.goods_of(each)) for each in result.items), *newcomers

    async def _all(self) -> list[Offered]:
        found: list[Offered] = []
        for provider in self._providers:
            try:
                async with asyncio.timeout(PATIENCE):
                    found += [Offered(tool, provider) for tool in await provider.tools()]
            except EngineError:
                raise
            except Exception:
                log.exception("a provider could not list its tools", provider=type(provider).__name__)
        return found

    async def _newcomer(self, character: pb.Character, *, hostile: bool) -> v.Declare:
        return v.Declare(
            declare="creature" if character.creature else "person",
            name=character.name[:80],
            description=character.description[:400],
            hostile=hostile,
            build=await self._validated(character),
        )

    async def _validated(self, character: pb.Character) -> Build:
        """Without a sheet, its name is taken for a stat block's."""
        rules, engine = self._rules, self._rules.engine
        if not character.sheet_json:
            unmade = Party(subject=UNDECLARED, name=character.name, sheet={}, version=0, fitted=False)
            return await rules.build(unmade.model_copy(update={"stat_block_ref": character.name}))
        for error in (await engine.call(engine.stub.Validate, character)).errors:
            raise nonsense(f"a tool's creature is not valid ({error.field}: {error.text})")
        actor = pb.Actor(id="new", name=character.name, sheet_json=character.sheet_json)
        status = await engine.call(engine.stub.GetStatus, pb.Stage(actor=actor))
        sheet = await rules.valid(t.object_of(character.sheet_json))
        return Build(engine=(await rules.description()).name, sheet=sheet, standing=t.standing_of(status))


def mentions(text: str, phrases: Sequence[str]) -> bool:
    words = f" {' '.join(regex.findall(r'[[:alnum:]]+', fold(text)))} "
    return any(f" {' '.join(regex.findall(r'[[:alnum:]]+', phrase))} " in words for phrase in phrases if phrase)
