"""A roll as players are shown it."""

from tablestage.proto import messages as m
from tablestage.runtime.kernel.frame import capitalised
from tablestage.runtime.kernel.percepts import Percept, Roll
from tablestage.runtime.kernel.things import Id


def result(percept: Percept, reader: Id) -> m.RollResult:
    roll = percept.roll
    assert roll is not None
    return m.RollResult(
        roller=percept.roles["actor"].phrase,
        own=percept.by(reader),
        text=roll_prose(roll, "you" if percept.by(reader) else percept.roles["actor"].phrase),
        dice=[die.value for die in roll.dice if not die.dropped],
        thrown=[m.Die(**dict(die)) for die in roll.dice],
        total=roll.total,
        **roll.model_dump(exclude={"dice", "roller"}),
    )


def pending(percept: Percept, reader: Id, seconds: float) -> m.RollPending:
    """It holds only what was fixed before the roll. How many dice there are could tell of an explosion."""
    roll = percept.roll
    assert roll is not None
    return m.RollPending(
        roller=percept.roles["actor"].phrase,
        own=percept.by(reader),
        shapes=list(dict.fromkeys(die.sides for die in roll.dice)),
        seconds=seconds,
        **roll.model_dump(include={"number", "label", "needed", "stakes"}),
    )


def roll_prose(roll: Roll, roller: str) -> str:
    terms = [(-die.value if die.negative else die.value, "") for die in roll.dice if not die.dropped]
    terms += [(each.value, "" if each.source == "typed" else f" ({each.source})") for each in roll.modifiers]
    terms += [(roll.modifier, "")] if roll.modifier and not roll.modifiers else []
    added = " ".join(f"{'-' if value < 0 else '+'} {abs(value)}{source}" for value, source in terms).removeprefix("+ ")
    dropped = ", ".join(str(die.value) for die in roll.dice if die.dropped)
    text = f"{roller} roll{'' if roller == 'you' else 's'}{' in private' * roll.private}"
    text += f" {roll.label}: " if roll.label else " "
    text += f"{added} = {roll.total}" if len(terms) > 1 else str(roll.total)
    text += f", dropping {dropped}" if dropped else ""
    text += "" if roll.needed is None else f", needing {roll.needed}"
    text += "" if roll.success is None else ": success" if roll.success else ": failure"
    return capitalised(f"{text} ({roll.note})." if roll.note else f"{text}.")
