"""Brings a host up and takes it down. Whatever can be refused is refused before Ray starts."""

import asyncio
import hmac
import json
import os
import secrets
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from tablestage.actors.local_ray import local_ray
from tablestage.config.errors import UserError
from tablestage.config.ports import free_port
from tablestage.config.settings import Settings
from tablestage.gateway.apps import Apps
from tablestage.gateway.players import Seat
from tablestage.inference.embedded.supervisor import Launch
from tablestage.runtime.content.packs import STARTER, load_pack
from tablestage.runtime.play.prompting import Prompts
from tablestage.runtime.play.table.worlds import Worlds
from tablestage.runtime.store.shelf import Shelf


@dataclass(frozen=True)
class Host:
    world: str
    join_link: str
    operator_link: str


@contextmanager
def hosting(settings: Settings, pack: str | None, world: str | None) -> Iterator[Host]:
    Prompts(settings)  # Reads the host's own templates, if any.
    seat, personas = asyncio.run(_prepared(settings, pack, world))
    personas = max(1, personas) if settings.pool.dedicated else settings.pool.size
    port, operator_port, operator_token = free_port(settings.port), free_port(), secrets.token_urlsafe(24)
    token = hmac.new(_secret(settings), f"{seat.world}:{seat.subject}".encode(), "sha256").hexdigest()[:32]
    launch = Launch.prepare(settings) if settings.needs_embedded else None
    model = f"the embedded model {launch.model}" if launch else settings.model_url or "the lanes' own servers"
    print(f"Starting the world {seat.world!r} on {model}.", file=sys.stderr)
    cpus = sum(share.cpus * (personas if name == "persona" else 1) for name, share in settings.shares)
    with local_ray(cpus):
        from tablestage.actors.wiring import Troupe  # This imports Ray, which must have its settings first.

        troupe = Troupe(
            settings, launch, Apps(port, {token: seat}, operator_port, operator_token), [seat.world], personas
        )
        asyncio.run(troupe.ready())
        note, operator = Shelf(settings.data_dir).host_note(seat.world), f"http://127.0.0.1:{operator_port}"
        _write_private(note, json.dumps({"url": operator, "token": operator_token}))
        try:
            yield Host(seat.world, f"ws://127.0.0.1:{port}/ws?token={token}", f"{operator}/?token={operator_token}")
        finally:
            note.unlink(missing_ok=True)
            asyncio.run(troupe.stop())


async def _prepared(settings: Settings, pack_name: str | None, world: str | None) -> tuple[Seat, int]:
    resumes = pack_name is None and world is not None and Shelf(settings.data_dir).path(world).exists()
    pack = None if resumes else load_pack(pack_name or STARTER)
    name = world if world is not None else pack.campaign.pack if pack else STARTER
    worlds = Worlds(settings)
    try:
        return Seat(name, await worlds.open(name, pack)), await worlds.personas(name)
    except OSError as error:
        raise UserError(
            f"Can't write to {settings.data_dir}: {error.strerror}. Choose another with --data-dir."
        ) from None
    finally:
        await worlds.shut()


def _secret(settings: Settings) -> bytes:
    """Join links derive from it, so they outlast a restart. Deleting the file revokes them all."""
    file = settings.data_dir / "host-secret"
    if not file.exists() or not file.stat().st_size:
        _write_private(file, secrets.token_hex(32))
    return file.read_bytes()


def _write_private(file: Path, text: str) -> None:
    with open(file, "w", opener=lambda path, flags: os.open(path, flags, 0o600)) as private:
        private.write(text)
