"""One attempt at one turn, as the play agent holds it. It is dropped when the turn closes."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from tablestage.config.settings import Settings
from tablestage.inference.lanes import Models
from tablestage.inference.requests import Call, ModelError
from tablestage.proto import messages as m
from tablestage.runtime.kernel.affordances import Affordance
from tablestage.runtime.kernel.commands import Act, Command, Fate, Think
from tablestage.runtime.kernel.things import Id
from tablestage.runtime.play.personas.persona import Thinker
from tablestage.runtime.play.prompting import Prompts
from tablestage.runtime.play.reading.interpreter import Interpreter
from tablestage.runtime.play.table.tickets import Committed, Step, View
from tablestage.runtime.play.table.worlds import Worlds
from tablestage.runtime.rules.dice import DiceAuthority
from tablestage.runtime.rules.resolver import Resolver

# A roll's number can be taken by a turn in another place between asking and committing.
_MOST_DRAWS = 20


@dataclass(frozen=True)
class Crew:
    """Whom the play agent works with. Under Ray, the World, the dice and the Personas are other processes."""

    settings: Settings
    worlds: Worlds
    dice: DiceAuthority
    resolver: Resolver
    personas: Thinker
    models: Models
    prompts: Prompts


@dataclass
class Turn:
    crew: Crew
    step: Step
    verbs: Sequence[Affordance]
    done: dict[str, str]
    memos: dict[str, str] = field(default_factory=dict)  # Stored with the next commit.
    calls: list[Call] = field(default_factory=list)
    errors: list[ModelError] = field(default_factory=list)
    notices: list[m.Payload] = field(default_factory=list)
    held: list[Act | Think] = field(default_factory=list)
    _replies: int = 0

    def interpreter(self, view: View) -> Interpreter:
        return Interpreter(self.crew.models, self.crew.prompts.within(view.limits), view.scene, view.verbs, self.calls)

    def reply_step(self, subject: Id) -> str:
        self._replies += 1
        return f"reply:{subject}:{self._replies}"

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

    async def act(self, name: str, act: Act) -> bool:
        """Commit one act, with the dice and the rules if it needs them. Whether it happened."""
        for _ in range(_MOST_DRAWS):
            committed = await self.commit(name, [act])
            if (needs := committed.needs) is None:
                return committed.ok
            draws = await self.crew.dice.draw(self.step.world, needs.number)
            resolution = None if needs.kind == "bands" else await self.crew.resolver.resolve(needs, draws)
            act = act.model_copy(update={"fate": Fate(number=needs.number, draws=draws, resolution=resolution)})
        raise RuntimeError("The kernel accepts nothing that the rules answer.")
