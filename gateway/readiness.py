"""Health and readiness. The public learns only yes or no."""

import asyncio
import time
from collections.abc import Awaitable
from dataclasses import dataclass, field

import structlog
from fastapi import APIRouter
from fastapi.responses import JSONResponse
from pydantic import BaseModel

from tablestage.actors.census import census
from tablestage.config.errors import UserError
from tablestage.config.settings import Settings
from tablestage.inference.fleet.access import Access
from tablestage.inference.probing import check_models
from tablestage.runtime.play.clock import TurnClock
from tablestage.runtime.rules.engine import Engine
from tablestage.runtime.store.asides import set_aside
from tablestage.runtime.store.shelf import Shelf

PATIENCE = 3.0
KEPT_SECONDS = 1.0  # However often anyone asks, the host's parts are asked no more often than this.
OK = "ok"

log = structlog.get_logger()


class Aside(BaseModel):
    world: str
    turn: int
    reason: str


class Verdict(BaseModel):
    ready: bool
    checks: dict[str, str]  # "ok", or what is wrong.
    set_aside: list[Aside]  # Their tables play on, so these leave the host ready.


@dataclass
class Readiness:
    settings: Settings
    access: Access
    clock: TurnClock
    engine: Engine
    _last: tuple[Verdict, float] | None = None
    _asking: asyncio.Lock = field(default_factory=asyncio.Lock)

    async def verdict(self) -> Verdict:
        async with self._asking:
            if self._last is None or time.monotonic() - self._last[1] >= KEPT_SECONDS:
                self._last = await self._examine(), time.monotonic()
            return self._last[0]

    async def _examine(self) -> Verdict:
        asides: list[Aside] = []
        checks = {
            "actors": self._actors(),
            "store": asyncio.to_thread(self._store, asides),
            "rules_engine": self.engine.describe(),
            "model": check_models(self.settings, self.access),
        }
        found = dict(zip(checks, await asyncio.gather(*map(_outcome, checks.values())), strict=True))
        return Verdict(ready=set(found.values()) == {OK}, checks=found, set_aside=asides)

    async def _actors(self) -> None:
        """A Persona that is restarting holds up one reply, and the host can do without it for a moment."""
        actors = await asyncio.to_thread(census)
        vital = {"World", "TurnClock", "PlayAgent", "DiceAuthority"}
        if not any(each.alive for each in actors if each.kind == "Persona"):
            vital.add("Persona")
        # Ray keeps a dead one on record only if it was ended on purpose.
        if down := [each.name for each in actors if each.kind in vital and each.state not in ("ALIVE", "DEAD")]:
            raise UserError(f"These actors are starting: {', '.join(down)}.")
        if any(each.clock.stopping for each in await self.clock.load()):
            raise UserError("The host is stopping.")

    def _store(self, asides: list[Aside]) -> None:
        try:
            asides += (Aside(world=each.world, turn=each.turn, reason=each.reason) for each in set_aside(self.settings))
        except UserError as error:  # One was edited, which is no reason to turn players away.
            asides.append(Aside(world="", turn=0, reason=str(error)))
        Shelf.of(self.settings).check()


async def _outcome(check: Awaitable[object]) -> str:
    try:
        await asyncio.wait_for(check, PATIENCE)
    except TimeoutError:
        return f"No answer within {PATIENCE:g} s."
    except UserError as error:
        return str(error)
    except Exception:
        log.exception("a readiness check failed")
        return "The check failed. The host's log says why."
    return OK


def health_routes(readiness: Readiness, *, detailed: bool) -> APIRouter:
    router = APIRouter()

    @router.api_route("/health", methods=["GET", "HEAD"])
    async def health() -> dict[str, bool]:
        return {"alive": True}

    @router.api_route("/ready", methods=["GET", "HEAD"])
    async def ready() -> JSONResponse:
        verdict = await readiness.verdict()
        return JSONResponse(verdict.model_dump(include=None if detailed else {"ready"}), 200 if verdict.ready else 503)

    return router
