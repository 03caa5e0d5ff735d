"""Closes a turn that has been played, and settles what is to be written after it."""

from dataclasses import replace

from tablestage.config.settings import Play
from tablestage.proto import messages as m
from tablestage.runtime.kernel.things import Subject
from tablestage.runtime.play.reading.actions import VERB
from tablestage.runtime.play.table.tickets import Closing, Step
from tablestage.runtime.play.table.turns import Turns

_NARRATED = frozenset(("go", "attack", "attempt", "wait", "use", "open"))
_STILL_YOURS = m.Notice(text="It is still your turn. Say “done” to end it.")


def close_turn(turns: Turns, play: Play, step: Step, closing: Closing, *, after_rounds: bool = False) -> bool:
    """Whether anything is to follow: narration, the deed's wording, or off-screen work."""
    turn, state = turns.current(step), turns.table.state
    fight = state.fight_of(turn.input.subject)
    if fight and fight.current == turn.input.subject and not after_rounds and {"attack", VERB} & {*turn.verbs}:
        closing = replace(closing, payloads=[*closing.payloads, _STILL_YOURS])
    goes_on = state.phase == "active" and state.get(turn.input.subject, Subject).status != "retired"
    wanted = play.narration and goes_on and closing.status == "completed" and turn.input.is_typed
    turn.narrates = wanted and not (fight or after_rounds) and not _NARRATED.isdisjoint(turn.verbs)
    traits = turn.deed and turn.deed.character.personality
    turn.deed = turn.deed if wanted and traits and (traits.voice or traits.mannerisms) else None
    narrating = turn.narrates or turn.deed is not None or turns.offstage.is_stirring
    turns.close(step.turn, closing, narrating)
    return narrating
