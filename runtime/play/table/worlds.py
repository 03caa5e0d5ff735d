"""The World actor's logic for running turns, behind calls that are safe to repeat."""

import typing
from collections.abc import Mapping, Sequence
from dataclasses import replace

from tablestage.inference.requests import Call
from tablestage.proto import messages as m
from tablestage.runtime.kernel.acts import actor_of
from tablestage.runtime.kernel.commands import Act, Command, Refused
from tablestage.runtime.kernel.frame import capitalised
from tablestage.runtime.kernel.perception import scene_of
from tablestage.runtime.kernel.sightlines import strangers_to
from tablestage.runtime.kernel.things import Id, Subject
from tablestage.runtime.play.answers import answer
from tablestage.runtime.play.docket import Docket, allowance_for, docket_for
from tablestage.runtime.play.gauges import readings_for
from tablestage.runtime.play.living.backstage import Backstage
from tablestage.runtime.play.living.questions import Question
from tablestage.runtime.play.outside.boardroom import Boardroom, briefed, issue
from tablestage.runtime.play.outside.intents import STALE, Intent
from tablestage.runtime.play.outside.porch import Porch
from tablestage.runtime.play.personas.briefer import briefing_for
from tablestage.runtime.play.personas.briefing import Briefing
from tablestage.runtime.play.personas.casting import reactors, spotlight
from tablestage.runtime.play.prompting import Limits
from tablestage.runtime.play.reading.actions import VERB
from tablestage.runtime.play.reading.asides import aside_in
from tablestage.runtime.play.table import deeds, slices
from tablestage.runtime.play.table.front import Front
from tablestage.runtime.play.table.obeying import obey
from tablestage.runtime.play.table.office import Office
from tablestage.runtime.play.table.orders import FOR_THE_AGENT, order_in, whisper
from tablestage.runtime.play.table.passages import AGAIN, Again
from tablestage.runtime.play.table.revising import NotNow
from tablestage.runtime.play.table.studio import Studio
from tablestage.runtime.play.table.tickets import (
    Afterword,
    Closing,
    Committed,
    Dispatch,
    Due,
    Mandate,
    Opening,
    OpenTurn,
    Step,
    Ticket,
    View,
)
from tablestage.runtime.play.table.turns import PLAYED, Turns, record_calls
from tablestage.runtime.play.table.workshop import Workshop
from tablestage.runtime.rules.tools import Allowance

_NARRATED = frozenset(("go", "attack", "attempt", "wait", "use", "open"))
_STILL_YOURS = m.Notice(text="It is still your turn. Say “done” to end it.")
_NO_WORDING = m.Notice(text="The model found no wording that kept to what happened. Try again, or write your own.")


