"""One attempt at one turn, as the play agent holds it. It is dropped when the turn closes."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING

from tablestage.config.settings import Settings
from tablestage.inference.lanes import Models
from tablestage.inference.requests import Call, ModelError
from tablestage.proto import messages as m
from tablestage.runtime.kernel.commands import Act, Command, Exchange, Proceed, Think, Throw
from tablestage.runtime.kernel.things import Id
from tablestage.runtime.play.personas.persona import Thinker
from tablestage.runtime.play.prompting import Prompts
from tablestage.runtime.play.reading.interpreter import Interpreter
from tablestage.runtime.play.referee import Referee
from tablestage.runtime.play.table.tickets import Committed, Step, View
from tablestage.runtime.rules.engine import EngineError
from tablestage.runtime.rules.resolver import Repertoire
from tablestage.runtime.rules.tools import Toolbox

if TYPE_CHECKING:  # The play agent's process has no need of the World's code.
    from tablestage.runtime.play.table.worlds import Worlds


@dataclass(frozen=True)
class Crew:
    """Whom the play agent works with. Under Ray, the World, the dice and the Personas are other processes."""

    settings: Settings
    worlds: "Worlds"
    referee: Referee
    tools: Toolbox
    personas: Thinker
    models: Models
    prompts: Prompts


@dataclass
class Turn:
    crew: Crew
    step: Step
    done: dict[str, str]
    memos: dict[str, str] = field(default_factory=dict)  # Stored with the next commit.
    calls: list[Call] = field(default_factory=list)
    errors: list[ModelError] = field(default_factory=list)
    notices: list[m.Payload] = field(default_factory=list)
    held: list[Act | Think] = field(default_factory=list)
    acts: list[Act] = field(default_factory=list)
    tag: str = ""  # Sets apart the steps of each Persona's turn in a fight.
    rules_error: EngineError | None = None
    _replies: int = 0
    _repertoires: dict[Id, Repertoire] = field(default_factory=dict)

    def interpreter(self, view: View) -> Interpreter:
        prompts, repertoire = self.crew.prompts.within(view.limits), partial(self.repertoire, view.scene.actor.id)
        return Interpreter(self.crew.models, prompts, view.scene, view.verbs, self.calls, repertoire)

    def reply_step(self, subject: Id) -> str:
        self._replies += 1
        return f"reply:{subject}:{self.tag}{self._replies}"

    def hold(self, command: Act | Think) -> None:
        """A Persona's words wait only while more have already arrived, so that they share one transaction."""
        self.held.append(command)
        self.memos[f"reply:{command.actor}:"] = "begun"

    async def flush(self) -> None:
        if self.held:
            held, self.held = self.held, []
            await self.commit(self.reply_step(held[0].actor), held)

    async def commit(self, name: str, commands: Sequence[Command]) -> Committed:
        committed = await self.crew.worlds.commit(self.step, name, commands, self.memos)
        if committed.needs is None:
            self.memos = {}
        return committed

    async def act(self, name: str, command: Act | Throw | Exchange | Proceed) -> bool:
        """Commit one command, with the dice and the rules if it needs them. Whether it happened."""
        try:
            happened = await self.crew.referee.commit(self.step, name, command, self.memos)
        except EngineError as error:
            self.refuse_for(error)
            return False
        self.memos = {}
        self.acts += [command] if happened and isinstance(command, Act) else []
        if not (isinstance(command, Act) and command.verb in ("say", "emote", "look")):
            self._repertoires.clear()
        return happened

    async def repertoire(self, subject: Id) -> Repertoire:
        """Empty if the engine is down, so that whatever needs no rules goes on."""
        if subject not in self._repertoires:
            try:
                stage = await self.crew.worlds.stage(self.step.world, subject)
                self._repertoires[subject] = (
                    await self.crew.referee.resolver.repertoire(stage) if stage else Repertoire()
                )
            except EngineError as error:
                self._repertoires[subject], self.rules_error = Repertoire(), error
        return self._repertoires[subject]

    def complaints(self) -> list[m.Error]:
        """The player is told of the model's first failure only."""
        return [m.Error(code=error.code, text=error.text) for error in self.errors[:1]]

    def refuse_for(self, error: EngineError) -> None:
        self.notices.append(m.Refused(text=f"{error} Nothing has changed."))
