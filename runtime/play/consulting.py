"""The slash commands that need the dice or the rules, and no model: /roll, /proll, /rules and /sheet."""

from tablestage.config.errors import UserError
from tablestage.proto import messages as m
from tablestage.runtime.kernel import vocabulary as v
from tablestage.runtime.kernel.commands import Consult, Throw
from tablestage.runtime.kernel.things import Id
from tablestage.runtime.play.ruling import tool_call
from tablestage.runtime.play.table.orders import Order
from tablestage.runtime.play.turn import Turn
from tablestage.runtime.rules.notation import parse
from tablestage.runtime.rules.tools import ToolRefused

CONSULTING = ("roll", "proll", "rules", "sheet")


async def consult(turn: Turn, who: Id, order: Order) -> bool:
    """Whether it was carried out."""
    try:
        if order.name == "rules":
            return await _look_up(turn, who, order.text[:200])
        if order.name == "sheet":
            turn.notices.append(m.Notice(text=await _sheet(turn, who)))
            return True
        parse(order.text)
        return await turn.act("roll", Throw(actor=who, notation=order.text, private=order.name == "proll"))
    except UserError as error:
        turn.notices.append(m.Refused(text=str(error)))
        return False


async def _look_up(turn: Turn, who: Id, question: str) -> bool:
    if not question:
        raise UserError("Say what to look up: /rules TOPIC.")
    if (tool := await turn.crew.tools.lookup()) is None:
        raise UserError("These rules have nothing to look things up in.")
    try:
        effects = await turn.crew.tools.call(tool, question, {}, await turn.crew.worlds.allowance(turn.step))
    except ToolRefused as refused:
        effects = (v.Report(report=str(refused), tool=tool.tool.name),)
    asked = Consult(by="play", source=tool_call(tool, question, {}), actor=who, effects=effects)
    return (await turn.commit("rules", [asked])).ok


async def _sheet(turn: Turn, who: Id) -> str:
    portrait = await turn.crew.referee.resolver.portrait((await turn.crew.worlds.allowance(turn.step)).stage)
    figures = (f"{f.label} {f.value}{'' if f.most is None else f' of {f.most}'}" for f in portrait.figures)
    actions = (
        f"- {': '.join(filter(None, (each.name, each.detail)))}{f' ({each.unavailable})' if each.unavailable else ''}"
        for each in portrait.actions
    )
    return "\n".join([", ".join(filter(None, (*figures, portrait.look))), *actions])