class Worlds(Studio, Front, Porch, Boardroom, Backstage, Office, Workshop):
    async def personas(self, world: str) -> int:
        state = self._turns(world).table.state
        return sum(state.get(id, Subject).controller == "persona" for id in state.minds)

    async def dice_seed(self, world: str) -> str:
        return self._turns(world).table.journal.seeds()[-1]

    async def accept(
        self, world: str, subject: Id, input_id: str, line: m.PlayerInput, intent: Intent | None = None
    ) -> Ticket | m.Payload | None:
        """None when the input has been stored and answered in one go."""
        turns = self._turns(world)
        number = turns.accept(subject, input_id, line, intent)
        if not isinstance(number, int):
            return number
        return Ticket(world, number, subject, await self.place_of(world, subject)) if number in turns.open else None

    async def unfinished(self, world: str) -> list[Ticket]:
        return [Ticket(world, number, turn.input.subject) for number, turn in self._turns(world).open.items()]

    async def place_of(self, world: str, subject: Id) -> Id | None:
        return self._turns(world).table.state.get(subject, Subject).place

    async def begin(self, world: str, number: int) -> Opening | Mandate | Step | list[Question] | None:
        """None when there is nothing for the play agent to do: the turn is closed, or has just been answered here.

        A step alone when only the turn clock has: a fight is to be moved on. Questions when a council that comes
        before this turn lacks its leader's answer.
        """
        if questions := await self._turns(world).offstage.catch_up():
            return questions
        turns = self._turns(world)
        table, turn = turns.table, turns.begin(number)
        if turn is None:
            return None
        subject, order = turn.input.subject, order_in(turn.input.text)
        turn.places += filter(None, [table.state.get(subject, Subject).place])
        if PLAYED in turn.steps:
            return Step(world, number, turn.attempt)
        if turn.input.intent and turn.input.directs:
            return issue(turns, Step(world, number, turn.attempt), turn.input.intent)
        if order is None and turn.input.is_typed and (aside := aside_in(turn.input.text)):
            text = answer(table.state, table.recall, subject, aside)
            text = "\n".join([text, *(readings_for(table.state, subject).values() if aside.topic == "look" else ())])
            turns.close(number, Closing("refused" if aside.topic == "unknown" else "completed", [m.Notice(text=text)]))
            return None
        try:
            if order and order.name not in FOR_THE_AGENT and AGAIN not in turn.steps:
                obey(turns, number, order)
            if turn.closed:
                return None
            view = slices.view_of(table, actor_of(table.state, subject).id)
            basis = turn.input.intent and turn.input.intent.basis
            if basis and not turn.steps and (change := basis.change_in(view.scene)):
                turns.close(number, Closing("refused", [m.Error(code=STALE, text=change)]))
                return None
            if order and order.name == "whisper":
                turn.steps.setdefault("reading:0", whisper(order.text, view.scene).model_dump_json())
        except (Refused, NotNow) as refused:
            refusal = m.Refused(text=str(refused.refusal if isinstance(refused, Refused) else refused))
            turns.close(number, Closing("completed" if turn.steps else "refused", [refusal]))
            return None
        turns.wait_for(turn, "Reading the line")
        return Opening(
            Step(world, number, turn.attempt), turn.input, view, dict(turn.steps), len(table.state.party()) > 1
        )

    async def view(self, world: str, subject: Id) -> View | None:
        table = self._turns(world).table
        return None if table.state.get(subject, Subject).status == "retired" else slices.view_of(table, subject)

    async def commit(self, step: Step, name: str, commands: Sequence[Command], memos: Mapping[str, str]) -> Committed:
        return self._turns(step.world).commit(step, name, commands, memos)

    async def docket(self, step: Step, act: Act, exploring: bool) -> Docket:
        turns = self._turns(step.world)
        turns.wait_for(turns.current(step), "The game master is ruling")
        return turns.table.lore.added_to(docket_for(turns.table.state, act, turns.table.seed, exploring=exploring))

    async def allowance(self, step: Step) -> Allowance:
        turns = self._turns(step.world)
        return allowance_for(turns.table.state, turns.current(step).input.subject, turns.table.seed)

    async def dispatch(self, step: Step, acts: Sequence[Act], only: Sequence[Id] | None = None) -> list[Dispatch]:
        turns, play = self._turns(step.world), self._settings.play
        table, turn = turns.table, turns.current(step)
        actor = turn.input.subject
        if turn.input.directs:
            return _sent(turns, turn, briefed(turns, turn))
        if only is None and AGAIN in turn.steps:
            only = Again.model_validate_json(turn.steps[AGAIN]).cast
        if only is None:
            cast = reactors(table.state, actor, acts)[: play.max_reactions]
        else:
            here = {each.id for each in table.state.present(table.state.get(actor, Subject).place)}
            cast = [id for id in only if id in here and table.state.phase == "active"]
        narrated, idle = play.personas_read == "narrated", not turn.input.text.strip()
        return _sent(turns, turn, [slices.dispatch_of(table, id, actor, narrated=narrated, idle=idle) for id in cast])

    async def dispatch_spotlight(self, step: Step) -> list[Dispatch]:
        """A Persona who is to turn to the player who has waited longest, if one has waited long."""
        turns = self._turns(step.world)
        turn = turns.current(step)
        due = spotlight(turns.table.state, turn.input.subject) if self._settings.play.max_reactions else None
        return _sent(turns, turn, [slices.spotlight_of(turns.table, *due)] if due else [])

    async def dispatch_fighter(self, step: Step, due: Due) -> tuple[Dispatch, View]:
        turns = self._turns(step.world)
        dispatch = slices.dispatch_of(turns.table, due.who, (*due.foes, due.who)[0], narrated=False, idle=False)
        return _sent(turns, turns.current(step), [dispatch])[0], slices.view_of(turns.table, due.who)

    async def close(self, step: Step, closing: Closing) -> bool | Step:
        """Whether narration is to follow. If a fight is to be moved on first, the turn stays open."""
        turns = self._turns(step.world)
        if PLAYED in turns.current(step).steps or await self.due(step):
            turns.close(step.turn, closing, for_now=True)
            return step
        return self._close(step, closing)

    async def due(self, step: Step) -> Due | None:
        """In the places where the turn has been, unless another turn is moving that fight on."""
        turns = self._turns(step.world)
        turn = turns.current(step)
        turn.places += filter(None, {turns.table.state.get(turn.input.subject, Subject).place} - {*turn.places})
        earlier = (each for number, each in turns.open.items() if number < step.turn and not each.closed)
        taken = {place for each in earlier if PLAYED in each.steps for place in each.places}
        due = next(filter(None, (turns.marshal.due(place) for place in turn.places if place not in taken)), None)
        if due:
            turns.wait_for(turn, "The fight goes on")
        return due

    async def conclude(self, step: Step, stalled: m.Error | None) -> bool:
        turns = self._turns(step.world)
        if stalled:
            turns.marshal.stall()
        status = typing.cast(m.TurnStatus, turns.current(step).steps[PLAYED])
        return self._close(step, Closing(status, [stalled] if stalled else []), after_rounds=True)

    async def beats(self, world: str) -> list[Ticket] | None:
        """Turns for the fights that nobody's line is about to move on. None when no fight has anyone to see it."""
        turns = self._turns(world)
        marshal, state = turns.marshal, turns.table.state
        busy = {state.get(each.input.subject, Subject).place for each in turns.open.values() if not each.closed}
        watched = marshal.watched()
        due = [
            each for each in watched.items() if each[0] not in busy and not marshal.is_stalled and marshal.due(each[0])
        ]
        return [Ticket(world, turns.beat(player), player, place) for place, player in due] if watched else None

    def _close(self, step: Step, closing: Closing, *, after_rounds: bool = False) -> bool:
        turns = self._turns(step.world)
        turn, state = turns.current(step), turns.table.state
        fight = state.fight_of(turn.input.subject)
        if fight and fight.current == turn.input.subject and not after_rounds and {"attack", VERB} & {*turn.verbs}:
            closing = replace(closing, payloads=[*closing.payloads, _STILL_YOURS])
        goes_on = state.phase == "active" and state.get(turn.input.subject, Subject).status != "retired"
        wanted = self._settings.play.narration and goes_on and closing.status == "completed" and turn.input.is_typed
        turn.narrates = wanted and not (fight or after_rounds) and not _NARRATED.isdisjoint(turn.verbs)
        traits = turn.deed and turn.deed.character.personality
        turn.deed = turn.deed if wanted and traits and (traits.voice or traits.mannerisms) else None
        narrating = turn.narrates or turn.deed is not None or turns.offstage.is_stirring
        turns.close(step.turn, closing, narrating)
        return narrating

    async def fail(self, world: str, number: int, error: m.Error) -> None:
        turns = self._turns(world)
        if number in turns.open and not turns.open[number].closed:
            turns.close(number, Closing("failed", [error]))

    async def afterword(self, world: str, number: int) -> Afterword:
        questions, turns = await self.stir(world, (), False), self._turns(world)
        table, turn = turns.table, turns.open.get(number)
        if turn is None:
            return Afterword(None, None, Limits(), 0, questions)
        moment = (
            slices.moment_of(table, scene_of(table.state, turn.input.subject), turn.shown) if turn.narrates else None
        )
        return Afterword(moment, turn.deed, Limits.of(table.state.campaign.governance), table.seed + number, questions)

    async def word(self, world: str, number: int, wording: str | None, calls: Sequence[Call]) -> None:
        turns = self._turns(world)
        turn = turns.open.get(number)
        if turn and turn.deed and (deed := deeds.standing(turns.table, turn.deed)):
            turn.deed = None
            with turns.table.batch(number) as batch:
                record_calls(batch, calls)
                if wording:
                    deeds.reword(batch, deed, wording, edited=False)
                elif deed.turn != number:  # The author asked for it.
                    batch.send(deed.author, _NO_WORDING)

    async def finish(self, world: str, number: int, prose: str | None, calls: Sequence[Call], tried: bool) -> None:
        self._turns(world).finish(number, prose, calls, tried=tried)

    async def prefixes(self, world: str, player: Id) -> list[Briefing]:
        """What the Personas near a player will be told next, as far as that is known."""
        table = self._turns(world).table
        speakers = slices.likely_speakers(table, player)[:3] if table.state.phase == "active" else []
        return [briefing_for(table.state, table.recall, scene_of(table.state, id)) for id in speakers]


def _sent(turns: Turns, turn: OpenTurn, dispatches: list[Dispatch]) -> list[Dispatch]:
    if dispatches:
        turn.cast += (each.briefing.name for each in dispatches)
        who = f"{dispatches[0].scene.actor.the} is" if len(dispatches) == 1 else "they are"
        state, thinker = turns.table.state, dispatches[0].scene.actor.id
        who = "someone is" if any(thinker in strangers_to(state, each) for each in state.players) else who
        turns.wait_for(turn, capitalised(f"{who} thinking"))
    return dispatches
