"""One agent's conversation with one table, with no transport: a request goes in and its response comes out.

It holds only its latest observations. Whoever makes a session has already decided who may play the subject.
"""

import uuid
from collections.abc import Collection
from dataclasses import replace
from typing import TypeVar

from tablestage.proto import agents as a
from tablestage.proto import messages as m
from tablestage.runtime.kernel.sheets import Build
from tablestage.runtime.kernel.things import Id
from tablestage.runtime.play.clock import TurnClock
from tablestage.runtime.play.outside import capabilities as c
from tablestage.runtime.play.outside.choosing import Backdrop, intent_of, line_of
from tablestage.runtime.play.outside.intents import Intent
from tablestage.runtime.play.outside.observing import prose_of
from tablestage.runtime.play.outside.porch import Look
from tablestage.runtime.play.outside.rulebook import Rulebook, verbs_in
from tablestage.runtime.play.table.front import Front
from tablestage.runtime.play.table.worlds import Worlds
from tablestage.runtime.rules.resolver import Resolver

R = TypeVar("R", bound=a.Response)


async def seat(
    front: Front, rules: Resolver, world: str, person: str, character: m.CreateCharacter, build: Build | None = None
) -> Id:
    """Gives `person` a character as a player gets one, and is safe to repeat. The first to sit plays the pack's own."""
    await front.join(world, person, character, build or await rules.build(await front.newcomer(world)), True)
    subject = await front.seat_of(world, person, "player")
    assert subject is not None
    return subject


