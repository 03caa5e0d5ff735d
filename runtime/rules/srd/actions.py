"""What anyone can do besides attack: dodge, help, give first aid, escape, and drink a potion."""

from collections.abc import Iterator
from functools import partial

from tablestage.proto import system_engine_pb2 as pb
from tablestage.runtime.rules.srd import conditions, d20, economy, effects, harm, tables
from tablestage.runtime.rules.srd.dice import Dice, throw
from tablestage.runtime.rules.srd.options import Option, friends, is_hurt, nobody, other, patients
from tablestage.runtime.rules.srd.scene import Creature, Refusal, Scene, capital
from tablestage.runtime.rules.srd.sheet import Effect
from tablestage.runtime.rules.srd.terms import SKILLS, Skill

_FIRST_AID_DC = 10
_USUAL_ESCAPE_DC = 10
_WAYS_OUT: tuple[Skill, Skill] = ("athletics", "acrobatics")


def common_options(scene: Scene) -> Iterator[Option]:
    reason, friend = economy.lacking(scene, "action"), pb.Action.FRIEND
    yield from _potions(scene)
    if _holds(scene.actor):
        words: tuple[str, ...] = ("escape", "break free", "struggle free", "pull free", "wriggle free")
        yield other("Escape", words, "Athletics or Acrobatics, against the hold", reason, _escape)
    # Outside a fight, "help" and "dodge" are ordinary words.
    if scene.fighting:
        yield other(
            "Dodge", ("dodge", "dodge action", "defend myself"), "attacks on you have disadvantage", reason, _dodge
        )
    words = ("help action", *(("help", "assist") if scene.fighting else ()))
    alone = "There is nobody here to help." * (len(scene.everyone) == 1)
    yield other(
        "Help", words, "advantage on an ally's next attack or check", reason or alone, _help, friend, others_only=True
    )
    words = ("stabilize", "stabilise", "first aid")
    needless = nobody(scene, _needs_first_aid, "dying")
    yield other(
        "Stabilize", words, f"Medicine, DC {_FIRST_AID_DC}", reason or needless, _first_aid, friend, others_only=True
    )
    if any(_spellbound(each) for each in scene.everyone):
        yield other(
            "Rouse",
            ("rouse", "shake awake", "wake"),
            "ends a magical sleep or trance",
            reason,
            _rouse,
            friend,
            others_only=True,
        )


def _potions(scene: Scene) -> Iterator[Option]:
    # Plain "potion" must not pick a healing one out of several kinds.
    alone = sum("potion" in item.name.lower() for item in scene.actor.items) == 1
    for item in scene.actor.items:
        if potion := tables.potion(item):
            listing = pb.Action(
                id=f"item:{item.id}",
                kind=pb.Action.OTHER,
                name=capital(item.name),
                words=dict.fromkeys((item.name.lower(), "potion of healing", "healing potion", *["potion"] * alone)),
                aim=pb.Action.FRIEND,
                most_targets=1,
                item=item.id,
                unavailable=economy.lacking(scene, "bonus") or nobody(scene, is_hurt, "hurt"),
                detail=f"{potion.heals} hit points, bonus action",
            )
            yield Option(listing, partial(_drink, item, Dice.of(potion.heals)))


def _drink(item: pb.Item, dice: Dice, scene: Scene, targets: list[Creature], _words: str) -> None:
    (patient,), actor = patients(scene, targets, 1, "A potion"), scene.actor
    economy.pay(scene, "bonus")
    scene.use_up(item)
    deed = f"drinks the {item.name}" if patient is actor else f"gives {patient.name} the {item.name} to drink"
    scene.tell("action", actor, deed)
    harm.heal(scene, patient, throw(scene, actor, "Healing", dice))


def _holds(creature: Creature) -> list[Effect]:
    return effects.named(creature, "grappled") or effects.named(creature, "restrained")


def _escape(scene: Scene, _targets: list[Creature], _words: str) -> None:
    actor, hold = scene.actor, _holds(scene.actor)[0]
    economy.pay(scene, "action")
    ways = _WAYS_OUT if hold.name == "grappled" else _WAYS_OUT[:1]
    skill = max(ways, key=lambda way: sum(value for _, value in d20.check_modifiers(actor.sheet, SKILLS[way], way)))
    scene.success = d20.check(scene, actor, SKILLS[skill], skill, hold.dc or _USUAL_ESCAPE_DC)
    scene.tell("action", actor, "breaks free" if scene.success else "struggles, and is held fast")
    if scene.success:
        effects.end(scene, actor, [hold], told=False)


def _dodge(scene: Scene, _targets: list[Creature], _words: str) -> None:
    economy.pay(scene, "action")
    scene.tell("action", scene.actor, "gets ready to dodge")
    effects.add(scene, scene.actor, effects.until_next_turn(scene, "dodging", "start", scene.actor))


def _help(scene: Scene, targets: list[Creature], _words: str) -> None:
    (ally,) = friends(scene, targets, 1, "Help")
    if ally is scene.actor:
        raise Refusal("Say whom you help.")
    if conditions.down(ally.sheet):
        _first_aid(scene, targets, "")
        return
    economy.pay(scene, "action")
    scene.tell("action", scene.actor, f"helps {ally.name}")
    effects.add(scene, ally, effects.until_next_turn(scene, "helped", "start", scene.actor))


def _needs_first_aid(creature: Creature) -> bool:
    return conditions.dying(creature.sheet) or conditions.knocked_out(creature.sheet)


def _first_aid(scene: Scene, targets: list[Creature], _words: str) -> None:
    (patient,) = friends(scene, targets, 1, "First aid")
    if not _needs_first_aid(patient):
        raise Refusal("First aid is for someone who is dying or knocked out.")
    economy.pay(scene, "action")
    scene.success = d20.check(scene, scene.actor, "wisdom", "medicine", _FIRST_AID_DC)
    scene.tell("action", scene.actor, f"tends to {patient.name}" + ", to no avail" * (not scene.success))
    if scene.success and conditions.dying(patient.sheet):
        harm.stabilise(scene, patient)
    elif scene.success:
        effects.end(scene, patient, [each for each in patient.sheet.effects if each.cause == conditions.KNOCKED_OUT])


def _spellbound(creature: Creature) -> list[Effect]:
    return [each for each in effects.named(creature, "drowsy", "unconscious", "entranced") if each.fragile]


def _rouse(scene: Scene, targets: list[Creature], _words: str) -> None:
    (sleeper,) = friends(scene, targets, 1, "Rousing")
    if not _spellbound(sleeper):
        raise Refusal("Only someone in a magical sleep or trance can be roused.")
    economy.pay(scene, "action")
    scene.tell("action", scene.actor, f"shakes {sleeper.name}")
    effects.end(scene, sleeper, _spellbound(sleeper))
