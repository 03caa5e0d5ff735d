"""The play agent's part in off-screen work: a small call or two for each leader who has priorities to choose."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace

import structlog

from tablestage.config.errors import UserError
from tablestage.inference.requests import Call, ModelError, Request, Urgency, calling_for, choices
from tablestage.runtime.play.living.questions import Answer, Question
from tablestage.runtime.play.turn import Crew

# The second counts when today's work has made the first needless.
_ASKS = ("Which do you order?", "If that is done by then, which do you order instead?")

log = structlog.get_logger()


async def counsel(
    crew: Crew, world: str, questions: Sequence[Question], urgency: Urgency = "background", *, whole: bool = False
) -> None:
    """Asks the leaders, and then those whose councils that leads to."""
    while questions:
        answers = await asyncio.gather(*(_ask(crew, world, each, urgency) for each in questions))
        questions = await crew.worlds.stir(world, answers, whole)


async def _ask(crew: Crew, world: str, question: Question, urgency: Urgency) -> Answer:
    calling_for(world, urgency)
    calls: list[Call] = []
    left, chosen, before = dict(question.options), list[str](), ""
    try:
        for ask in _ASKS[: max(len(left) - 1, 0)]:
            briefing = replace(question.briefing, in_mind=(f"{before}{ask}",))
            messages = crew.prompts.within(briefing.limits).render("persona", briefing=briefing)
            request = Request("persona", messages, int(question.key[:7], 16), choices(order=list(left)))
            order = (await crew.models.json(request, calls))["order"]
            chosen.append(left.pop(order))
            before = f"Your first choice is this: {order} "
    except (ModelError, UserError) as error:
        log.warning("a leader's choice failed", leader=question.briefing.name, reason=str(error))
        if not chosen:
            return Answer(question.key, failure=str(error), calls=calls)
    return Answer(question.key, (*chosen, *left.values()) if len(left) == 1 else tuple(chosen), calls=calls)
