"""What a turn has room for. Outside a fight nothing is counted."""

from collections import Counter
from typing import Literal

from tablestage.runtime.rules.srd import conditions
from tablestage.runtime.rules.srd.scene import Scene, refuse_if
from tablestage.runtime.rules.srd.sheet import Sheet

Cost = Literal["action", "bonus", "attack", "free"]

SURGE = "Action Surge"
_HASTE = "Haste"


def unable(scene: Scene) -> str:
    state = conditions.idle(scene.actor.sheet)
    return f"You are {state}, and can't act." if state else ""


def lacking(scene: Scene, cost: Cost, attack: str = "") -> str:
    """Why the actor can't pay this now, if it can't. An "attack" is one of the Attack action's, by name."""
    sheet = scene.actor.sheet
    if (reason := unable(scene)) or not scene.fighting or cost == "free":
        return reason
    if sheet.has("slowed") and (sheet.turn.bonus_action or _acted(scene)):
        return "You are slowed, and can do only one thing a turn."
    if cost == "bonus":
        return "You have used your bonus action this turn." if sheet.turn.bonus_action else ""
    if _has_action(scene) or (cost == "attack" and (_follows(scene, attack) or _hasty(scene))):
        return ""
    if cost == "attack" and _under_way(scene):
        return f"What is left of your attacks is: {', '.join(_parts_left(sheet))}."
    return "You have used your action this turn."


def pay(scene: Scene, cost: Cost, attack: str = "") -> None:
    refuse_if(lacking(scene, cost, attack))
    turn = scene.actor.sheet.turn
    if not scene.fighting or cost == "free":
        return
    if cost == "bonus":
        turn.bonus_action = True
    elif cost == "attack" and _follows(scene, attack):
        turn.attacks.append(attack)
    elif not _has_action(scene):
        turn.once.append(_HASTE)
    else:
        turn.extra_actions -= _acted(scene)
        turn.action, turn.attacks = True, [attack] if cost == "attack" else []


def spent(scene: Scene) -> bool:
    sheet = scene.actor.sheet
    if not scene.fighting:
        return False
    if conditions.idle(sheet) or (sheet.has("slowed") and (sheet.turn.bonus_action or _acted(scene))):
        return True
    return not (_has_action(scene) or _under_way(scene) or _hasty(scene))


def once(scene: Scene, sheet: Sheet, feature: str) -> bool:
    """Uses a feature that works once a turn, if the sheet has it and hasn't yet."""
    if feature not in sheet.features or feature in sheet.turn.once:
        return False
    if scene.fighting:
        sheet.turn.once.append(feature)
    return True


def _acted(scene: Scene) -> bool:
    return scene.actor.sheet.turn.action or scene.action_gone


def _has_action(scene: Scene) -> bool:
    return not _acted(scene) or scene.actor.sheet.turn.extra_actions > 0


def _hasty(scene: Scene) -> bool:
    sheet = scene.actor.sheet
    return sheet.has("hasted") and _HASTE not in sheet.turn.once and not scene.action_gone


def _parts_left(sheet: Sheet) -> list[str]:
    return list((Counter(sheet.multiattack) - Counter(sheet.turn.attacks)).elements())


def _under_way(scene: Scene) -> bool:
    sheet, made = scene.actor.sheet, scene.actor.sheet.turn.attacks
    if not made or (scene.action_gone and SURGE not in sheet.turn.once):
        return False
    if sheet.multiattack:
        return made[0] in sheet.multiattack and bool(_parts_left(sheet))
    return len(made) < sheet.attacks_per_action


def _follows(scene: Scene, attack: str) -> bool:
    sheet = scene.actor.sheet
    return _under_way(scene) and (not sheet.multiattack or attack in _parts_left(sheet))
