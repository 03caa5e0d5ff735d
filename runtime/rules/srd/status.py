"""How a creature fares, for the host and for its own player."""

from collections.abc import Iterator, Sequence

from tablestage.proto import system_engine_pb2 as pb
from tablestage.runtime.rules.srd import conditions, tables
from tablestage.runtime.rules.srd.classes import EXPERIENCE, TOP_LEVEL
from tablestage.runtime.rules.srd.gear import armor_class
from tablestage.runtime.rules.srd.sheet import Sheet
from tablestage.runtime.rules.srd.terms import CONDITIONS

_VISIBLE = (*CONDITIONS, "raging", "dodging", "drowsy", "entranced", "laughing", "retching", "burning", "outlined")


def status_of(sheet: Sheet, items: Sequence[pb.Item] = ()) -> pb.Status:
    standing = pb.Status.DEAD if sheet.dead else pb.Status.DOWN if conditions.down(sheet) else pb.Status.ABLE
    return pb.Status(
        standing=standing,
        dying=conditions.dying(sheet),
        cannot_act=standing == pb.Status.ABLE and bool(conditions.idle(sheet)),
        cannot_move=conditions.rooted(sheet),
        speed=conditions.movement(sheet),
        extra_feet=conditions.speed(sheet) * _may_dash(sheet),
        threat=_threat(sheet, items) if conditions.can_react(sheet) and not sheet.has("blinded") else 0,
        look=_look(sheet),
        figures=_figures(sheet, items),
    )


def _may_dash(sheet: Sheet) -> bool:
    turn = sheet.turn
    return not turn.action or turn.extra_actions > 0 or ("Cunning Action" in sheet.features and not turn.bonus_action)


def _threat(sheet: Sheet, items: Sequence[pb.Item]) -> int:
    if blows := [each.reach or 5 for each in sheet.attacks if not each.ranged]:
        return min(blows)
    melee = [weapon for item in items if (weapon := tables.weapon(item)) and not weapon.ranged]
    return 10 if melee and all("reach" in each.properties for each in melee) else 5


def _look(sheet: Sheet) -> str:
    if sheet.dead:
        return "dead"
    if conditions.down(sheet):
        return "dying" if conditions.dying(sheet) else "unconscious"
    signs = ["bloodied"] if sheet.hit_points.current * 2 <= sheet.hit_points.maximum else []
    signs += [name for name in _VISIBLE if sheet.has(name)]
    return ", ".join(signs + ["exhausted"] * bool(sheet.exhaustion))


def _figures(sheet: Sheet, items: Sequence[pb.Item]) -> Iterator[pb.Figure]:
    points = sheet.hit_points
    yield pb.Figure(label="Hit points", value=points.current, most=points.maximum)
    if saves := sheet.death_saves:
        yield pb.Figure(label="Death saves failed", value=saves.failures, most=3)
        yield pb.Figure(label="Death saves passed", value=saves.successes, most=3)
    if points.temporary:
        yield pb.Figure(label="Temporary hit points", value=points.temporary)
    yield pb.Figure(label="Armor class", value=armor_class(sheet, items))
    for slots in sheet.spellcasting.slots if sheet.spellcasting else ():
        yield pb.Figure(label=f"Level {slots.level} slots", value=slots.left, most=slots.most)
    for pool in sheet.uses:
        yield pb.Figure(label=pool.name, value=pool.left, most=pool.most)
    if 0 < sheet.level < TOP_LEVEL and sheet.experience <= EXPERIENCE[sheet.level]:
        yield pb.Figure(label="Experience", value=sheet.experience, most=EXPERIENCE[sheet.level])
    elif sheet.level:
        yield pb.Figure(label="Experience", value=sheet.experience)
