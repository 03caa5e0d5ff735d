"""The World actor's logic for running turns, behind calls that are safe to repeat."""

from collections.abc import Mapping, Sequence

from tablestage.inference.requests import Call
from tablestage.proto import messages as m
from tablestage.runtime.kernel.acts import actor_of
from tablestage.runtime.kernel.commands import Act, Command, Refused
from tablestage.runtime.kernel.perception import scene_of
from tablestage.runtime.kernel.things import Id, Subject
from tablestage.runtime.play.answers import answer
from tablestage.runtime.play.docket import Docket, allowance_for, docket_for
from tablestage.runtime.play.gauges import readings_for
from tablestage.runtime.play.living.backstage import Backstage
from tablestage.runtime.play.living.questions import Question
from tablestage.runtime.play.outside.boardroom import Boardroom, issue
from tablestage.runtime.play.outside.intents import STALE, Intent
from tablestage.runtime.play.outside.porch import Porch
from tablestage.runtime.play.prompting import Limits
from tablestage.runtime.play.reading.asides import aside_in
from tablestage.runtime.play.table import deeds, slices
from tablestage.runtime.play.table.closing import close_turn
from tablestage.runtime.play.table.dispatching import Dispatching
from tablestage.runtime.play.table.fighting import Fighting
from tablestage.runtime.play.table.flagging import Flagging
from tablestage.runtime.play.table.obeying import obey
from tablestage.runtime.play.table.office import Office
from tablestage.runtime.play.table.orders import FOR_THE_AGENT, order_in, whisper
from tablestage.runtime.play.table.passages import AGAIN
from tablestage.runtime.play.table.revising import NotNow
from tablestage.runtime.play.table.tickets import Afterword, Closing, Committed, Mandate, Opening, Step, Ticket, View
from tablestage.runtime.play.table.turns import PLAYED, record_calls
from tablestage.runtime.rules.tools import Allowance

_NO_WORDING = m.Notice(text="The model found no wording that kept to what happened. Try again, or write your own.")


class Worlds(Dispatching, Fighting, Flagging, Porch, Boardroom, Backstage, Office):
    async def personas(self, world: str) -> int:
        state = self._turns(world).table.state
        return sum(state.get(id, Subject).controller == "persona" for id in state.minds)

    async def dice_seed(self, world: str) -> str:
        return self._turns(world).table.journal.seeds()[-1]

    async def accept(
        self,
        world: str,
        subject: Id,
        input_id: str,
        line: m.PlayerInput,
        intent: Intent | None = None,
        later: bool = False,
    ) -> Ticket | m.Payload | None:
        """None when the input has been stored and answered in one go. With `later`, this host won't play it."""
        turns = self._turns(world)
        number = turns.accept(subject, input_id, line, intent, later)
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

    async def close(self, step: Step, closing: Closing) -> bool | Step:
        """Whether narration is to follow. If a fight is to be moved on first, the turn stays open."""
        turns = self._turns(step.world)
        if PLAYED in turns.current(step).steps or await self.due(step):
            turns.close(step.turn, closing, for_now=True)
            return step
        return close_turn(turns, self._settings.play, step, closing)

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
