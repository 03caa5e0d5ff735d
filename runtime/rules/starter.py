"""A whole game system in one file, for you to copy: two six-sided dice plus `skill`, against a number.

Run it with `python starter.py [ADDRESS]`, and try it with `tablestage engine check`. docs/engines.md is the guide.
Nothing is kept between calls: each method reads its request, and answers with what should change.
"""

import json
import os
import sys
from contextlib import suppress
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, JsonValue, TypeAdapter, ValidationError

from tablestage.proto import system_engine_pb2 as pb
from tablestage.runtime.rules.receipts import Cup
from tablestage.runtime.rules.serving import EngineServer, Unreadable

MOST = 1_000_000  # So that every sum fits the contract's 32-bit numbers.
NEEDED = {pb.CheckRequest.EASY: 6, pb.CheckRequest.MEDIUM: 8, pb.CheckRequest.HARD: 10}
RULES = {
    "check": "A check is 2d6 + skill: 6 is easy, 8 is medium and 10 is hard.",
    "attack": "An attack is 2d6 + skill against the target's defence. A hit does 1d2 plus the weapon's damage.",
    "dying": "At 0 health a player is dying, and rolls 2d6 each turn: 9 or more gets up, and 4 or less dies.",
    "tend": "Tending wounds heals 1d6, and gets someone up.",
    "spark": "The gifted can cast spark: 2d6 + skill against the target's defence, for 1d6 harm.",
    "camp": "Making camp takes eight hours, and restores all your health.",
}


