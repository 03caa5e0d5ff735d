"""What a leader is asked once a day, and what they answer."""

from collections.abc import Sequence
from dataclasses import dataclass

from tablestage.inference.requests import Call
from tablestage.runtime.kernel.life import Sitting
from tablestage.runtime.kernel.names import definite
from tablestage.runtime.kernel.state import State
from tablestage.runtime.kernel.things import Subject
from tablestage.runtime.play.personas.briefer import identity_of
from tablestage.runtime.play.personas.briefing import Briefing
from tablestage.runtime.play.prompting import Limits


@dataclass(frozen=True)
class Question:
    key: str
    briefing: Briefing  # The model is shown this, and the options' words.
    options: dict[str, str]  # From a priority's words to its name.


@dataclass(frozen=True)
class Answer:
    key: str
    choice: tuple[str, ...] = ()
    failure: str = ""
    calls: Sequence[Call] = ()


def question_for(state: State, sitting: Sitting) -> Question:
    """It reads nothing that play moves on, so it is the same however late it is asked."""
    leader, council = state.get(sitting.leader, Subject), state.councils[sitting.council]
    options = {each.text: each.name for each in council.priorities if each.name in sitting.options}
    institution, title = definite(state.things[council.institution]), state.offices[council.leader].title
    briefing = Briefing(
        name=leader.name,
        brief=state.campaign.brief,
        limits=Limits.of(state.campaign.governance),
        identity=f"{identity_of(leader)} You are the {title}.",
        exchanges=(),
        scene=f"You must decide what {institution} is to do tomorrow.",
        news=(
            *(f"You have heard: {state.facts[id].text}" for id in sitting.news if id not in state.withheld),
            "You can order one of these:",
            *(f"- {text}" for text in options),
        ),
        in_mind=(),
    )
    return Question(sitting.key, briefing, options)
