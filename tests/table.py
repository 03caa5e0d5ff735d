"""A whole table in one process, without Ray or sockets: text in, messages out."""

import asyncio
import json
import uuid
from contextlib import asynccontextmanager

from tablestage.actors.pool import PersonaPool
from tablestage.config.settings import EngineAddress
from tablestage.gateway.client import Client
from tablestage.proto import messages as m
from tablestage.runtime.play.agent import PlayAgent
from tablestage.runtime.play.clock import TurnClock
from tablestage.runtime.play.personas.persona import Persona
from tablestage.runtime.play.prompting import Prompts
from tablestage.runtime.play.referee import Referee
from tablestage.runtime.play.table.founding import found, must_suit
from tablestage.runtime.play.table.tickets import Heard
from tablestage.runtime.play.table.worlds import Worlds
from tablestage.runtime.play.turn import Crew
from tablestage.runtime.rules.dice import DiceAuthority
from tablestage.runtime.rules.engine import Engine
from tablestage.runtime.rules.remote import RemoteResolver
from tablestage.runtime.rules.srd.engine import SrdEngine
from tablestage.runtime.rules.tools import Toolbox, installed_providers
from tablestage.runtime.store.library import Library
from tablestage.runtime.store.roster import HOST
from tablestage.runtime.store.shelf import Shelf
from tests.engines import address_of

WORLD = "test"


class Played(list):
    """The frames of one turn."""

    def of(self, type):
        return [frame.payload for frame in self if frame.type == type]

    def texts(self, type):
        return [payload["text"] for payload in self.of(type)]

    @property
    def status(self):
        return self.of("turn.closed")[-1]["status"]

    @property
    def replies(self):
        return [(each["speaker"], each["text"]) for each in self.of("narrative.speech") if not each["own"]]

    @property
    def text(self):
        return "\n".join(frame.payload.get("text", "") for frame in self if frame.type != "turn.accepted")


class Player:
    def __init__(self, table, subject):
        self.worlds, self.clock, self.player = table.worlds, table.clock, subject
        self.heard = 0
        self.token = None

    async def send(self, text, input_id=None, token=None):
        input_id = input_id or uuid.uuid4().hex
        await self.clock.submit(WORLD, self.player, input_id, m.PlayerInput(text=text, token=token))
        return input_id

    async def until(self, ends):
        frames, heard = Played(), Heard(self.heard)
        while True:
            heard = await self.worlds.hear(WORLD, self.player, heard)
            for frame in map(m.Frame.model_validate_json, heard.frames):
                frames.append(frame)
                self.heard = frame.sequence
                self.token = frame.payload.get("token", self.token)
                if ends(frame):
                    return frames

    async def news(self):
        """Whatever has been sent and not yet heard."""
        latest = (await self.worlds.welcome(WORLD, self.player)).sequence
        return await self.until(lambda frame: frame.sequence == latest) if latest > self.heard else Played()

    async def history(self, search=""):
        return Played((await self.worlds.page(WORLD, self.player, m.PageRequest(search=search))).frames)

    async def finished(self, input_id):
        def ends(frame):
            over = frame.type == "turn.narrated" or (frame.type == "turn.closed" and not frame.payload["narrating"])
            return over and frame.payload["input_id"] == input_id

        return await self.until(ends)

    async def play(self, *lines):
        """Returns the last line's turn."""
        for line in lines:
            token, self.token = (None, self.token) if line.startswith("/") else (self.token, None)
            played = await self.finished(await self.send(line, token=token))
        return played


class LocalTable(Player):
    """It is also its own first player."""

    def __init__(self, settings, models):
        self.settings, prompts = settings, Prompts(settings)
        self.worlds = Worlds(settings)
        pool = PersonaPool([Persona(models, prompts) for _ in range(settings.pool.size)])
        self.rules = RemoteResolver(
            Engine(EngineAddress(url=settings.engine_url or address_of(SrdEngine))), Library.of(settings).creature
        )
        referee = Referee(self.worlds, DiceAuthority(self.worlds.dice_seed), self.rules)
        self.crew = Crew(
            settings, self.worlds, referee, Toolbox(self.rules, installed_providers()), pool, models, prompts
        )
        self.agent = PlayAgent(self.crew)
        self.clock = TurnClock(settings, referee, self.agent)
        super().__init__(self, None)

    @property
    def journal(self):
        return self.worlds._turns(WORLD).table.journal

    @property
    def state(self):
        return self.journal.state

    def thing(self, name):
        return next(thing for thing in self.state.things.values() if thing.name == name)

    def count(self, holder, resource):
        return self.state.count(self.thing(holder).id, self.thing(resource).id)

    async def calls(self):
        return [json.loads(body) | {"turn": turn} for turn, body in await self.worlds.calls(WORLD)]

    async def join(self, name, person=None, build=None, **character):
        await self.worlds.join(WORLD, person or name, m.CreateCharacter(name=name, **character), build)
        player = Player(self, await self.worlds.seat_of(WORLD, person or name, "player"))
        player.opening = await player.news()
        await self.news()
        return player

    async def watch(self):
        return Player(self, await self.worlds.seat_of(WORLD, "anyone", "spectator"))

    async def govern(self, **changes):
        await self.worlds.govern(WORLD, changes)

    async def settled(self):
        """Waits for the caches to be warmed, as a player who reads and types slowly would."""
        while pending := [task for task in self.clock._tasks if not task.done()]:
            await asyncio.wait(pending)


_founded = []  # Packs, dice seeds, and the files of their new worlds.


def found_by_copying(settings, pack, dice_seed="seed"):
    """Founding is half the cost of a table, so it is done once for each pack. PostgreSQL's worlds are left alone."""
    if settings.store_url or (shelf := Shelf.of(settings)).exists(WORLD):
        return
    file = shelf.path(WORLD)
    if content := next((content for *key, content in _founded if key == [pack, dice_seed]), None):
        must_suit(settings.data_dir, pack)
        file.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        file.write_bytes(content)
    else:
        found(shelf, WORLD, pack, dice_seed)
        _founded.append((pack, dice_seed, file.read_bytes()))


@asynccontextmanager
async def local_table(settings, models, pack, dice_seed="seed", seated=True):
    table = LocalTable(settings, models)
    try:
        await table.worlds.open(WORLD, pack, dice_seed)
        if seated:
            await table.worlds.join(WORLD, HOST, m.CreateCharacter())
        table.player = table.state.players[0]
        table.heard = (await table.worlds.welcome(WORLD, table.player)).sequence
        await table.clock.resume(WORLD)
        yield table
    finally:
        await table.clock.stop()
        await table.worlds.shut()
        await table.rules.engine.close()


@asynccontextmanager
async def seated(link):
    """At a table of a whole host."""
    client, frames = Client(link), Played()

    async def collect():
        async for frame in client.frames():
            frames.append(frame)

    async def play(line):
        frames.clear()
        await client.send(line)
        await client.idle.wait()
        return frames

    collecting = asyncio.create_task(collect())
    await client.idle.wait()
    yield play, frames
    collecting.cancel()
