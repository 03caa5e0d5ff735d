"""A fight's frame: initiative, the start and end of each turn, and the end of it all."""

from collections.abc import Sequence

from tablestage.runtime.rules.srd import conditions, d20, effects, harm, levelling, spells
from tablestage.runtime.rules.srd.dice import Dice, throw
from tablestage.runtime.rules.srd.scene import Creature, Scene
from tablestage.runtime.rules.srd.sheet import Effect, Turn

_FIGHT_ONLY = ("prone", "grappled", "raging")


def roll_initiative(scene: Scene, roller: Creature) -> None:
    sheet, now = roller.sheet, conditions.states(roller.sheet)
    added = [("Dexterity", sheet.abilities.modifier("dexterity"))]
    added.append(("Alert", sheet.proficiency_bonus * ("Alert" in sheet.features)))
    odds = d20.Odds(["invisible"] * ("invisible" in now), d20.hindrances(scene, roller))
    odds.worse += ["incapacitated"] * ("incapacitated" in now)
    modifiers = added if sheet.initiative is None else [("initiative", sheet.initiative)]
    roll = d20.d20_roll(scene, roller, "Initiative", modifiers, None, odds, check=True)
    # A tie goes to the higher Dexterity, and then to a player.
    scene.ranks[roller.id] = roll.total + sheet.abilities.dexterity / 100 + roller.player / 1000


def end_turn(scene: Scene, creature: Creature) -> None:
    for effect in list(creature.sheet.effects):
        if effect not in creature.sheet.effects:
            continue
        if effect.name == "corroding":
            # The table has the first dose of Acid Arrow, and the second is two dice smaller.
            harm.hurt(
                scene, creature, [(throw(scene, creature, "acid damage", Dice(max(1, effect.amount - 2), 4)), "acid")]
            )
        elif effect.name == "beset by spirits":
            wounds: harm.Wounds = [(throw(scene, creature, "radiant damage", Dice(effect.amount, 8)), "radiant")]
            saved = d20.save(scene, creature, "wisdom", effect.dc or 10, ["magic"])
            harm.hurt(scene, creature, harm.halved(wounds) if saved else wounds)
        elif effect.save and effect.dc:
            _save_again(scene, creature, effect)
    effects.tick(scene, creature, "end")


def _save_again(scene: Scene, creature: Creature, effect: Effect) -> None:
    assert effect.save and effect.dc
    against = conditions.brought_by(effect.name) | ({"magic"} if spells.spell(effect.cause) else set())
    if d20.save(scene, creature, effect.save, effect.dc, against):
        effects.end(scene, creature, [effect])
        if effect.concentration and (caster := scene.find(effect.source)):
            effects.release_if_idle(scene, caster)
    elif effect.name == "drowsy":
        effects.end(scene, creature, [effect], told=False)
        effects.add(scene, creature, effect.model_copy(update={"name": "unconscious", "save": None}))


def start_turn(scene: Scene) -> None:
    actor, sheet = scene.actor, scene.actor.sheet
    sheet.turn = Turn()
    effects.tick(scene, actor, "start")
    if conditions.dying(sheet):
        harm.death_save(scene, actor)
    for flames in effects.named(actor, "burning"):
        harm.hurt(scene, actor, [(throw(scene, actor, "fire damage", Dice(flames.amount, 6)), "fire")])
        if not sheet.dead and d20.save(scene, actor, "constitution", flames.dc or 10, ["magic"]):
            effects.end(scene, actor, [flames])
    for thorns in [each for each in sheet.effects if each.cause == "Ensnaring Strike"]:
        harm.hurt(scene, actor, [(throw(scene, actor, "piercing damage", Dice(thorns.amount, 6)), "piercing")])
    if sheet.dead or conditions.down(sheet):
        return
    for courage in effects.named(actor, "heroic"):
        harm.hearten(scene, actor, courage.amount)
    for action in sheet.save_actions:
        if not action.ready:
            roll = scene.cup.roll(
                actor.id, f"{action.name} recharge", scene.cup.dice(1, 6), needed=action.recharge or 1
            )
            action.ready = roll.success
    if state := conditions.idle(sheet):
        scene.tell("turn", actor, f"is {state}, and can't act")
    elif sheet.has("prone") and not conditions.rooted(sheet):
        effects.end(scene, actor, effects.named(actor, "prone"), told=False)
        sheet.turn.once.append(conditions.STOOD_UP)
        scene.tell("condition", actor, "stands up")


def end_fight(scene: Scene, defeated: Sequence[Creature]) -> None:
    scene.fighting = False
    for each in scene.everyone:
        each.sheet.turn = Turn()
        for action in each.sheet.save_actions:
            action.ready = True
        if (held := each.sheet.concentration) and held.turns <= effects.ROUNDS_A_MINUTE:
            effects.stop_concentrating(scene, each, told=False)
    effects.end_everywhere(scene, _ends_with_the_fight, told=False)
    foes = {each.id: each for each in defeated}
    worth, players = sum(each.sheet.worth for each in foes.values()), scene.players()
    for id in foes:
        if (foe := scene.find(id)) and not foe.sheet.dead:
            foe.sheet.worth = 0  # Knocking the same foe out again teaches nothing.
    for player in players:
        award(scene, player, worth // len(players))


def _ends_with_the_fight(effect: Effect) -> bool:
    return effect.name in _FIGHT_ONLY or (effect.turns is not None and effect.turns <= effects.ROUNDS_A_MINUTE)


def award(scene: Scene, creature: Creature, points: int) -> None:
    sheet = creature.sheet
    if points:
        sheet.experience = min(10**9, sheet.experience + points)
        scene.tell("experience", creature, f"gains {points:,} experience point{'s' * (points != 1)}")
    while levelling.earned(sheet):
        levelling.advance(sheet)
        scene.tell("level", creature, f"reaches level {sheet.level}")
