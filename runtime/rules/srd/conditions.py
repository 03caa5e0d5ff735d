"""What holds for a creature now: its effects, and the conditions that those bring with them."""

from tablestage.runtime.rules.srd.sheet import Sheet

KNOCKED_OUT = "a knockout blow"
# What a turn's `once` may hold.
REACTED, DASHED, STOOD_UP = "reaction", "Dash", "standing up"

_BRINGS = {
    "unconscious": ("incapacitated", "prone"),
    "paralyzed": ("incapacitated",),
    "petrified": ("incapacitated",),
    "stunned": ("incapacitated",),
    "drowsy": ("incapacitated",),
    "entranced": ("charmed", "incapacitated"),
    "laughing": ("incapacitated", "prone"),
    "lethargic": ("incapacitated",),
}
HELPLESS = frozenset({"paralyzed", "petrified", "stunned", "unconscious"})
# Each takes away a creature's turn. The first that holds is the one named in a refusal.
_IDLE = ("unconscious", "petrified", "paralyzed", "stunned", "incapacitated", "commanded", "retching")
_ROOTED = frozenset(
    {"grappled", "restrained", "paralyzed", "petrified", "unconscious", "entranced", "lethargic", "commanded"}
)


def brought_by(effect: str) -> set[str]:
    return {effect, *_BRINGS.get(effect, ())}


def states(sheet: Sheet) -> set[str]:
    names = [each.name for each in sheet.effects]
    if sheet.dead or not sheet.hit_points.current:
        names.append("unconscious")
    return {state for name in names for state in brought_by(name)}


def idle(sheet: Sheet) -> str:
    """The state that keeps it from acting, if any."""
    now = states(sheet)
    return "dead" if sheet.dead else next((state for state in _IDLE if state in now), "")


def idles(effect: str) -> bool:
    return not brought_by(effect).isdisjoint(_IDLE)


def rooted(sheet: Sheet) -> bool:
    return not _ROOTED.isdisjoint(states(sheet))


def can_react(sheet: Sheet) -> bool:
    return not (REACTED in sheet.turn.once or idle(sheet) or sheet.has("slowed"))


def speed(sheet: Sheet) -> int:
    feet = 0 if rooted(sheet) else max(0, sheet.speed - 5 * sheet.exhaustion)
    return feet * (2 if sheet.has("hasted") else 1) // (2 if sheet.has("slowed") else 1)


def movement(sheet: Sheet) -> int:
    """Feet for the whole turn. Standing up takes half its speed."""
    feet, once = speed(sheet), sheet.turn.once
    return feet * (1 + once.count(DASHED)) - feet // 2 * (STOOD_UP in once)


def knocked_out(sheet: Sheet) -> bool:
    return any(each.cause == KNOCKED_OUT for each in sheet.effects)


def down(sheet: Sheet) -> bool:
    return not sheet.dead and (not sheet.hit_points.current or knocked_out(sheet))


def dying(sheet: Sheet) -> bool:
    return down(sheet) and sheet.death_saves is not None


def dodging(sheet: Sheet) -> bool:
    return sheet.has("dodging") and not idle(sheet) and not rooted(sheet)
