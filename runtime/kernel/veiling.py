"""Keeps from each player the names of those in their fight whom they have yet to see."""

from collections.abc import Sequence

import regex

from tablestage.runtime.kernel.events import Perceived
from tablestage.runtime.kernel.names import definite
from tablestage.runtime.kernel.percepts import Mention, Percept
from tablestage.runtime.kernel.sightlines import strangers_to
from tablestage.runtime.kernel.state import State
from tablestage.runtime.kernel.things import Id

UNSEEN = "someone unseen"


def perceived(state: State, witnesses: Sequence[Id], percept: Percept, seen_as: Percept | None) -> list[Perceived]:
    """One event for each way in which the witnesses are told it."""
    if not state.fights:
        return [Perceived(witnesses=tuple(witnesses), percept=percept, seen_as=seen_as)] if witnesses else []
    tellings: list[tuple[Percept, Percept | None]] = []
    told: dict[int, list[Id]] = {}
    for witness in witnesses:
        strangers = strangers_to(state, witness)
        if not (percept.roll and percept.roll.roller in strangers):
            telling = _veiled(state, percept, strangers), seen_as and _veiled(state, seen_as, strangers)
            tellings += [] if telling in tellings else [telling]
            told.setdefault(tellings.index(telling), []).append(witness)
    return [Perceived(witnesses=tuple(ids), percept=tellings[n][0], seen_as=tellings[n][1]) for n, ids in told.items()]


def _veiled(state: State, percept: Percept, strangers: frozenset[Id]) -> Percept:
    if not strangers:
        return percept
    roles = {
        role: Mention(id=each.id, phrase=UNSEEN) if each.id in strangers else each
        for role, each in percept.roles.items()
    }
    text = percept.text
    if percept.kind in ("rules", "turn"):  # These are whole sentences. Any other text is someone's own words.
        names = [definite(state.things[id]) for id in strangers]
        text = regex.sub(r"(?i)(?<!\w)\L<names>(?!\w)", UNSEEN, text, names=names)
        text = regex.sub(rf"(?<=^|[.!] ){UNSEEN}", UNSEEN.capitalize(), text)
    return percept.model_copy(update={"roles": roles, "text": text})
