"""Brings a host up and takes it down. Whatever can be refused is refused before Ray starts."""

import asyncio
import json
import secrets
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

from pydantic import SecretStr

from tablestage.actors.joining import on_ray
from tablestage.config.errors import UserError
from tablestage.config.loading import Loaded, read_saved, write_saved
from tablestage.config.ports import free_port
from tablestage.config.private import write_private
from tablestage.config.settings import EngineAddress, Settings
from tablestage.gateway.apps import Apps
from tablestage.gateway.operator.desk import Panel
from tablestage.gateway.site import Site
from tablestage.gateway.stopping import Attend, Drain, attend_until_stopped
from tablestage.inference.fleet.plan import prepare
from tablestage.inference.images.painter import Painter
from tablestage.runtime.content.packs import STARTER, load_pack
from tablestage.runtime.play.prompting import Prompts
from tablestage.runtime.play.shots import ShotPrompt
from tablestage.runtime.play.table.worlds import Worlds
from tablestage.runtime.rules.tools import installed_providers
from tablestage.runtime.store.roster import HOST, Roster
from tablestage.runtime.store.shelf import Shelf


@dataclass(frozen=True)
class Host:
    world: str
    site: Site
    panel: Panel
    roster: Roster
    attend: Attend
    drain: Drain

    def join_link(self) -> str:
        return self.site.link(invite=self.roster.standing_invite(self.world, "player").code)

    def operator_link(self) -> str:
        return f"{self.panel.url}/?token={self.panel.token}"

    def own_link(self) -> str:
        """Signs in as the host's own player, who may make tables, and sees no more of a story than anyone else."""
        return self.site.link(local=True, key=self.roster.new_key(HOST), table=self.world)


def keep_hosting(
    load: Callable[[], Loaded], pack: str | None, world: str | None, announce: Callable[[Host], None]
) -> None:
    """Hosts until interrupted, and again after each change from the panel. A change that won't start is undone."""
    last: Host | None = None
    working: dict[str, Any] | None = None  # The saved settings, as they were when the host last started.
    problem, data_dir = "", load().settings.data_dir
    while True:
        try:
            loaded = load()
            settings, panel = loaded.settings, None
            if last:
                settings = settings.model_copy(update={"port": settings.port or last.site.port})
                panel = replace(last.panel, sources=loaded.sources, starts=last.panel.starts + 1, problem=problem)
            with hosting(settings, pack, world, panel or _new_panel(settings, loaded.sources)) as host:
                if last is None or last.site != host.site:
                    announce(host)
                last, pack, world, working, problem = host, None, host.world, read_saved(data_dir), ""
                attend_until_stopped(host.attend, host.drain, settings.stop_seconds)
        except UserError as error:
            if working is None:
                raise
            problem = f"The host could not start with that change, so it was undone. {error}"
            print(problem, file=sys.stderr)
            write_saved(data_dir, working)
            working = None


@contextmanager
def hosting(settings: Settings, pack: str | None, world: str | None, panel: Panel | None = None) -> Iterator[Host]:
    _check_gateways(settings)
    Prompts(settings)  # Reads the host's own templates, if any.
    installed_providers()
    if settings.image_url:  # These read the host's own template and workflow.
        ShotPrompt(settings.images)
        Painter(settings)
    name, personas, roster = asyncio.run(_prepared(settings, pack, world))
    personas = max(1, personas) if settings.pool.dedicated else settings.pool.size
    site, panel = Site.of(settings, free_port(settings.port, settings.listen)), panel or _new_panel(settings, {})
    engine = engine_address(settings)
    plan = prepare(settings)
    print(f"Starting the world {name!r} on {plan.description}.", file=sys.stderr)
    with on_ray(settings, cpus_reserved(settings, personas)):
        from tablestage.actors.wiring import Troupe  # This imports Ray, which must have its settings first.

        troupe = Troupe(
            settings,
            plan,
            engine,
            Apps(settings, site, panel, roster, engine, plan.access),
            [name],
            personas,
        )
        asyncio.run(troupe.ready())
        note = Shelf.of(settings).host_notes / f"{name}.json"
        write_private(note, json.dumps({"url": panel.url, "token": panel.token}))
        try:
            yield Host(name, site, panel, roster, troupe.attend, troupe.clock.drain)
        finally:
            note.unlink(missing_ok=True)
            asyncio.run(troupe.stop())


def cpus_reserved(settings: Settings, personas: int) -> float:
    shares = dict(settings.shares) | {"speech_to_text": settings.speech_share(gpus=0)}
    counts = dict.fromkeys(("world", "play_agent", "turn_clock", "dice_authority"), settings.shards)
    counts |= {"persona": personas * settings.shards, "gateway": 1 + len(settings.gateways)}
    return float(sum(share.cpus * counts.get(kind, 1) for kind, share in shares.items()))


def engine_address(settings: Settings) -> EngineAddress:
    """For the bundled engine it is chosen before the engine starts, so that a restart changes nothing."""
    if settings.engine_url:
        return EngineAddress(url=settings.engine_url, key=settings.engine_key)
    ip = settings.cluster.own_ip
    return EngineAddress(url=f"{ip}:{free_port(0, ip)}", key=SecretStr(secrets.token_urlsafe(24)))


def _check_gateways(settings: Settings) -> None:
    for gateway in settings.gateways:
        if gateway.node in (None, settings.cluster.own_ip):
            free_port(gateway.port, gateway.listen or gateway.node or settings.listen)
        elif not (settings.cluster.address and settings.store_url):
            raise UserError(f"A gateway on another machine ({gateway.node}) needs cluster.address and store_url.")


def _new_panel(settings: Settings, sources: dict[str, str]) -> Panel:
    return Panel(free_port(settings.operator_port), secrets.token_urlsafe(24), sources)


async def _prepared(settings: Settings, pack_name: str | None, world: str | None) -> tuple[str, int, Roster]:
    shelf = Shelf.of(settings)
    resumes = pack_name is None and world is not None and shelf.exists(world)
    pack = None if resumes else load_pack(pack_name or STARTER)
    if pack and pack.warnings:
        print(f"The pack has {len(pack.warnings)} warning(s). `tablestage pack check` lists them.", file=sys.stderr)
    name = world if world is not None else pack.campaign.pack if pack else STARTER
    worlds = Worlds(settings)
    try:
        roster = Roster.of(settings)
        if not shelf.exists(name):
            roster.forget_table(name)
        roster.list_table(name, await worlds.open(name, pack))
        return name, await worlds.personas(name), roster
    except OSError as error:
        raise UserError(
            f"Can't write to {settings.data_dir}: {error.strerror}. Choose another with --data-dir."
        ) from None
    finally:
        await worlds.shut()
