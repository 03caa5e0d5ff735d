"""The `Resolver` that asks an engine over gRPC, and believes only what it can check."""

import json
import math
from collections import Counter
from collections.abc import Callable, Sequence

import structlog
from jsonschema import Draft202012Validator, SchemaError
from referencing import Registry
from referencing.exceptions import Unresolvable

from tablestage.proto import system_engine_pb2 as pb
from tablestage.runtime.kernel.boards import FEET
from tablestage.runtime.kernel.equipping import other_rules
from tablestage.runtime.kernel.fates import Approach, GoodsChange, Party, Resolution, RollNeeded, SheetChange, Stage
from tablestage.runtime.kernel.names import fold
from tablestage.runtime.kernel.sheets import Action, Build
from tablestage.runtime.kernel.things import MINUTES_A_DAY, Id, Opaque
from tablestage.runtime.rules import translating as t
from tablestage.runtime.rules.engine import Engine, EngineError, nonsense
from tablestage.runtime.rules.resolver import Figure, Portrait, Repertoire

Bestiary = Callable[[str, str], Build | None]  # From an engine's name and a `stat_block_ref`.

MOST_TOLD = 20_000
_MOST_KEPT = 256

_DIFFICULTIES = {"easy": pb.CheckRequest.EASY, "medium": pb.CheckRequest.MEDIUM, "hard": pb.CheckRequest.HARD}
_KINDS = {pb.Action.ATTACK: "attack", pb.Action.CAST: "cast", pb.Action.OTHER: "other"}
_AIMS = {pb.Action.NOBODY: "nobody", pb.Action.FOE: "foe", pb.Action.FRIEND: "friend"}

log = structlog.get_logger()


