"""Plays a recorded session again in this process: the same acts, the recorded replies, and no model."""

import tempfile
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from pathlib import Path

from tablestage.config.errors import UserError
from tablestage.config.ports import LOOPBACK
from tablestage.config.settings import EngineAddress, Settings
from tablestage.inference.lanes import Models
from tablestage.inference.recording import Replayed, Reply, Tape
from tablestage.proto import agents as a
from tablestage.runtime.batches.conditions import pack_digest
from tablestage.runtime.batches.folder import Folder
from tablestage.runtime.batches.overriding import overridden
from tablestage.runtime.batches.players import Move, ScriptedPlayer
from tablestage.runtime.batches.playing import Plan, Venue, play_session
from tablestage.runtime.batches.policies import PersonaPolicy, PolicyPersona
from tablestage.runtime.batches.records import Session, Turn
from tablestage.runtime.batches.shard import BatchClock, BatchEngine, BatchWorlds
from tablestage.runtime.content.packs import load_pack
from tablestage.runtime.play.agent import PlayAgent
from tablestage.runtime.play.personas.persona import Persona
from tablestage.runtime.play.prompting import Prompts
from tablestage.runtime.play.referee import Referee
from tablestage.runtime.play.turn import Crew
from tablestage.runtime.rules.dice import DiceAuthority
from tablestage.runtime.rules.remote import RemoteResolver
from tablestage.runtime.rules.serving import EngineServer
from tablestage.runtime.rules.srd.engine import SrdEngine
from tablestage.runtime.rules.tools import Toolbox, installed_providers
from tablestage.runtime.store.library import Library


@dataclass(frozen=True)
class Replay:
    session: str
    recorded: str | None  # The journal's digests.
    replayed: str | None
    problem: str | None = None

    @property
    def same(self) -> bool:
        return self.problem is None and self.recorded == self.replayed


async def replay(folder: Folder, session: Session, host: Settings, pack_source: str | None = None) -> Replay:
    summary = session.summary
    if summary.status != "finished":
        raise UserError(f"The session {session.id} failed, so it can't be replayed. Run the batch again first.")
    variant = next(each for each in folder.manifest().conditions if each.condition == summary.condition)
    pack = load_pack(pack_source or variant.pack_source)
    if pack_digest(pack) != variant.pack_digest:
        raise UserError(
            f"The pack {variant.pack!r} is not as it was for {session.id}. Give the folder of that version."
        )
    settings = overridden(host, variant.settings, folder.path)
    calls = (each for each in session.model_calls if each.lane != "player")
    tape = Tape(Reply(each.request, each.reply, each.cut_off, each.error is not None) for each in calls)
    plan = Plan(summary.condition, summary.seed, summary.turns, pack, lambda: ScriptedPlayer(map(_move, session.turns)))
    policy = None if variant.persona_policy == "model" else tape
    with tempfile.TemporaryDirectory(prefix="tablestage-") as scratch:
        models = Replayed(settings, tape, embedded=bool(variant.on_embedded))
        async with venue_here(settings, Path(scratch), models, policy) as venue:
            again = (await play_session(venue, plan)).summary
    missed = tape.missed and f"The {tape.missed[0]} lane was asked something that the recording has no reply to."
    return Replay(session.id, summary.digest, again.digest, missed or again.error)


@asynccontextmanager
async def venue_here(
    settings: Settings, folder: Path, models: Models, policy: Callable[[], PersonaPolicy] | Tape | None = None
) -> AsyncIterator[Venue]:
    """The actors' own objects, in one process."""
    async with AsyncExitStack() as stack:
        if settings.engine_url:
            address = EngineAddress(url=settings.engine_url, key=settings.engine_key)
        else:
            stack.callback((server := EngineServer(SrdEngine())).stop)
            address = EngineAddress(url=f"{LOOPBACK}:{server.port}")
        rules, prompts = RemoteResolver(BatchEngine(address), Library.of(settings).creature), Prompts(settings)
        worlds = BatchWorlds(settings, folder)
        referee = Referee(worlds, DiceAuthority(worlds.dice_seed), rules)
        persona = PolicyPersona(models, prompts, policy) if policy else Persona(models, prompts)
        crew = Crew(settings, worlds, referee, Toolbox(rules, installed_providers()), persona, models, prompts)
        clock = BatchClock(settings, referee, PlayAgent(crew))
        for close in (models.close, rules.engine.close, worlds.shut, clock.stop):
            stack.push_async_callback(close)
        yield Venue(worlds, clock, rules, models, prompts)


def _move(turn: Turn) -> Move:
    return str(turn.sent["prose"]) if "prose" in turn.sent else a.Choice.model_validate(turn.sent["affordance"])
