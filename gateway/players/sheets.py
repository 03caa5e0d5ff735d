"""A player's sheet as a client draws it, with the line that each action's button would send."""

from tablestage.proto import messages as m
from tablestage.runtime.kernel.fates import Stage
from tablestage.runtime.kernel.sheets import Action
from tablestage.runtime.rules.resolver import Portrait


def sheet_for(portrait: Portrait, stage: Stage) -> m.Sheet:
    actions = [
        m.Item(name=each.name, detail=each.unavailable or each.detail, actions=_buttons(each, stage))
        for each in portrait.actions
    ]
    figures = [m.Figure(**vars(each)) for each in portrait.figures]
    return m.Sheet(
        sheet=portrait.sheet, sheet_schema=portrait.schema, look=portrait.look, figures=figures, actions=actions
    )


def _buttons(action: Action, stage: Stage) -> list[m.Action]:
    me, item = stage.actor, next((goods.name for id, goods in stage.actor.goods.items() if id == action.item), "")
    if action.unavailable or not (action.words or action.kind == "attack"):
        return []
    if action.words:
        line = f"{'cast' if action.kind == 'cast' else 'use'} {action.words[0]}"
        aimed = f"{line} on {{}}"
    else:
        line, aimed = "attack", f"attack {{}} with my {item or action.name.lower()}"
    if action.aim == "nobody":
        return [m.Action(label="Do it", line=line)]
    others = [each for each in stage.others if not (each.spot and each.spot.stranger)]
    foes = [each for each in others if each.side != me.side and each.side] if me.side else others
    targets = foes if action.aim == "foe" else [each for each in others if each.player or each.side == me.side]
    takes_self = action.aim == "friend" and not action.others_only
    own = [m.Action(label="Yourself", line=aimed.replace("{}", "myself", 1))] if takes_self else []
    return [*own, *(m.Action(label=each.name, line=aimed.replace("{}", each.name, 1)) for each in targets[:12])]
