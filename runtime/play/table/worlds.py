"""The World actor's logic for running turns, behind calls that are safe to repeat."""

from collections.abc import Mapping, Sequence

from tablestage.inference.requests import Call
from tablestage.proto import messages as m
from tablestage.runtime.kernel.acts import actor_of
from tablestage.runtime.kernel.commands import Act, Command, Refused
from tablestage.runtime.kernel.frame import capitalised
from tablestage.runtime.kernel.perception import scene_of
from tablestage.runtime.kernel.things import Id, Subject
from tablestage.runtime.play.answers import answer
from tablestage.runtime.play.docket import Docket, docket_for
from tablestage.runtime.play.personas.briefer import briefing_for
from tablestage.runtime.play.personas.briefing import Briefing
from tablestage.runtime.play.personas.casting import reactors, spotlight
from tablestage.runtime.play.prompting import Limits
from tablestage.runtime.play.reading.asides import aside_in
from tablestage.runtime.play.table import deeds, slices
from tablestage.runtime.play.table.front import Front
from tablestage.runtime.play.table.obeying import obey
from tablestage.runtime.play.table.office import Office
from tablestage.runtime.play.table.orders import order_in, whisper
from tablestage.runtime.play.table.passages import AGAIN, Again
from tablestage.runtime.play.table.revising import NotNow
from tablestage.runtime.play.table.tickets import (
    Afterword,
    Closing,
    Committed,
    Dispatch,
    Opening,
    OpenTurn,
    Step,
    Ticket,
    View,
)
from tablestage.runtime.play.table.turns import Turns, record_calls

_NARRATED = frozenset(("go", "attack", "attempt", "wait", "use", "open"))
_NO_WORDING = m.Notice(text="The model found no wording that kept to what happened. Try again, or write your own.")


class Worlds(Front, Office):
    async def personas(self, world: str) -> int:
        state = self._turns(world).table.state
        return len(state.minds) - len(state.players)

    async def dice_seed(self, world: str) -> str:
        return self._turns(world).table.store.dice_seed

    async def accept(self, world: str, subject: Id, input_id: str, line: m.PlayerInput) -> Ticket | m.Payload | None:
        """None when the input has been stored and answered in one go."""
        turns = self._turns(world)
        number = turns.accept(subject, input_id, line)
        if not isinstance(number, int):
            return number
        return Ticket(world, number, subject, await self.place_of(world, subject)) if number in turns.open else None

    async def unfinished(self, world: str) -> list[Ticket]:
        return [Ticket(world, number, turn.input.subject) for number, turn in self._turns(world).open.items()]

    async def place_of(self, world: str, subject: Id) -> Id | None:
        return self._turns(world).table.state.get(subject, Subject).place

    async def begin(self, world: str, number: int) -> Opening | None:
        """None when there is nothing for the play agent to do: the turn is closed, or has just been answered here."""
        turns = self._turns(world)
        table, turn = turns.table, turns.begin(number)
        if turn is None:
            return None
        subject, order = turn.input.subject, order_in(turn.input.text)
        if order is None and (aside := aside_in(turn.input.text)):
            text = answer(table.state, table.recall, subject, aside)
            turns.close(number, Closing("refused" if aside.topic == "unknown" else "completed", [m.Notice(text=text)]))
            return None
        try:
            if order and order.name != "whisper" and AGAIN not in turn.steps:
                obey(turns, number, order)
            if turn.closed:
                return None
            view = slices.view_of(table, actor_of(table.state, subject).id)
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
        return docket_for(turns.table.state, act, turns.table.seed, exploring=exploring)

    async def dispatch(self, step: Step, acts: Sequence[Act], only: Sequence[Id] | None = None) -> list[Dispatch]:
        turns, play = self._turns(step.world), self._settings.play
        table, turn = turns.table, turns.current(step)
        actor = turn.input.subject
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

    async def close(self, step: Step, closing: Closing) -> bool:
        """Whether narration is to follow."""
        turns = self._turns(step.world)
        turn, state = turns.current(step), turns.table.state
        goes_on = state.phase == "active" and state.get(turn.input.subject, Subject).status != "retired"
        wanted = self._settings.play.narration and goes_on and closing.status == "completed"
        turn.narrates = wanted and not _NARRATED.isdisjoint(turn.verbs)
        traits = turn.deed and turn.deed.character.personality
        turn.deed = turn.deed if wanted and traits and (traits.voice or traits.mannerisms) else None
        turns.close(step.turn, closing, narrating := turn.narrates or turn.deed is not None)
        return narrating

    async def fail(self, world: str, number: int, error: m.Error) -> None:
        turns = self._turns(world)
        if number in turns.open and not turns.open[number].closed:
            turns.close(number, Closing("failed", [error]))

    async def afterword(self, world: str, number: int) -> Afterword | None:
        turns = self._turns(world)
        table, turn = turns.table, turns.open.get(number)
        if turn is None:
            return None
        moment = (
            slices.moment_of(table, scene_of(table.state, turn.input.subject), turn.shown) if turn.narrates else None
        )
        return Afterword(moment, turn.deed, Limits.of(table.state.campaign.governance), table.seed + number)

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
        turns.wait_for(turn, capitalised(f"{who} thinking"))
    return dispatches
