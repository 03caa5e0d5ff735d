"""The host's part, in small: it keeps sheets and goods, builds each stage, and applies each outcome."""

from tablestage.proto import system_engine_pb2 as pb
from tablestage.runtime.rules.conformance.trial import Failure, Trial

METHODS = {pb.Action.ATTACK: "Attack", pb.Action.CAST: "Cast", pb.Action.OTHER: "TakeAction"}
PLAYERS, FOES = "players", "foes"


class Troupe:
    def __init__(self, trial: Trial) -> None:
        self.trial = trial
        self.actors: dict[str, pb.Actor] = {}
        self.statuses: dict[str, pb.Status] = {}

    def join(self, character: pb.Character, side: str, *, player: bool) -> str:
        id = f"s{len(self.actors) + 1}"
        name = character.name or "the stranger"
        self.actors[id] = pb.Actor(id=id, name=name, sheet_json=character.sheet_json, player=player, side=side)
        self.statuses[id] = character.status
        for item in character.items:
            self._gain(self.actors[id], item)
        return id

    def stage(self, id: str, round: int = 0, *, opening: bool = False, spent: bool = False) -> pb.Stage:
        return pb.Stage(
            actor=self.actors[id],
            others=[each for each in self.actors.values() if each.id != id],
            minute=600,
            round=round,
            opening=opening,
            spent=spent,
            draws=self.trial.draws(),
        )

    def able(self, side: str) -> list[str]:
        on_side = (id for id, each in self.actors.items() if each.side == side)
        return [id for id in on_side if self.statuses[id].standing == pb.Status.ABLE]

    async def actions(self, stage: pb.Stage) -> list[pb.Action]:
        asked = pb.Stage()
        asked.CopyFrom(stage)
        asked.ClearField("draws")
        return list((await self.trial.ask("ListActions", asked)).actions)

    async def take(self, stage: pb.Stage, action: pb.Action, targets: list[str]) -> pb.Outcome:
        if action.kind not in METHODS:
            raise Failure(f"the action {action.id!r} has no kind")
        request = pb.ActionRequest(stage=stage, action=action.id, targets=targets, item=action.item)
        outcome: pb.Outcome = await self.trial.ask(METHODS[action.kind], request)
        return outcome

    def apply(self, outcome: pb.Outcome) -> None:
        """What names nobody here is passed over. The audits report it."""
        for change in outcome.changes:
            if change.id in self.actors:
                self.actors[change.id].sheet_json, self.statuses[change.id] = change.sheet_json, change.status
        for moved in outcome.items:
            if not (holder := self.actors.get(moved.holder)):
                continue
            if moved.gained:
                self._gain(holder, moved.item)
            elif held := next((each for each in holder.items if each.id == moved.item.id), None):
                held.count = max(0, held.count - moved.item.count)
                if not held.count:
                    holder.items.remove(held)

    def _gain(self, holder: pb.Actor, item: pb.Item) -> None:
        holder.items.append(item)
        holder.items[-1].id = f"r{self.trial.random.getrandbits(40)}"