class RemoteResolver:
    def __init__(self, engine: Engine, bestiary: Bestiary = lambda _engine, _reference: None) -> None:
        self.engine, self._bestiary = engine, bestiary
        self._known: tuple[pb.Description, Opaque, Draft202012Validator] | None = None
        self._made: dict[tuple[str, str, str, bool], Build] = {}

    async def description(self) -> pb.Description:
        return (await self._rules())[0]

    async def resolve(self, asked: RollNeeded, draws: Sequence[int]) -> Resolution:
        assert asked.stage is not None
        stage, built = await self.staged(asked.stage, draws)
        outcome = await self._outcome(asked, stage)
        if outcome.refusal and asked.kind in ("initiative", "turn", "end"):
            raise nonsense(f"it refuses to go on with the fight ({outcome.refusal[:200]})")
        if outcome.refusal and asked.kind != "effect":
            target, within = Id(outcome.approach.target), max(FEET, outcome.approach.within)
            approach = Approach(target=target, within=within) if target in asked.targets else None
            return Resolution(refusal=outcome.refusal[:1000], approach=approach)
        if outcome.refusal:  # The pack is at fault, and play must go on.
            log.warning("the rules refused a pack's effect", effect=asked.effect, reason=outcome.refusal)
            outcome = pb.Outcome()
        parties = {party.subject: party for party in asked.stage.parties}
        _check(outcome, asked, parties)
        sheets = {id: (build.sheet, build.standing) for id, build in built.items()}
        for change in outcome.changes:
            sheets[Id(change.id)] = await self.valid(t.object_of(change.sheet_json)), t.standing_of(change.status)
        goods = [GoodsChange(holder=id, goods=each) for id, build in built.items() for each in build.goods]
        for moved in outcome.items:
            lost = None if moved.gained else Id(moved.item.id)
            named = parties[Id(moved.holder)].goods[lost] if lost else t.goods_of(moved.item)
            counted = named.model_copy(update={"count": moved.item.count})
            goods.append(GoodsChange(holder=Id(moved.holder), goods=counted, lost=lost))
        return Resolution(
            engine=(await self.description()).name,
            rolls=tuple(t.rolls_of(outcome.rolls, draws)),
            told=tuple(event.text for event in outcome.events if event.text),
            changes=tuple(
                SheetChange(subject=id, version=parties[id].version, sheet=sheet, standing=standing)
                for id, (sheet, standing) in sheets.items()
            ),
            goods=tuple(goods),
            success=outcome.success,
            spent=outcome.spent,
            minutes=outcome.minutes,
            ranks={Id(id): rank for id, rank in sorted(outcome.ranks.items())},
        )

    async def repertoire(self, stage: Stage) -> Repertoire:
        actions = await self._actions((await self.staged(stage))[0])
        return Repertoire(actions, tuple((await self.description()).reserved))

    async def portrait(self, stage: Stage) -> Portrait:
        staged, _ = await self.staged(stage)
        status = await self.engine.call(self.engine.stub.GetStatus, staged)
        figures = tuple(Figure(f.label, f.value, f.most if f.HasField("most") else None) for f in status.figures)
        sheet = t.object_of(staged.actor.sheet_json)
        return Portrait((await self._rules())[1], sheet, status.look, figures, await self._actions(staged))

    async def build(self, party: Party) -> Build:
        name = (await self.description()).name
        imported = None if party.player else self._bestiary(name, party.stat_block_ref)
        if imported and not await self._has_longer_name(name, party.stat_block_ref, imported):
            return imported
        # Until someone is first rolled for, their sheet is made for every line read beside them.
        key = name, party.stat_block_ref, json.dumps(party.sheet), party.player
        if key not in self._made:
            made = await self._make(name, party)
            self._made = dict(list(self._made.items())[-_MOST_KEPT:]) | {key: made}
        # The pack says what people carry. A player gets the rules' kit if it names a stat block, or gives them nothing.
        has_kit = party.player and (party.stat_block_ref or not party.goods)
        return self._made[key] if has_kit else self._made[key].model_copy(update={"goods": ()})

    async def _has_longer_name(self, name: str, reference: str, imported: Build) -> bool:
        """The engine's "Goblin Boss" comes before an imported "Goblin"."""
        own = await self.engine.call(self.engine.stub.MakeCreature, pb.CreatureRequest(reference=reference))
        words = fold(own.name).split()
        is_named = not own.warnings and len(words) > 1 and fold(reference).strip().startswith(" ".join(words))
        return is_named and self._bestiary(name, " ".join(words[:-1])) == imported

    async def _make(self, name: str, party: Party) -> Build:
        request = pb.CreatureRequest(
            reference=party.stat_block_ref, overrides_json=json.dumps(party.sheet), player=party.player
        )
        character = await self.engine.call(self.engine.stub.MakeCreature, request)
        build = t.build_of(name, character)
        await self.valid(build.sheet)
        for warning in character.warnings:
            log.info("a pack's sheet has a warning", who=party.name, warning=warning.text)
        return build

    async def staged(self, stage: Stage, draws: Sequence[int] = ()) -> tuple[pb.Stage, dict[Id, Build]]:
        """The stage as the engine reads it, and the sheets that had to be made for that."""
        if stage.engine not in ("", (await self.description()).name):
            self._known = None  # Another engine may have taken its address since.
            if stage.engine != (name := (await self.description()).name):
                raise EngineError(other_rules(stage.engine, name))
        built = {party.subject: await self.build(party) for party in stage.parties if not party.fitted}
        actor, *others = (_actor(party, built.get(party.subject)) for party in stage.parties)
        fields = stage.model_dump(include={"minute", "round", "opening", "spent", "movement"})
        return pb.Stage(actor=actor, others=others, draws=draws, **fields), built

    async def valid(self, sheet: Opaque) -> Opaque:
        try:
            error = next((await self._rules())[2].iter_errors(sheet), None)
        except Unresolvable:
            raise nonsense("its schema refers to something outside itself") from None
        if error:
            self._known = None
            raise nonsense(f"a sheet breaks the engine's own schema at {error.json_path}")
        return sheet

    async def _rules(self) -> tuple[pb.Description, Opaque, Draft202012Validator]:
        if (known := self._known) is None:
            description = await self.engine.describe()
            schema = t.object_of((await self.engine.call(self.engine.stub.GetSchema, pb.SchemaRequest())).schema_json)
            try:
                Draft202012Validator.check_schema(schema)
            except SchemaError:
                raise nonsense("its schema is not JSON Schema 2020-12") from None
            # With an empty registry, a reference to another document is never fetched.
            known = self._known = description, schema, Draft202012Validator(schema, registry=Registry())
        return known

    async def _actions(self, stage: pb.Stage) -> tuple[Action, ...]:
        listed = await self.engine.call(self.engine.stub.ListActions, stage)
        with t.checked():
            return tuple(
                Action.model_validate(
                    {name: getattr(each, name) for name in ("id", "name", "item", "unavailable", "detail")}
                    | {"extra_feet": each.extra_feet, "withdraws": each.withdraws, "others_only": each.others_only}
                    | {"kind": _KINDS.get(each.kind), "aim": _AIMS.get(each.aim), "words": tuple(each.words)}
                    | {"most_targets": max(1, each.most_targets)}
                )
                for each in listed.actions
            )

    async def _outcome(self, asked: RollNeeded, stage: pb.Stage) -> pb.Outcome:
        call, stub, action = self.engine.call, self.engine.stub, asked.action
        match asked.kind:
            case "skill":
                level = _DIFFICULTIES[asked.difficulty]
                return await call(
                    stub.ResolveCheck,
                    pb.CheckRequest(stage=stage, difficulty=level, deed=asked.words, skill=asked.skill),
                )
            case "status":
                status = await call(stub.GetStatus, stage)
                return pb.Outcome(
                    changes=[pb.Change(id=stage.actor.id, sheet_json=stage.actor.sheet_json, status=status)]
                )
            case "effect":
                return await call(stub.ApplyEffect, pb.EffectRequest(stage=stage, effect_json=json.dumps(asked.effect)))
            case "change" if asked.owing:
                return await call(stub.ApplyEffect, pb.EffectRequest(stage=stage, make_change=t.item_of(asked.owing)))
            case "parting":
                parting = pb.Parting(foes=asked.targets)
                return await call(stub.ApplyEffect, pb.EffectRequest(stage=stage, parting=parting))
            case "initiative":
                return await call(stub.RollInitiative, pb.InitiativeRequest(stage=stage, rollers=asked.targets))
            case "turn":
                return await call(stub.StartTurn, pb.TurnRequest(stage=stage, ended="".join(asked.targets)))
            case "end":
                return await call(stub.EndFight, pb.FightEndRequest(stage=stage, defeated=map(_actor, asked.defeated)))
        method = {"attack": stub.Attack, "cast": stub.Cast, "other": stub.TakeAction}[
            action.kind if action else "attack"
        ]
        item = asked.item or (action.item if action else "")
        request = pb.ActionRequest(
            stage=stage, action=action.id if action else "", targets=asked.targets, item=item, words=asked.words
        )
        return await call(method, request)