class AgentSession:
    def __init__(
        self, worlds: Worlds, clock: TurnClock, rules: Resolver, world: str, subject: Id, scope: a.Scope = "actor"
    ) -> None:
        self._worlds, self._clock, self._rulebook = worlds, clock, Rulebook(rules)
        self._world, self._subject, self._scope = world, subject, scope
        self._id, self._name, self._tick = uuid.uuid4().hex, "", 0
        self._wanted: list[str] | None = None
        self._granted: list[str] = []
        self._backdrops: dict[int, Backdrop] = {}
        self._number = 0
        self._sequence: int | None = None

    async def handle(self, request: a.Request) -> a.Reply:
        return self.stamped(self._fault_in(request) or await self._answer(request), request.message_id)

    def stamped(self, response: R, in_reply_to: str | None) -> R:
        self._tick = response.tick or self._tick
        header = {"session": self._id, "subject": self._name or None, "scope": self._scope, "tick": self._tick}
        return response.model_copy(update=header | {"capabilities": self._granted, "in_reply_to": in_reply_to})

    def _fault_in(self, request: a.Request) -> a.Error | None:
        if request.protocol != a.PROTOCOL:
            return a.Error(code="bad_version", text=f"This host speaks {a.PROTOCOL}.")
        if not (self._name or isinstance(request, a.Hello)):
            return a.Error(code="no_hello", text="Send hello first.")
        if request.scope not in (None, self._scope):
            return a.Error(code="wrong_scope", text=f"This token's scope is {self._scope}.")
        if self._name and request.subject not in (None, self._name):
            return a.Error(code="wrong_subject", text=f"This token plays {self._name}, and nobody else.")
        if request.session not in (None, self._id) and not isinstance(request, a.Hello):
            return a.Error(code="wrong_session", text="That session is over. Use the one that the welcome named.")
        return None

    async def _answer(self, request: a.Request) -> a.Reply:
        match request:
            case a.Hello():
                return await self._hello(request)
            case a.Observe():
                return await self._observe(request)
            case a.Act():
                return await self._act(request)
            case a.Wait():
                return await self._wait(request)
            case a.ActionStatus():
                return await self._worlds.outcome(self._world, self._subject, request.action_id, 0)
            case a.Release():
                return await self._worlds.release(self._world, self._subject, request.action_id)

    async def _hello(self, hello: a.Hello) -> a.Welcome | a.Error:
        look = await self._worlds.look(self._world, self._subject, self._sequence)
        if hello.subject not in (None, name := look.observation.subject):
            return a.Error(code="wrong_subject", text=f"This token plays {name}, and nobody else.")
        self._wanted = hello.capabilities
        offered = self._negotiate(look)
        page = await self._rulebook.page(look.stage, self._granted)
        await self._clock.attend(self._world)
        tick, pending = look.observation.tick, look.open_actions
        return a.Welcome(card=look.card, offered=offered, sheet_schema=page.schema, open_actions=pending, tick=tick)

    def _negotiate(self, look: Look) -> list[a.Capability]:
        """It is done again with each observation, because a subject can be granted a verb in play."""
        offered = [*look.offered, *((c.RULES_ACTIONS, c.RULES_SHEET) if look.stage else ())]
        self._granted = [each.name for each in offered if self._wanted is None or each.name in self._wanted]
        self._name = look.observation.subject or ""
        return offered

    def _used_by(self, request: a.Request) -> Collection[str]:
        return [each for each in self._granted if request.capabilities is None or each in request.capabilities]

    async def _observe(self, request: a.Observe) -> a.Observation:
        since = self._sequence if request.since is None else request.since
        look = await self._worlds.look(self._world, self._subject, since)
        self._negotiate(look)
        seen, used, scene = look.observation, self._used_by(request), look.backdrop.scene
        page = await self._rulebook.page(look.stage, used)
        allowed = {each.verb for each in look.backdrop.verbs if c.of_verb(each).name in used}
        verbs = [each for each in seen.verbs if each.name in allowed]
        if scene and not seen.is_over:
            waits = seen.fight and not seen.your_turn and not look.open_actions
            verbs += verbs_in(page, scene, "It isn't your turn." if waits else "")
        self._number, self._sequence = self._number + 1, seen.sequence
        self._backdrops[self._number] = replace(look.backdrop, actions=page.actions)
        self._backdrops.pop(self._number - a.MOST_BACK - 1, None)
        readings = {name: text for name, text in seen.readings.items() if c.reading(name) in used}
        added = {"number": self._number, "verbs": verbs, "sheet": page.sheet, "warning": page.warning}
        seen = seen.model_copy(update=added | {"readings": readings})
        return seen.model_copy(update={"prose": prose_of(seen)})

    async def _act(self, request: a.Act) -> a.Outcome:
        """Even an act that is turned down here is stored, so that its id gives the same answer ever after."""
        if backdrop := self._backdrops.get(request.based_on):
            intent = intent_of(request, backdrop, self._used_by(request))
        elif 0 < request.based_on <= self._number:
            intent = Intent(stale=f"Observation {request.based_on} is more than {a.MOST_BACK} back. Observe again.")
        else:
            intent = Intent(refused=f"This session has had no observation {request.based_on}. Observe first.")
        line = m.PlayerInput(text=line_of(request), token=request.answers)
        answer = await self._clock.submit(self._world, self._subject, request.message_id, line, intent)
        if isinstance(answer, m.Error):
            return a.Outcome(action_id=request.message_id, status="refused", reason=answer.text)
        return await self._worlds.outcome(self._world, self._subject, request.message_id, request.seconds)

    async def _wait(self, wait: a.Wait) -> a.Waited:
        world, subject = self._world, self._subject
        if wait.until == "action":
            outcome = await self._worlds.outcome(world, subject, wait.action_id or "", wait.seconds)
            outcome = self.stamped(outcome, wait.message_id)
            return a.Waited(ended_by="timeout" if outcome.status == "accepted" else "action", outcome=outcome)
        since = None if wait.until == "turn" else (self._sequence or 0) if wait.since is None else wait.since
        waited = await self._worlds.wait_for(world, subject, since, 0)
        if waited.ended_by != "timeout" or not wait.seconds:
            return waited
        await self._clock.attend(world)  # A fight stands still while nobody is there to see it.
        return await self._worlds.wait_for(world, subject, since, wait.seconds)
