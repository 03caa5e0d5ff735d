"""The messages that a player can send, and their handlers. Who is sending comes from the connection alone."""

import hmac
from collections.abc import Awaitable, Callable
from typing import Any

import structlog
from pydantic import ValidationError

from tablestage.config.errors import UserError
from tablestage.gateway.connections import Connection
from tablestage.gateway.players.choosing import chosen
from tablestage.gateway.players.hearing import Hearing
from tablestage.gateway.players.house import House
from tablestage.gateway.players.refusals import TurnedAway, refusal
from tablestage.proto import messages as m
from tablestage.runtime.kernel.things import Id
from tablestage.runtime.store.interface import Unavailable

_KINDS = {kind.type: kind for kind in m.FROM_PLAYER}
_ACKNOWLEDGED = (m.PlayerInput.type, m.MoveRequest.type, m.SafetyFlag.type)

log = structlog.get_logger()


class Inputs:
    def __init__(self, house: House, connection: Connection, hearing: Hearing, key: str) -> None:
        self._key = key
        self.subject: Id | None = None
        self._house, self._connection, self._world = house, connection, connection.world
        self._handlers: dict[type[m.Payload], Callable[[Any, str], Awaitable[m.Payload | None]]] = {
            m.PlayerInput: self._line,
            m.MoveRequest: lambda move, id: self._line(m.PlayerInput(text=move.line), id),
            m.CreateCharacter: self._create,
            m.SafetyFlag: self._flag,
            m.PageRequest: self._page,
            m.RollReveal: lambda reveal, _: house.front.reveal(self._world, self._playing(), reveal.number),
            m.AudioStart: lambda start, _: hearing.start(self._playing(), start),
            m.AudioChunk: lambda chunk, _: hearing.chunk(chunk),
            m.AudioEnd: lambda end, _: hearing.end(end),
            m.AudioCancel: lambda cancel, _: hearing.cancel(cancel),
        }

    async def seat(self) -> Id | None:
        self.subject = await self._house.front.seat_of(self._world, self._connection.person, self._connection.role)
        return self.subject

    async def take(self, data: str | bytes) -> list[m.Payload]:
        """The replies that are for this connection alone, and not stored."""
        input_id = None
        try:
            frame = m.Frame.model_validate_json(data)
            input_id = frame.message_id if frame.type in _ACKNOWLEDGED else None
            # A flag has an allowance of its own, so that nothing else a player has sent can use it up.
            if not self._house.frames.allows((self._world, self._connection.person, frame.type == m.SafetyFlag.type)):
                raise TurnedAway("too_fast", f"That is over {m.FRAMES_A_SECOND} messages a second. Send it again.")
            if str(frame.protocol_version).partition(".")[0] != str(m.PROTOCOL_VERSION):
                raise TurnedAway("bad_version", f"This host speaks protocol version {m.PROTOCOL_VERSION}.")
            if (kind := _KINDS.get(frame.type)) is None:
                raise TurnedAway("unknown_type", f"A player can send only {', '.join(_KINDS)}.")
            reply = await self._handlers[kind](kind.model_validate(frame.payload), frame.message_id)
            return [reply] if reply else []
        except ValidationError as invalid:
            first = invalid.errors()[0]
            where, why = ".".join(map(str, first["loc"])) or "frame", first["msg"].removeprefix("Value error, ")
            return refusal("malformed_frame", f"That can't be used: {where}: {why}.", input_id)
        except TurnedAway as refused:
            return refusal(refused.code, refused.text, refused.input_id or input_id)
        except Unavailable as error:
            log.warning("an input could not be stored", reason=str(error))
            return refusal("not_stored", f"{error.told} Send that again then.", input_id)
        except Exception:
            log.exception("an input could not be stored")
            return refusal("not_stored", "The host could not store that. Send it again.", input_id)

    async def _line(self, line: m.PlayerInput, id: str) -> m.Payload | None:
        if len(line.text) > m.MAX_LINE:
            raise TurnedAway(
                "line_too_long", f"That line is over the limit of {m.MAX_LINE:,} characters. Send it in parts."
            )
        command, rest = [*line.text.split(maxsplit=1), "", ""][:2]
        # These two never become inputs, which are stored with their sender.
        if command.lower() == "/flag":
            await self._flag(m.SafetyFlag(topic=rest[:200]), id)
        elif command.lower() == "/new":
            await self._create(m.CreateCharacter(name=rest), id)
        else:
            return await self._house.clock.submit(self._world, self._playing(), id, line)
        return m.Closed(input_id=id, status="completed")

    async def _create(self, character: m.CreateCharacter, _id: str) -> None:
        self._must_play()
        house, person = self._house, self._connection.person
        try:
            character, build = await chosen(house, person, character)
            build = build or await house.rules.build(await house.front.newcomer(self._world))
            await house.front.join(self._world, person, character, build)
        except Unavailable:
            raise
        except UserError as error:
            raise TurnedAway("bad_character", str(error)) from None
        await self.seat()  # The next frame may already be this character's line.
        await house.connections.reseat(self._world, person)

    async def _flag(self, flag: m.SafetyFlag, id: str) -> m.Closed:
        # The host keeps only a digest of the device's key, so the stored mark can't be traced to its sender.
        mark = hmac.digest(self._key.encode(), id.encode(), "sha256").hex()
        turn = await self._house.front.passage_seen(self._world, self._seated(), flag.turn)
        await self._house.clock.flag(self._world, turn, flag.topic, mark)
        return m.Closed(input_id=id, status="completed")

    async def _page(self, asked: m.PageRequest, _id: str) -> m.Page:
        return await self._house.front.page(self._world, self._seated(), asked)

    def _seated(self) -> Id:
        if self.subject is None:
            raise TurnedAway("no_character", "Make a character first, with character.create or /new NAME.")
        return self.subject

    def _playing(self) -> Id:
        self._must_play()
        return self._seated()

    def _must_play(self) -> None:
        if self._connection.role == "spectator":
            raise TurnedAway("spectator", "A spectator can read and raise a safety flag. Ask for a player's invite.")
