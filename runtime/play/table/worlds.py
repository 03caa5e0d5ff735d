"""The World actor's logic: every open table of a shard, behind calls that are safe to repeat."""

from collections.abc import Mapping, Sequence

from tablestage.config.errors import UserError
from tablestage.config.settings import Settings
from tablestage.inference.requests import Call
from tablestage.proto import messages as m
from tablestage.runtime.content.packs import Pack
from tablestage.runtime.kernel.acts import actor_of
from tablestage.runtime.kernel.commands import Act, Command, Refused
from tablestage.runtime.kernel.frame import capitalised
from tablestage.runtime.kernel.perception import scene_of
from tablestage.runtime.kernel.things import Id, Subject
from tablestage.runtime.play.answers import answer, recap
from tablestage.runtime.play.docket import Docket, docket_for
from tablestage.runtime.play.narration import Moment
from tablestage.runtime.play.personas.briefer import briefing_for
from tablestage.runtime.play.personas.briefing import Briefing
from tablestage.runtime.play.personas.casting import reactors
from tablestage.runtime.play.reading.asides import aside_in
from tablestage.runtime.play.table import slices
from tablestage.runtime.play.table.founding import found, open_table
from tablestage.runtime.play.table.reports import Report, report
from tablestage.runtime.play.table.tickets import Closing, Committed, Dispatch, Heard, Opening, Step, Ticket, View
from tablestage.runtime.play.table.turns import Turns
from tablestage.runtime.store.shelf import Shelf

_NARRATED = frozenset(("go", "attack", "attempt", "wait", "use", "open"))


class Worlds:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._shelf = Shelf(settings.data_dir)
        self._open: dict[str, Turns] = {}

    async def open(self, world: str, pack: Pack | None, dice_seed: str | None = None) -> Id:
        """Make the world from the pack if it is new. Returns the player's subject."""
        if pack and not self._shelf.path(world).exists():
            found(self._shelf, world, pack, dice_seed)
        state = self._turns(world).table.state
        if pack and pack.campaign.pack != state.campaign.pack:
            mend = "Leave out the pack to resume it, or choose another name with --world."
            raise UserError(f"The world {world!r} was made from the pack {state.campaign.pack!r}. {mend}")
        return state.players[0]

    async def personas(self, world: str) -> int:
        state = self._turns(world).table.state
        return len(state.minds) - len(state.players)

    async def shut(self) -> None:
        while self._open:
            self._open.popitem()[1].table.store.close()

    async def dice_seed(self, world: str) -> str:
        return self._turns(world).table.store.dice_seed

    async def report(self, world: str, kind: Report) -> str:
        return report(self._turns(world).table.journal, kind)

    async def calls(self, world: str) -> list[tuple[int, str]]:
        return [(entry.turn, entry.body) for entry in self._turns(world).table.store.entries("call")]

    async def welcome(self, world: str, subject: Id) -> m.Welcome:
        turns = self._turns(world)
        state = turns.table.state
        return m.Welcome(
            title=state.campaign.title,
            character=state.get(subject, Subject).name,
            sequence=turns.table.sequence(subject),
            recap=recap(state, subject) if turns.last else "",
            question_token=turns.questions.get(subject, (None,))[0],
            open_inputs=[turn.input.id for turn in turns.open.values() if turn.input.subject == subject],
        )

    async def hear(self, world: str, subject: Id, after: int, waiting: str) -> Heard:
        return await self._turns(world).table.hear(subject, after, waiting)

    async def accept(self, world: str, subject: Id, input_id: str, line: m.PlayerInput) -> Ticket | m.Payload:
        number = self._turns(world).accept(subject, input_id, line)
        return (
            Ticket(world, number, subject, await self.place_of(world, subject)) if isinstance(number, int) else number
        )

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
        subject = turn.input.subject
        if aside := aside_in(turn.input.text):
            text = answer(table.state, table.recall, subject, aside)
            turns.close(number, Closing("refused" if aside.topic == "unknown" else "completed", [m.Notice(text=text)]))
            return None
        try:
            actor_of(table.state, subject)
        except Refused as refused:
            turns.close(
                number, Closing("completed" if turn.steps else "refused", [m.Refused(text=str(refused.refusal))])
            )
            return None
        return Opening(Step(world, number, turn.attempt), turn.input, slices.view_of(table, subject), dict(turn.steps))

    async def view(self, world: str, subject: Id) -> View | None:
        table = self._turns(world).table
        return None if table.state.get(subject, Subject).status == "retired" else slices.view_of(table, subject)

    async def commit(self, step: Step, name: str, commands: Sequence[Command], memos: Mapping[str, str]) -> Committed:
        return self._turns(step.world).commit(step, name, commands, memos)

    async def docket(self, step: Step, act: Act, exploring: bool) -> Docket:
        table = self._turns(step.world).table
        table.show_waiting(act.actor, "The game master is ruling")
        return docket_for(table.state, act, table.seed, exploring=exploring)

    async def dispatch(self, step: Step, acts: Sequence[Act], only: Sequence[Id] | None = None) -> list[Dispatch]:
        turns, play = self._turns(step.world), self._settings.play
        table, actor = turns.table, turns.current(step).input.subject
        cast = reactors(table.state, actor, acts)[: play.max_reactions]
        if only is not None:
            here = {each.id for each in table.state.present(table.state.get(actor, Subject).place)}
            cast = [id for id in only if id in here and table.state.phase == "active"]
        narrated = play.personas_read == "narrated"
        dispatches = [slices.dispatch_of(table, id, actor, narrated=narrated, idle=not acts) for id in cast]
        if dispatches:
            who = dispatches[0].scene.actor.the
            table.show_waiting(actor, capitalised(f"{who} is thinking" if len(cast) == 1 else "They are thinking"))
        return dispatches

    async def close(self, step: Step, closing: Closing) -> bool:
        """Whether narration is to follow."""
        turns = self._turns(step.world)
        turn, state = turns.current(step), turns.table.state
        goes_on = state.phase == "active" and state.get(turn.input.subject, Subject).status != "retired"
        narrating = (
            self._settings.play.narration
            and goes_on
            and closing.status == "completed"
            and not _NARRATED.isdisjoint(turn.verbs)
        )
        turns.close(step.turn, closing, narrating)
        return narrating

    async def fail(self, world: str, number: int, error: m.Error) -> None:
        turns = self._turns(world)
        if number in turns.open and not turns.open[number].closed:
            turns.close(number, Closing("failed", [error]))

    async def moment(self, world: str, number: int) -> Moment | None:
        turns = self._turns(world)
        turn = turns.open.get(number)
        if turn is None or not turn.shown:
            return None
        return slices.moment_of(turns.table, scene_of(turns.table.state, turn.input.subject), turn.shown)

    async def finish(self, world: str, number: int, prose: str | None, calls: Sequence[Call], tried: bool) -> None:
        self._turns(world).finish(number, prose, calls, tried=tried)

    async def prefixes(self, world: str, player: Id) -> list[Briefing]:
        """What the Personas near a player will be told next, as far as that is known."""
        table = self._turns(world).table
        speakers = slices.likely_speakers(table, player)[:3] if table.state.phase == "active" else []
        return [briefing_for(table.state, table.recall, scene_of(table.state, id)) for id in speakers]

    def _turns(self, world: str) -> Turns:
        if world in self._open and self._open[world].table.spoiled:
            self._open.pop(world).table.store.close()
        if world not in self._open:
            self._open[world] = Turns(open_table(self._shelf, world))
        return self._open[world]
