"""Effects begin and end here. Each runs on two clocks, turns and the world's minutes, and ends with the first."""

from collections.abc import Callable, Iterable
from typing import Literal

from tablestage.runtime.rules.srd import conditions
from tablestage.runtime.rules.srd.scene import Creature, Scene
from tablestage.runtime.rules.srd.sheet import Effect

Edge = Literal["start", "end"]

ROUNDS_A_MINUTE = 10
MOST_EFFECTS = 100
# Bookkeeping, whose coming and going nobody needs to read about.
_QUIET = frozenset({"using both hands", "aiming", "helped", "reckless", "dodging", "shielded", "illuminated", "shaken"})


def minutes_in(rounds: int) -> int:
    return -(-rounds // ROUNDS_A_MINUTE)


def lasting(scene: Scene, name: str, rounds: int, source: Creature | None, cause: str = "") -> Effect:
    by = source.id if source else ""
    until = scene.minute + minutes_in(rounds)
    return Effect(name=name, cause=cause, source=by, until_minute=until, turns=rounds, clock=by)


def until_next_turn(scene: Scene, name: str, edge: Edge, clock: Creature, cause: str = "") -> Effect:
    effect = lasting(scene, name, 1, scene.actor, cause)
    effect.clock, effect.edge = clock.id, edge
    if edge == "end" and clock is scene.actor and scene.fighting:
        effect.turns = 2  # The turn under way ends first.
    return effect


def immune(bearer: Creature, name: str) -> bool:
    shrugged = set[str](bearer.sheet.condition_immunities)
    shrugged |= {"frightened"} if bearer.sheet.has("heroic") else set()
    shrugged |= {"poisoned"} if bearer.sheet.has("petrified") else set()
    return {"entranced": "charmed", "retching": "poisoned"}.get(name, name) in shrugged


def add(scene: Scene, bearer: Creature, effect: Effect) -> bool:
    sheet = bearer.sheet
    if sheet.dead:
        return False
    if immune(bearer, effect.name):
        scene.tell("condition", bearer, f"can't be {effect.name}")
        return False
    same = (effect.name, effect.source, effect.cause)
    sheet.effects = [each for each in sheet.effects if (each.name, each.source, each.cause) != same]
    if len(sheet.effects) >= MOST_EFFECTS:
        return False
    if effect.name not in _QUIET and effect.cause != conditions.KNOCKED_OUT:
        scene.tell("condition", bearer, "falls prone" if effect.name == "prone" else f"is {effect.name}")
    sheet.effects.append(effect)
    if "incapacitated" in conditions.brought_by(effect.name):
        let_go(scene, bearer)
    return True


def named(bearer: Creature, *names: str) -> list[Effect]:
    return [each for each in bearer.sheet.effects if each.name in names]


def charmed_by(bearer: Creature, charmer: Creature) -> bool:
    return any(each.source == charmer.id for each in named(bearer, "charmed"))


def end(scene: Scene, bearer: Creature, ended: Iterable[Effect], told: bool = True) -> None:
    sheet = bearer.sheet
    for effect in list(ended):
        if effect not in sheet.effects:  # Ending one may have ended another.
            continue
        sheet.effects.remove(effect)
        if effect.cause == conditions.KNOCKED_OUT and not sheet.dead:
            scene.tell("condition", bearer, "comes round")
        elif told and effect.name not in _QUIET and not sheet.has(effect.name) and not sheet.dead:
            scene.tell("condition", bearer, f"is no longer {effect.name}")
        _aftermath(scene, bearer, effect)


def _aftermath(scene: Scene, bearer: Creature, effect: Effect) -> None:
    sheet = bearer.sheet
    if effect.name == "fortified":
        sheet.hit_points.maximum = max(1, sheet.hit_points.maximum - effect.amount)
        sheet.hit_points.current = min(sheet.hit_points.current, sheet.hit_points.maximum)
    elif effect.name == "grappled":
        held = (effect.source, effect.cause)
        end(scene, bearer, [each for each in named(bearer, "restrained") if (each.source, each.cause) == held])
    elif effect.name == "hasted" and scene.fighting:
        add(scene, bearer, until_next_turn(scene, "lethargic", "end", bearer))
    elif effect.name in ("unconscious", "laughing") and scene.fighting:
        lie(bearer)


def lie(bearer: Creature) -> None:
    """Whoever comes to is still on the ground."""
    if not (bearer.sheet.dead or bearer.sheet.has("prone") or len(bearer.sheet.effects) >= MOST_EFFECTS):
        bearer.sheet.effects.append(Effect(name="prone"))


def end_everywhere(scene: Scene, over: Callable[[Effect], bool], told: bool = True) -> None:
    for each in scene.everyone:
        end(scene, each, filter(over, each.sheet.effects), told)


def stop_concentrating(scene: Scene, caster: Creature, told: bool = True) -> None:
    if held := caster.sheet.concentration:
        caster.sheet.concentration = None
        if told:
            scene.tell("concentration", caster, f"'s {held.spell} ends")
        end_everywhere(scene, lambda each: each.concentration and each.source == caster.id, told)


def release_if_idle(scene: Scene, caster: Creature) -> None:
    """Nobody need concentrate on a spell that has no hold on anyone."""
    held = (effect for each in scene.everyone for effect in each.sheet.effects if effect.concentration)
    if all(effect.source != caster.id for effect in held):
        caster.sheet.concentration = None


def let_go(scene: Scene, creature: Creature) -> None:
    """What someone who is incapacitated can't keep up."""
    stop_concentrating(scene, creature)
    end(scene, creature, named(creature, "raging", "dodging"))
    end_everywhere(scene, lambda each: each.name == "grappled" and each.source == creature.id)


def tick(scene: Scene, whose: Creature, edge: Edge) -> None:
    for bearer in scene.everyone:
        for effect in list(bearer.sheet.effects):
            clock = scene.find(effect.clock)
            if clock is None or clock.sheet.dead or conditions.down(clock.sheet):  # It may get no more turns.
                clock = bearer
            if effect.turns is not None and effect.edge == edge and clock is whose:
                effect.turns -= 1
                if effect.turns <= 0:
                    end(scene, bearer, [effect])
    if edge == "start" and (held := whose.sheet.concentration):
        held.turns -= 1
        if held.turns <= 0:
            stop_concentrating(scene, whose)


def catch_up(scene: Scene) -> None:
    """Ends what ran out since these sheets were last seen, or lost its source while the two were apart."""
    expire(scene)
    end_everywhere(scene, lambda effect: _lapsed(scene, effect), told=False)


def expire(scene: Scene) -> None:
    for each in scene.everyone:
        if (held := each.sheet.concentration) and _past(scene, held.until_minute, held.turns):
            stop_concentrating(scene, each, told=False)
    end_everywhere(scene, lambda effect: _past(scene, effect.until_minute, effect.turns), told=False)


def _past(scene: Scene, until: int | None, turns: int | None) -> bool:
    # The clock counts whole minutes, so what lasts one or less must outlive a single tick to be of any use.
    return until is not None and scene.minute >= until + (turns is not None and turns <= ROUNDS_A_MINUTE)


def _lapsed(scene: Scene, effect: Effect) -> bool:
    source = scene.find(effect.source)
    if effect.concentration and source:
        return not source.sheet.concentration or source.sheet.concentration.spell != effect.cause
    if effect.name == "grappled" and effect.source:
        return source is None or "incapacitated" in conditions.states(source.sheet)
    return effect.name == "prone" and not scene.fighting
