"""The play agent: runs a turn from its input to its close. It remembers nothing from one turn to the next."""

from contextlib import suppress

import structlog

from tablestage.config.errors import UserError
from tablestage.config.settings import LaneName
from tablestage.inference.requests import Call, ModelError, calling_for
from tablestage.proto import messages as m
from tablestage.runtime.kernel.commands import Act, Exchange, Proceed, Stake
from tablestage.runtime.kernel.percepts import Scene
from tablestage.runtime.play.consulting import CONSULTING, consult
from tablestage.runtime.play.living.counsel import counsel
from tablestage.runtime.play.load import Pooled, PoolLoad
from tablestage.runtime.play.narration import narrate
from tablestage.runtime.play.outside.errands import run_errand
from tablestage.runtime.play.outside.structured import reading_of
from tablestage.runtime.play.personas.persona import Cue
from tablestage.runtime.play.personas.reactions import fight, react
from tablestage.runtime.play.portrayal import portray
from tablestage.runtime.play.projector import listed
from tablestage.runtime.play.reading.guessing import Guesser
from tablestage.runtime.play.reading.results import Absent, Reading
from tablestage.runtime.play.ruling import IMPOSSIBLE, rule, warm_rulings
from tablestage.runtime.play.table.orders import order_in
from tablestage.runtime.play.table.passages import AGAIN
from tablestage.runtime.play.table.tickets import Closing, Due, Mandate, Opening, Step, Superseded, Ticket, View
from tablestage.runtime.play.turn import Crew, Turn
from tablestage.runtime.rules.engine import EngineError

_WARMED: tuple[LaneName, ...] = ("persona", "interpret", "rule")

log = structlog.get_logger()


class PlayAgent:
    def __init__(self, crew: Crew) -> None:
        self._crew = crew

    async def play(self, ticket: Ticket) -> bool | Step:
        """Whether narration may be due. Or the step, when the turn is still open for a fight to be moved on."""
        structlog.contextvars.bind_contextvars(world=ticket.world, turn=ticket.turn)
        calling_for(ticket.world)
        with suppress(Superseded):
            while isinstance(opening := await self._crew.worlds.begin(ticket.world, ticket.turn), list):
                await counsel(self._crew, ticket.world, opening, "turn")
            if isinstance(opening, Step):
                return opening
            if isinstance(opening, Mandate):
                return await run_errand(Turn(self._crew, opening.step, opening.done))
            if opening:
                return await _Playing(Turn(self._crew, opening.step, opening.done), opening).run()
        return True  # An earlier attempt may have closed the turn.

    async def fight(self, step: Step, due: Due) -> None:
        """A Persona's turn in a fight. If its model fails, it does nothing, and the player is told."""
        calling_for(step.world)
        dispatch = await self._crew.worlds.dispatch_fighter(step, due)
        turn = Turn(self._crew, step, {}, tag=f"{due.key}:")
        try:
            await fight(turn, dispatch, due.foes)
        except ModelError as error:
            turn.errors.append(error)
        errors = turn.complaints()
        await self._crew.worlds.close(step, Closing("completed", [*turn.notices, *errors], turn.held, turn.calls))

    async def pool_load(self) -> PoolLoad:
        return self._crew.personas.load if isinstance(self._crew.personas, Pooled) else PoolLoad()

    async def narrate(self, ticket: Ticket) -> None:
        structlog.contextvars.bind_contextvars(world=ticket.world, turn=ticket.turn)
        calling_for(ticket.world, "narration")
        crew = self._crew
        due = await crew.worlds.afterword(ticket.world, ticket.turn)
        calls: list[Call] = []
        prose, tried = None, False
        try:
            if due.deed:
                wording = await portray(crew.models, crew.prompts, due.deed, due.limits, due.seed, calls)
                await crew.worlds.word(ticket.world, ticket.turn, wording, calls)
                calls = []
            if due.moment:
                prose, tried = await narrate(crew.models, crew.prompts, due.moment, calls), True
        except ModelError as error:
            log.warning("narration failed; the plain text stands", reason=error.text)
        await counsel(crew, ticket.world, due.questions)
        await crew.worlds.finish(ticket.world, ticket.turn, prose, calls, tried)

    async def catch_up(self, world: str) -> None:
        """All the off-screen work that is due, whatever the budget."""
        await counsel(self._crew, world, await self._crew.worlds.stir(world, (), True), whole=True)

    async def warm(self, ticket: Ticket) -> None:
        """Has the server read the prompts that the next turn will start with, while the player reads and types."""
        crew, wanted = self._crew, self._crew.settings.play.warm_caches
        calling_for(ticket.world, "warming")
        await crew.models.rouse()
        lanes = {lane for lane in _WARMED if (crew.models.on_cpu(lane) if wanted is None else wanted)}
        with suppress(ModelError):  # The next turn will say so, if it still matters.
            for briefing in await crew.worlds.prefixes(ticket.world, ticket.subject) if "persona" in lanes else ():
                await crew.personas.warm(Cue(ticket.world, ticket.turn, briefing))
            if lanes - {"persona"} and (view := await crew.worlds.view(ticket.world, ticket.subject)):
                prompts = crew.prompts.within(view.limits)
                if "interpret" in lanes:
                    await Guesser(crew.models, prompts, view.scene, view.verbs, []).warm()
                if "rule" in lanes:
                    await warm_rulings(crew.models, prompts)