class Strict(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid")


class Sheet(Strict):
    health: int = Field(title="Health", ge=0, le=MOST)
    most_health: int = Field(title="Most health", ge=0, le=MOST)
    skill: int = Field(title="Skill", ge=-MOST, le=MOST)
    defence: int = Field(title="Defence", ge=-MOST, le=MOST)
    gifted: bool = Field(False, title="Gifted")
    dead: bool = Field(False, title="Dead", json_schema_extra={"x-hidden": True})


class Effect(Strict):
    harm: int = Field(0, ge=0, le=MOST)
    heal: int = Field(0, ge=0, le=MOST)


class Carried(Strict):
    name: str = Field(min_length=1, max_length=80)
    count: int = Field(ge=1, le=10**9)
    stats_json: str = ""
    value: int = Field(0, ge=0, le=10**9)
    plural: str = Field("", max_length=80)


class Saved(Strict):
    schema_version: Literal[1]
    name: str
    description: str = ""
    backstory: str = ""
    creature: bool = False
    sheet: Sheet
    items: list[Carried] = []


ORDINARY = Sheet(health=6, most_health=6, skill=0, defence=6)
CALLINGS = {
    "warden": (ORDINARY.model_copy(update={"skill": 1, "defence": 8}), "Hard to hit, and carries a spear."),
    "adept": (ORDINARY.model_copy(update={"skill": 1, "gifted": True}), "Can cast spark."),
}
OBJECT = TypeAdapter(dict[str, JsonValue])
HEALTH_ROLLED = TypeAdapter[int](Annotated[int, Field(ge=6, le=11)])


class StarterEngine:
    def Describe(self, _request: pb.DescribeRequest) -> pb.Description:
        return pb.Description(
            name="2d6",
            title="Two dice",
            schema_version=1,
            ready_made=[recruit("warden", 8, "Brannoch"), recruit("adept", 8, "Isaude")],
            tools=[pb.Tool(name="rules", description="look up a rule", cues=["rule", "rules"], lookup=True)],
            reserved=["cast spark"],
        )

    def ListActions(self, stage: pb.Stage) -> pb.Actions:
        sheet, A = sheet_of(stage.actor), pb.Action
        odds = f"2d6{sheet.skill:+} against defence"
        actions = [A(id="attack", kind=A.ATTACK, name="attack", aim=A.FOE, detail=odds)]
        if sheet.gifted:
            actions.append(A(id="spark", kind=A.CAST, name="spark", words=["spark"], aim=A.FOE, detail=odds))
        actions += [
            A(id="tend", kind=A.OTHER, name="tend wounds", words=["tend wounds", "tend"], aim=A.FRIEND, detail="1d6"),
            A(id="camp", kind=A.OTHER, name="make camp", words=["make camp"], aim=A.NOBODY, detail="8 hours"),
        ]
        for action in actions:
            action.most_targets = 0 if action.aim == A.NOBODY else 1
            action.unavailable = hindrance(stage, action.id)
        return pb.Actions(actions=actions)

    def ResolveCheck(self, request: pb.CheckRequest) -> pb.Outcome:
        stage, cup = request.stage, Cup(request.stage.draws)
        if why := hindrance(stage, "check"):
            return pb.Outcome(refusal=why)
        roll = skill_roll(cup, stage.actor, "Check", NEEDED.get(request.difficulty, 8))
        return pb.Outcome(rolls=cup.rolls, success=roll.success, spent=stage.round > 0)

    def Attack(self, request: pb.ActionRequest) -> pb.Outcome:
        if why := hindrance(request.stage, "attack"):
            return pb.Outcome(refusal=why)
        if request.action not in ("", "attack"):
            return pb.Outcome(refusal="You have no such attack.")
        weapon = next((item for item in request.stage.actor.items if request.item and item.id == request.item), None)
        if request.item and not weapon:
            return pb.Outcome(refusal="You aren't carrying that.")
        return strike(request, "Attack", 2, [(weapon.name, damage_of(weapon))] if weapon else [])

    def Cast(self, request: pb.ActionRequest) -> pb.Outcome:
        if not sheet_of(request.stage.actor).gifted or request.action != "spark":
            return pb.Outcome(refusal="You can't cast that.")
        if why := hindrance(request.stage, "spark"):
            return pb.Outcome(refusal=why)
        outcome = strike(request, "Spark", 6, [])
        if not outcome.refusal:
            verb = "strikes" if outcome.success else "misses"
            text = f"casts a spark, which {verb} {on_stage(request.stage, request.targets[0]).name}"
            outcome.events.insert(0, event("spell", request.stage.actor, text))
        return outcome

    def TakeAction(self, request: pb.ActionRequest) -> pb.Outcome:
        stage, actor, cup = request.stage, request.stage.actor, Cup(request.stage.draws)
        if why := hindrance(stage, request.action):
            return pb.Outcome(refusal=why)
        if request.action == "camp":
            outcome = pb.Outcome(minutes=480, events=[event("rest", actor, "makes camp, and rests")])
            return heal(outcome, actor, MOST)
        if request.action != "tend":
            return pb.Outcome(refusal="You can't do that.")
        patient = on_stage(stage, request.targets[0]) if request.targets else actor
        if (sheet := sheet_of(patient)).dead:
            return pb.Outcome(refusal=sentence(patient, "is past help"))
        if sheet.health >= sheet.most_health:
            return pb.Outcome(refusal=sentence(patient, "isn't hurt"))
        roll = cup.roll(actor.id, "Tending wounds", cup.dice(1, 6))
        whose = "their own" if patient.id == actor.id else f"{patient.name}'s"
        tends = event("tending", actor, f"tends {whose} wounds")
        return heal(pb.Outcome(rolls=cup.rolls, events=[tends], spent=stage.round > 0), patient, roll.total)

    def ApplyEffect(self, request: pb.EffectRequest) -> pb.Outcome:
        actor = request.stage.actor
        sheet_of(actor)
        if request.HasField("make_change"):
            return pb.Outcome(refusal="Nobody makes change here.")
        try:
            effect = Effect.model_validate_json(request.effect_json)
        except ValidationError:
            effect = None
        if effect is None or (effect.harm and effect.heal):  # As from a pack for another game. Play goes on.
            return pb.Outcome(refusal='An effect is {"harm": N} or {"heal": N}.')
        return harm(pb.Outcome(), actor, effect.harm) if effect.harm else heal(pb.Outcome(), actor, effect.heal)

    def RollInitiative(self, request: pb.InitiativeRequest) -> pb.Outcome:
        cup = Cup(request.stage.draws)
        ranks = {id: skill_roll(cup, on_stage(request.stage, id), "Initiative").total for id in request.rollers}
        return pb.Outcome(rolls=cup.rolls, ranks=ranks)

    def StartTurn(self, request: pb.TurnRequest) -> pb.Outcome:
        actor, cup = request.stage.actor, Cup(request.stage.draws)
        if (sheet := sheet_of(actor)).dead or sheet.health:
            return pb.Outcome(spent=sheet.dead)
        roll = cup.roll(actor.id, "Clinging to life", cup.dice(2, 6), needed=9, note="4 or less dies")
        outcome = pb.Outcome(rolls=cup.rolls, spent=not roll.success)
        if roll.success:
            sheet.health = 1
            return changed(outcome, actor, sheet, event("up", actor, "gets up"))
        if roll.total <= 4:
            sheet.dead = True
            return changed(outcome, actor, sheet, event("death", actor, "dies"))
        return outcome

    def EndFight(self, _request: pb.FightEndRequest) -> pb.Outcome:
        return pb.Outcome()  # Where a system would award experience, and end what lasts for one fight.

    def GetSchema(self, _request: pb.SchemaRequest) -> pb.Schema:
        schema = {"$schema": "https://json-schema.org/draft/2020-12/schema", **Sheet.model_json_schema()}
        return pb.Schema(schema_json=json.dumps(schema), schema_version=1)

    def GetStatus(self, stage: pb.Stage) -> pb.Status:
        return status_of(sheet_of(stage.actor))

    def Validate(self, character: pb.Character) -> pb.Findings:
        try:
            return pb.Findings(warnings=warnings_of(Sheet.model_validate_json(character.sheet_json)))
        except ValidationError as invalid:
            return pb.Findings(errors=findings_of(invalid))

    def ToJson(self, character: pb.Character) -> pb.Document:
        told = {name: getattr(character, name) for name in ("name", "description", "backstory", "creature")}
        items = [{name: getattr(item, name) for name in Carried.model_fields} for item in character.items]
        saved = {"schema_version": 1, **told, "sheet": sheet_of(character).model_dump(), "items": items}
        return pb.Document(text=json.dumps(saved, indent=2, ensure_ascii=False))

    def FromJson(self, document: pb.Document) -> pb.Characters:
        try:
            saved = Saved.model_validate_json(document.text.removeprefix("\ufeff"))
        except ValidationError as invalid:
            return pb.Characters(errors=findings_of(invalid))
        for index, item in enumerate(saved.items):
            if object_in(item.stats_json) is None:
                return pb.Characters(errors=[pb.Finding(field=f"items.{index}.stats_json", text="Not a JSON object")])
        character = character_of(saved.sheet)
        character.MergeFrom(pb.Character(**saved.model_dump(exclude={"schema_version", "sheet"})))
        return pb.Characters(characters=[character], format="2d6")

    def MakeCreature(self, request: pb.CreatureRequest) -> pb.Character:
        sheet, overrides, warnings = ORDINARY.model_copy(), object_in(request.overrides_json), []
        if request.reference or overrides is None:
            warnings.append(pb.Finding(text="These rules know only health, most_health, skill, defence and gifted."))
        for key, value in (overrides or {}).items():
            try:
                sheet = Sheet.model_validate(sheet.model_dump() | {key: value})
            except ValidationError as invalid:
                warnings += findings_of(invalid)
        if "most_health" not in (overrides or {}):
            sheet.most_health = sheet.health
        sheet.dead |= not sheet.health and not request.player
        character = character_of(sheet)
        character.MergeFrom(pb.Character(creature=not request.player, warnings=warnings))
        return character

    def CreateCharacter(self, request: pb.CreationRequest) -> pb.CreationStep:
        if not request.state_json:
            cup = Cup(request.draws)
            health = cup.roll("", "Health", cup.dice(1, 6), [("everyone", 5)]).total
            return pb.CreationStep(
                state_json=json.dumps(health),
                question=f"You have {health} health. What is your calling?",
                options=[pb.Option(id=id, label=id.title(), detail=detail) for id, (_, detail) in CALLINGS.items()],
                rolls=cup.rolls,
            )
        if request.answer not in CALLINGS:
            return pb.CreationStep(refusal=f"Choose {' or '.join(CALLINGS)}.")
        try:
            return pb.CreationStep(character=recruit(request.answer, HEALTH_ROLLED.validate_json(request.state_json)))
        except ValidationError as invalid:
            raise unreadable("That is not this engine's state", invalid) from None

    def CallTool(self, request: pb.ToolRequest) -> pb.ToolResult:
        if request.tool != "rules":
            return pb.ToolResult(refusal="There is no such tool.")
        found = [text for topic, text in RULES.items() if topic in request.words.lower()]
        return pb.ToolResult(text=" ".join(found or RULES.values()))


def hindrance(stage: pb.Stage, action: str) -> str:
    """Why the actor can't do that now. Listing and acting share it, so they can't disagree."""
    if (sheet := sheet_of(stage.actor)).dead or not sheet.health:
        return "You are in no state to act."
    if stage.round and stage.spent:
        return "You have already acted this turn."
    return "You can't make camp in a fight." if stage.round and action == "camp" else ""


def strike(request: pb.ActionRequest, label: str, sides: int, bonuses: list[tuple[str, int]]) -> pb.Outcome:
    stage, cup = request.stage, Cup(request.stage.draws)
    if len(request.targets) != 1:
        return pb.Outcome(refusal="Choose one target.")
    target = on_stage(stage, request.targets[0])
    if (sheet := sheet_of(target)).dead:
        return pb.Outcome(refusal=sentence(target, "is already dead"))
    hit = skill_roll(cup, stage.actor, label, sheet.defence).success
    damage = cup.roll(stage.actor.id, "Damage", cup.dice(1, sides), bonuses).total if hit else 0
    return harm(pb.Outcome(rolls=cup.rolls, success=hit, spent=stage.round > 0), target, damage)


def skill_roll(cup: Cup, who: pb.Actor, label: str, needed: int | None = None) -> pb.Roll:
    return cup.roll(who.id, label, cup.dice(2, 6), [("skill", sheet_of(who).skill)], needed)


def damage_of(weapon: pb.Item) -> int:
    damage = (object_in(weapon.stats_json) or {}).get("damage")
    return damage if type(damage) is int and abs(damage) <= MOST else 0


def harm(outcome: pb.Outcome, who: pb.Actor, amount: int) -> pb.Outcome:
    if (sheet := sheet_of(who)).dead or amount <= 0:
        return outcome
    sheet.health = max(0, sheet.health - amount)
    sheet.dead = not sheet.health and not who.player
    return changed(outcome, who, sheet, event("harm", who, f"takes {amount} harm"))


def heal(outcome: pb.Outcome, who: pb.Actor, amount: int) -> pb.Outcome:
    sheet = sheet_of(who)
    if sheet.dead or (gain := min(amount, sheet.most_health - sheet.health)) <= 0:
        return outcome
    sheet.health += gain
    return changed(outcome, who, sheet, event("healing", who, f"regains {gain} health"))


def changed(outcome: pb.Outcome, who: pb.Actor, sheet: Sheet, *events: pb.Event) -> pb.Outcome:
    outcome.changes.add(id=who.id, sheet_json=sheet.model_dump_json(), status=status_of(sheet))
    outcome.events.extend(events)
    return outcome


def event(kind: str, who: pb.Actor, does: str) -> pb.Event:
    return pb.Event(kind=kind, subject=who.id, text=sentence(who, does))


def sentence(who: pb.Actor, does: str) -> str:
    return f"{who.name[:1].upper()}{who.name[1:]} {does}."


def on_stage(stage: pb.Stage, id: str) -> pb.Actor:
    for actor in (stage.actor, *stage.others):
        if actor.id == id:
            return actor
    raise Unreadable(f"{id!r} is not on the stage.")


def status_of(sheet: Sheet) -> pb.Status:
    standing = pb.Status.DEAD if sheet.dead else pb.Status.ABLE if sheet.health else pb.Status.DOWN
    return pb.Status(
        standing=standing,
        dying=standing == pb.Status.DOWN,
        look="hurt" if standing == pb.Status.ABLE and sheet.health < sheet.most_health else "",
        figures=[
            pb.Figure(label="Health", value=sheet.health, most=sheet.most_health),
            pb.Figure(label="Defence", value=sheet.defence),
        ],
    )


def recruit(calling: str, health: int, name: str = "") -> pb.Character:
    character = character_of(CALLINGS[calling][0].model_copy(update={"health": health, "most_health": health}))
    character.name, character.description = name, f"A travelling {calling}."
    if calling == "warden":
        character.items.add(name="spear", count=1, stats_json='{"damage": 1}', value=2)
    return character


def character_of(sheet: Sheet) -> pb.Character:
    summary = f"Skill {sheet.skill:+}, health {sheet.most_health}{', gifted' if sheet.gifted else ''}"
    return pb.Character(
        sheet_json=sheet.model_dump_json(), summary=summary, status=status_of(sheet), warnings=warnings_of(sheet)
    )


def warnings_of(sheet: Sheet) -> list[pb.Finding]:
    usual = {"skill": 3, "defence": 10, "health": sheet.most_health, "most_health": 12}
    over = [key for key, most in usual.items() if getattr(sheet, key) > most]
    return [pb.Finding(field=key, text=f"Over {usual[key]}, which is the most that these rules give") for key in over]


def sheet_of(holder: pb.Actor | pb.Character) -> Sheet:
    try:
        return Sheet.model_validate_json(holder.sheet_json)
    except ValidationError as invalid:
        raise unreadable(f"{holder.name or 'That'} has no 2d6 sheet", invalid) from None


def object_in(text: str) -> dict[str, JsonValue] | None:
    with suppress(ValidationError):
        return OBJECT.validate_json(text or "{}")
    return None


def findings_of(invalid: ValidationError) -> list[pb.Finding]:
    return [pb.Finding(field=".".join(map(str, each["loc"])), text=each["msg"]) for each in invalid.errors()[:20]]


def unreadable(what: str, invalid: ValidationError) -> Unreadable:
    first = findings_of(invalid)[0]
    return Unreadable(f"{what} ({first.field or 'the text'}: {first.text}).")


if __name__ == "__main__":
    address = sys.argv[1] if len(sys.argv) > 1 else "127.0.0.1:50051"
    server = EngineServer(StarterEngine(), address, os.environ.get("TABLESTAGE_ENGINE_KEY"))
    print(f"grpc://{address.rpartition(':')[0]}:{server.port}", flush=True)
    with suppress(KeyboardInterrupt):
        server.wait()
