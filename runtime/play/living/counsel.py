"""The play agent's part in off-screen work: one small call for each leader who has priorities to choose."""

import asyncio
from collections.abc import Sequence

import structlog

from tablestage.config.errors import UserError
from tablestage.inference.requests import Call, ModelError, Request, choices
from tablestage.runtime.play.living.questions import Answer, Question
from tablestage.runtime.play.turn import Crew

log = structlog.get_logger()


async def counsel(
    crew: Crew, world: str, questions: Sequence[Question], *, seconds: float | None = None, whole: bool = False
) -> None:
    """Asks the leaders, and those whose councils that leads to. With `seconds` a line is waiting, so only these."""
    while questions:
        answers = await asyncio.gather(*(_ask(crew, each, seconds) for each in questions))
        questions = await crew.worlds.stir(world, answers, whole)
        if seconds is not None:
            return


async def _ask(crew: Crew, question: Question, seconds: float | None) -> Answer:
    calls: list[Call] = []
    briefing, options = question.briefing, list(question.options)
    try:
        messages = crew.prompts.within(briefing.limits).render("persona", briefing=briefing)
        request = Request("persona", messages, int(question.key[:7], 16), choices(first=options, second=options))
        async with asyncio.timeout(seconds):
            reply = await crew.models.json(request, calls)
        return Answer(question.key, tuple(question.options[reply[each]] for each in ("first", "second")), calls=calls)
    except (ModelError, UserError) as error:
        failure = str(error)
    except TimeoutError:
        failure = f"A line had waited {seconds:g} s for the model, which is all that play.council_seconds allows."
    log.warning("a leader chose no priorities; yesterday's stand", leader=briefing.name, reason=failure)
    return Answer(question.key, failure=failure, calls=calls)
