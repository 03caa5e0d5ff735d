"""One session, from an empty world to its record. The player's side of it is the agent protocol and nothing else."""

import asyncio
import hashlib
import inspect
import time
from collections.abc import Callable
from dataclasses import dataclass
from random import Random
from typing import TypeVar

from tablestage.config.errors import UserError
from tablestage.inference.lanes import Models
from tablestage.inference.requests import ModelError
from tablestage.proto import agents as a
from tablestage.proto import messages as m
from tablestage.runtime.batches.code import explained
from tablestage.runtime.batches.folder import session_id
from tablestage.runtime.batches.harvest import Harvest, call_row, mishap_in
from tablestage.runtime.batches.players import Move, Player, Seat
from tablestage.runtime.batches.records import Line, ModelCall, Seen, Session, Stop, Summary, Turn
from tablestage.runtime.batches.shard import BatchClock, BatchWorlds, Spoiled
from tablestage.runtime.content.packs import Pack
from tablestage.runtime.play.outside.choosing import line_of
from tablestage.runtime.play.outside.session import AgentSession, seat
from tablestage.runtime.play.prompting import Prompts
from tablestage.runtime.rules.resolver import Resolver
from tablestage.runtime.store.roster import HOST

R = TypeVar("R", bound=a.Response)

# Other errors, such as a stale answer or a model's nonsense, are part of the story and would happen again.
_MISHAPS = ("model_down", "model_slow", "model_refused", "turn_deadline", "turn_failed", "bad_setting", "rules_engine")
_RANDOM: dict[str, object] = {
    "message_id": True, "session": True, "in_reply_to": True, "question": {"token"},
    "events": {"__all__": {"payload": {"token"}}},
}  # fmt: skip


@dataclass(frozen=True)
class Venue:
    """Where sessions are played. Under Ray, the first two are other processes."""

    worlds: BatchWorlds
    clock: BatchClock
    rules: Resolver
    models: Models
    prompts: Prompts


@dataclass(frozen=True)
class Plan:
    condition: str
    seed: int
    turns: int
    pack: Pack
    player: Callable[[], Player]


async def play_session(venue: Venue, plan: Plan, on_turn: Callable[[], None] = lambda: None) -> Session:
    """Whatever goes wrong is in the record, and is not raised."""
    playing, started = _Playing(venue, plan, on_turn), time.perf_counter()
    stopped: Stop = "error"
    error = crop = None
    try:
        stopped = await playing.run()
    except (Exception, SystemExit) as failure:
        error = f"Turn {playing.turn}: {_in_words(failure)}"
    try:
        await venue.clock.forget(playing.id)
        crop = await venue.worlds.end_session(playing.id)
    except Exception as failure:
        error = error or _in_words(failure)
    return playing.record(stopped, error, crop, time.perf_counter() - started)


def _in_words(failure: BaseException) -> str:
    return str(failure) if isinstance(failure, Spoiled | UserError | ModelError) else explained(failure)