class _Playing:
    def __init__(self, turn: Turn, opening: Opening) -> None:
        self._turn, self._input, self._view = turn, opening.input, opening.view
        self._has_company = opening.has_company
        self._acts: list[Act] = []
        self._status: m.TurnStatus = "completed"
        self._asked: Reading | None = None

    async def run(self) -> bool | Step:
        turn = self._turn
        try:
            goes_on = not self._input.text.strip() or AGAIN in turn.done
            if (order := order_in(self._input.text)) and order.name in CONSULTING:
                self._status = "completed" if await consult(turn, self._input.subject, order) else "refused"
            elif not goes_on:
                await self._interpret_and_act()
            elif not self._view.scene.group("people"):
                turn.notices.append(m.Notice(text="Nothing stirs. Say what you do, or try /options."))
            if self._acts or goes_on:
                await react(turn, self._acts, has_company=self._has_company)
        except ModelError as error:
            turn.errors.append(error)
        except UserError as error:
            turn.notices.append(m.Error(code="bad_setting", text=str(error)))
            self._status = "failed"
        if lanes := sorted({call.lane for call in turn.calls if call.used_fallback and not call.error}):
            turn.notices.append(m.Notice(text=f"The fallback model answered for: {', '.join(lanes)}."))
        errors = turn.complaints()
        status = "failed" if errors else self._status
        closing = Closing(status, [*turn.notices, *errors], turn.held, turn.calls, self._asked)
        narrating = await turn.crew.worlds.close(turn.step, closing)
        log.info("turn closed", status=status, calls=len(turn.calls))
        return narrating

    async def _interpret_and_act(self) -> None:
        """A line is read in stages, because what follows "go to the cellar" is about the cellar."""
        turn, stage = self._turn, 0
        if (reading := await self._reading(0, None)) is None:
            self._status = "refused"
            return
        while reading.ask is None:
            for index, act in enumerate(reading.acts):
                if not await self._act(f"{stage}:{index}", act):
                    self._status = "refused"
                    return
            if not (reading.acts or reading.absent or stage):
                turn.notices.append(m.Notice(text="You let it go."))
            if reading.absent or reading.rest:
                view = await turn.crew.worlds.view(turn.step.world, self._input.subject)
                if view is None:
                    return
                self._view = view
                if view.scene.foes == ():  # A fight that is won ends before its winner goes on.
                    await turn.act(f"end:{stage}", Proceed(place=view.scene.of.id))
            if reading.absent and not await self._travelled(reading.absent):
                await self._absent(reading.absent, self._view)
                return
            if not reading.rest or self._status == "refused":
                return
            stage += 1
            reading = await self._reading(stage, reading) or Reading()
        if self._view.scene.actor.down:  # No answer would make it possible.
            turn.notices.append(m.Refused(text="You are in no state to do that."))
            self._status = "refused"
        else:
            self._status, self._asked = "asked", reading

    async def _reading(self, stage: int, before: Reading | None) -> Reading | None:
        """None when an agent's structured act is turned down."""
        turn, key = self._turn, f"reading:{stage}"
        if key in turn.done:
            return Reading.model_validate_json(turn.done[key])
        interpreter = turn.interpreter(self._view)
        if before:
            reading = await interpreter.read_parts(before.rest, before.written)
        elif self._input.intent and self._input.intent.act:
            if (chosen := await reading_of(turn, self._input.intent, self._view)) is None:
                return None
            reading = chosen
        else:
            reading = await interpreter.read(self._input.text, self._input.asked)
        turn.memos[key] = reading.model_dump_json()
        return reading

    async def _act(self, name: str, act: Act, *, exploring: bool = False) -> bool:
        turn, crew = self._turn, self._turn.crew
        if act.verb == "attempt":
            if f"stakes:{name}" not in turn.done:
                docket = await crew.worlds.docket(turn.step, act, exploring)
                if docket.forbidden:
                    turn.notices.append(m.Refused(text=docket.forbidden))
                    return False
                try:
                    if turn.rules_error:
                        raise turn.rules_error
                    stakes, tool = await rule(crew, docket, turn.calls)
                except EngineError as error:
                    turn.refuse_for(error)
                    return False
                if exploring and stakes == IMPOSSIBLE:
                    return False
                # The stakes are durable before any die is drawn.
                staked = await turn.commit(
                    f"stakes:{name}", [Stake(by="play", source=tool, actor=act.actor, stakes=stakes)]
                )
                turn.done[f"stakes:{name}"] = "committed" if staked.ok else "refused"
            if turn.done[f"stakes:{name}"] != "committed":
                return False
        if change := _change_for(act, self._view.scene):
            await turn.act(f"change:{name}", change)
        if happened := await turn.act(f"act:{name}", act):
            self._acts.append(act)
            if act.verb == "say" and not self._view.scene.group("people"):
                turn.notices.append(m.Notice(text="There is nobody here to answer."))
        return happened

    async def _travelled(self, absent: Absent) -> bool:
        """Whether it is a place on the actor's map. They then go as far towards it as they can."""
        turn, me = self._turn, self._input.subject
        journey = await turn.crew.worlds.journey(turn.step.world, me, absent.phrase) if absent.verb == "go" else None
        if journey == () and not any(step.startswith("act:to:") for step in turn.done):
            turn.notices.append(m.Notice(text=f"You are already at {self._view.scene.of.the}."))
        left = list(journey or ())
        while left:
            place = left.pop(0)
            arrived = await self._act(f"to:{place}", Act(actor=me, verb="go", roles={"destination": place}))
            self._view = await turn.crew.worlds.view(turn.step.world, me) or self._view
            if not arrived or self._view.scene.of.id != place or (self._view.scene.foes and left):
                self._status = "refused"
                break
        return journey is not None

    async def _absent(self, absent: Absent, view: View) -> None:
        phrase = absent.phrase[:80]
        text = f"You see no {phrase} here."
        if absent.verb in ("give", "drop"):
            text = f"You have no {phrase}, or there is none here."
        elif absent.verb == "cast" and self._turn.rules_error:
            text = f"{self._turn.rules_error} Nothing has changed."
        elif absent.verb == "cast":
            text = "That is no spell of yours, and a ruling can't grant one. /sheet lists what you can do."
        elif absent.verb == "say":
            text = f"Nobody here goes by “{phrase}”, so you say nothing."
        elif absent.verb == "go":
            explore = Act(actor=self._input.subject, verb="attempt", text=f"reach the {phrase}")
            if await self._act("explore", explore, exploring=True):
                return
            ways = [seen.the for seen in view.scene.group("exits")]
            text = f"There is no way to “{phrase}” from here. " + (f"You can go to {listed(ways)}." if ways else "")
        self._turn.notices.append(m.Refused(text=text.strip()))
        self._status = "refused"


def _change_for(act: Act, scene: Scene) -> Exchange | None:
    """Someone who is short of the coin that they pay in may have others that the rules will change."""
    role = {"trade": "payment", "give": "item"}.get(act.verb, "")
    coin, owed = act.roles.get(role), act.counts.get(role, 1)
    held = sum(seen.count for seen in scene.group("carried") if seen.id == coin)
    return Exchange(actor=act.actor, coin=coin, count=owed) if coin and held < owed else None