def _actor(party: Party, build: Build | None = None) -> pb.Actor:
    return pb.Actor(
        id=party.subject,
        name=party.name,
        sheet_json=json.dumps(build.sheet if build else party.sheet),
        items=[t.item_of(goods, id) for id, goods in party.goods.items()],
        player=party.player,
        side=party.side or "",
        spot=t.spot_of(party.spot),
    )


def _check(outcome: pb.Outcome, asked: RollNeeded, parties: dict[Id, Party]) -> None:
    named = [*(c.id for c in outcome.changes), *(r.roller for r in outcome.rolls), *(i.holder for i in outcome.items)]
    if not parties.keys() >= set(named):
        raise nonsense("it names someone who isn't there")
    lost = Counter[tuple[str, str]]()
    for moved in (each for each in outcome.items if not each.gained):
        held = parties[Id(moved.holder)].goods.get(Id(moved.item.id))
        lost[moved.holder, moved.item.id] += moved.item.count
        if held is None or held.count < lost[moved.holder, moved.item.id]:
            raise nonsense("it takes away something that isn't carried")
    if asked.kind == "initiative" and not all(math.isfinite(outcome.ranks.get(id, math.nan)) for id in asked.targets):
        raise nonsense("it leaves someone out of the order")
    if outcome.minutes > MINUTES_A_DAY or sum(len(event.text) for event in outcome.events) > MOST_TOLD:
        raise nonsense("it takes over a day, or tells too much")