class _Playing:
    def __init__(self, venue: Venue, plan: Plan, on_turn: Callable[[], None]) -> None:
        self.id, self.turn = session_id(plan.condition, plan.seed), 0
        self._venue, self._plan, self._on_turn = venue, plan, on_turn
        self._turns: list[Turn] = []
        self._seen: list[Seen] = []
        self._lines: list[Line] = []
        self._calls: list[ModelCall] = []

    async def run(self) -> Stop:
        venue, plan = self._venue, self._plan
        await venue.worlds.start_session(self.id, plan.pack, hashlib.sha256(f"dice {plan.seed}".encode()).hexdigest())
        # The seat is the host's own, so that `tablestage play` can take it over in the finished world.
        subject = await seat(venue.worlds, venue.rules, self.id, HOST, m.CreateCharacter())
        self._agent = AgentSession(venue.worlds, venue.clock, venue.rules, self.id, subject)
        welcome, player = await self._send(a.Hello(), a.Welcome), plan.player()
        place = Seat(plan.seed, Random(f"player {plan.seed}"), welcome.card, venue.prompts, venue.models)
        while True:
            self.turn += 1
            seen = await self._observe()
            if seen.is_over or seen.status == "dead":
                return "player_out" if seen.ending is None else "ending"
            if self.turn > plan.turns:
                return "turn_limit"
            if (move := await self._move(player, seen, place)) is None:
                return "player_stopped"
            place.outcome = await self._act(move, seen)
            self._on_turn()

    async def _observe(self) -> a.Observation:
        while True:
            seen = await self._send(a.Observe(), a.Observation)
            body = seen.model_dump(mode="json", exclude=_RANDOM)  # type: ignore[arg-type]
            self._seen.append(Seen(turn=self.turn, tick=seen.tick, prose=body.pop("prose"), body=body))
            self._lines += (
                Line(turn=each.turn or 0, kind=each.type, speaker=each.payload.get("speaker"), text=each.text)
                for each in seen.events
                if each.text
            )
            if not seen.more_events:
                return seen

    async def _move(self, player: Player, seen: a.Observation, place: Seat) -> Move:
        try:
            # A plain method may block, as on a call to its own model, and the other sessions must go on.
            is_async = inspect.iscoroutinefunction(player.act)
            move = player.act(seen, place) if is_async else await asyncio.to_thread(player.act, seen, place)
            move = await move if inspect.isawaitable(move) else move
        finally:
            self._calls += (call_row(self.turn, call) for call in place.calls)
            place.calls.clear()
        if not isinstance(move, str | a.Choice | None):
            raise Spoiled(f"The player's act() must return text, a Choice or None, not {type(move).__name__}.")
        if isinstance(move, str) and len(move) > m.MAX_LINE:
            raise Spoiled(f"The player's line is over {m.MAX_LINE:,} characters.")
        return move

    async def _act(self, move: str | a.Choice, seen: a.Observation) -> a.Outcome:
        prose, choice = (move, None) if isinstance(move, str) else (None, move)
        token = seen.question.token if seen.question and prose else None
        act = a.Act(based_on=seen.number, prose=prose, affordance=choice, answers=token, message_id=f"t{self.turn}")
        started = time.perf_counter()
        outcome = await self._send(act, a.Outcome)
        self._turns.append(
            Turn(
                turn=self.turn,
                sent=act.model_dump(mode="json", include={"prose", "affordance"}, exclude_defaults=True),
                input=line_of(act),
                outcome=outcome.status,
                reason=outcome.reason or None,
                question=outcome.question.text if outcome.question else None,
                seconds=time.perf_counter() - started,
            )
        )
        for each in outcome.effects:
            if each.type == m.Error.type and each.payload["code"] in _MISHAPS:
                raise Spoiled(each.text)
        if outcome.status == "accepted":
            raise Spoiled("The turn was lost before it closed.")
        return outcome

    async def _send(self, request: a.Request, expected: type[R]) -> R:
        if not isinstance(reply := await self._agent.handle(request), expected):
            raise Spoiled(f"The host answered {request.type} with: {getattr(reply, 'text', reply.type)}")
        return reply

    def record(self, stopped: Stop, error: str | None, crop: Harvest | None, seconds: float) -> Session:
        calls = sorted([*self._calls, *(crop.calls if crop else ())], key=lambda call: call.turn)
        mishap = mishap_in(calls)
        error = mishap if mishap and "policy" in mishap else error or mishap
        if not error and crop and crop.retried:
            error = "An actor failed during the session. The log has the reason."
        summary = Summary(
            condition=self._plan.condition,
            seed=self._plan.seed,
            status="failed" if error else "finished",
            error=error,
            stopped="error" if error else stopped,
            turns=len(self._turns),
            refusals=sum(each.outcome == "refused" and each.question is None for each in self._turns),
            seconds=seconds,
        )
        session = Session(
            id=self.id, summary=summary, turns=self._turns, observations=self._seen, transcript=self._lines,
            model_calls=calls,
        )  # fmt: skip
        if crop is None:
            return session
        end = {key: getattr(crop, key) for key in ("digest", "ending", "minutes", "place", "inventory", "flags")}
        end |= {"goals": len(crop.goals), "goals_met": sum(each.met_at is not None for each in crop.goals)}
        rows = {"acts": crop.acts, "rolls": crop.rolls, "goals": crop.goals}
        return session.model_copy(update=rows | {"summary": summary.model_copy(update=end)})
