"""Commits a command, fetching the dice and the rules' answer if the kernel asks for them."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

from tablestage.runtime.kernel.boards import Stride
from tablestage.runtime.kernel.commands import Act, Exchange, Proceed, Throw
from tablestage.runtime.kernel.fates import Fate, Resolution
from tablestage.runtime.play.reading.actions import move_of
from tablestage.runtime.play.table.tickets import Step
from tablestage.runtime.rules.dice import DiceAuthority
from tablestage.runtime.rules.notation import parse
from tablestage.runtime.rules.resolver import Resolver

if TYPE_CHECKING:  # The play agent's process has no need of the World's code.
    from tablestage.runtime.play.table.worlds import Worlds

# A roll's number can be taken by a turn in another place between asking and committing.
_MOST_DRAWS = 20


@dataclass(frozen=True)
class Referee:
    worlds: "Worlds"
    dice: DiceAuthority
    resolver: Resolver

    async def commit(
        self, step: Step, name: str, command: Act | Throw | Exchange | Proceed, memos: Mapping[str, str]
    ) -> bool:
        """Whether it happened. After an `EngineError`, nothing has but the steps that led up to it.

        On a grid, a deed that is out of reach has its actor come nearer first, and a dash is followed by its move.
        """
        happened = await self._commit(step, name, command, memos)
        if happened and isinstance(command, Act) and command.stride and command.action and command.action.moves:
            await self._commit(step, f"{name}:move", move_of(command.actor, command.stride, "move"), {})
        return happened

    async def _commit(
        self, step: Step, name: str, command: Act | Throw | Exchange | Proceed, memos: Mapping[str, str]
    ) -> bool:
        may_approach = True
        for _ in range(_MOST_DRAWS):
            committed = await self.worlds.commit(step, name, [command], memos)
            if (needs := committed.needs) is None:
                return committed.ok
            draws = await self.dice.draw(step.world, needs.number)
            resolution = None
            if needs.kind == "notation":
                resolution = Resolution(rolls=(parse(needs.words).roll(draws),))
            elif needs.kind != "bands":
                resolution = await self.resolver.resolve(needs, draws)
            if may_approach and resolution and resolution.approach and needs.stage and needs.stage.movement:
                stride = Stride(aim="toward", implied=True, **dict(resolution.approach))
                await self._commit(
                    step, f"{name}:approach", move_of(needs.stage.actor.subject, stride, "close in"), memos
                )
                may_approach = False
            command = command.model_copy(update={"fate": Fate.answering(needs, draws, resolution)})
        raise RuntimeError("The kernel accepts nothing that the rules answer.")
