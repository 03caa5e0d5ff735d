"""One command of a turn: decided, explained to its player, carried out, and written down for the operator."""

from typing import Any

from tablestage.proto import messages as m
from tablestage.runtime.kernel.commands import Act, Command, Consult, Direct, Exchange, Refusal, Stake, Think, Throw
from tablestage.runtime.kernel.decide import decide
from tablestage.runtime.kernel.events import Perceived
from tablestage.runtime.kernel.names import definite, indefinite, reworded
from tablestage.runtime.kernel.state import State
from tablestage.runtime.kernel.things import Subject
from tablestage.runtime.play.projector import listed
from tablestage.runtime.play.reading.actions import VERB
from tablestage.runtime.play.table.deeds import record_deed
from tablestage.runtime.play.table.table import Batch
from tablestage.runtime.play.table.tickets import OpenTurn

_SPEAKS = {"aloud": "say", "whispered": "whisper", "asked": "ask", "told": "tell", "described": "speak"}


def commit_one(batch: Batch, turn: OpenTurn, command: Command) -> Refusal | None:
    """A refusal that only needs a roll leaves no trace."""
    state, player = batch.table.state, turn.input.subject
    events = decide(state, command)
    if isinstance(events, Refusal) and events.needs:
        return events
    if isinstance(events, Refusal) and isinstance(command, Exchange):
        return events  # The act that it was for will say what is lacking.
    actor = command.actor if isinstance(command, Act | Stake | Think | Throw | Consult) else None
    own = command if isinstance(command, Act) and actor == player else None
    if own:
        batch.send(player, m.Read(input_id=turn.input.id, text=_read_as(state, own)))
    _audit(batch, turn, command, f"refused: {events}" if isinstance(events, Refusal) else "committed")
    if isinstance(events, Refusal):
        if actor == player:
            batch.send(player, m.Refused(text=str(events)))
        return events
    shown = batch.carry_out(events, actor or "")
    turn.shown += (event.percept for event in events if isinstance(event, Perceived) and player in event.witnesses)
    if own:
        turn.verbs.append(own.verb)
        turn.deed = turn.deed or (None if own.stride else record_deed(batch, own, shown))
    return None


def _read_as(state: State, act: Act) -> str:
    if act.verb == "attempt":
        return f"try to {reworded(act.text, 'you')}"
    if act.action and act.verb == VERB:
        targets = listed(definite(state.things[id]) for id in act.targets) if act.targets else ""
        return f"{act.action.name}{f' on {targets}' if targets else ''}"
    if act.verb == "wait" and state.fight_of(act.actor):
        return "end your turn"
    named = {
        name: definite(state.things[id])
        if (count := act.counts.get(name, 1)) == 1
        else indefinite(state.things[id], count)
        for name, id in act.roles.items()
        if id in state.things  # An answer may name what has since been taken back.
    }
    if act.verb == "trade" and named.keys() == {"payment", "goods", "partner"}:
        return f"trade {named['payment']} for {named['goods']} with {named['partner']}"
    words = [_SPEAKS[act.manner] if act.verb == "say" else "gesture" if act.verb == "emote" else act.verb]
    for name, role in state.verbs[act.verb].roles.items():
        if name in named:
            is_direct = words[0] in ("ask", "tell") or words == ["attack"]
            is_direct |= len(words) == 1 and role.among == ("carried",)  # "Confront her with it" shows it.
            words += [*(() if is_direct else role.after[:1]), named[name]]
    return " ".join([*words, "for", *_hours_and_minutes(act.minutes)] if act.minutes else words)


def _hours_and_minutes(minutes: int) -> list[str]:
    return [f"{n} {unit}{'s' * (n != 1)}" for n, unit in zip(divmod(minutes, 60), ("hour", "minute"), strict=True) if n]


def _audit(batch: Batch, turn: OpenTurn, command: Command, result: str) -> None:
    state = batch.table.state
    if isinstance(command, Stake):
        stakes = command.stakes.model_dump(mode="json", exclude_defaults=True)
        reason = f"no verb covers a deed in {turn.input.text!r}"
        batch.audit("play agent", "tool" if command.source else "rule", stakes, command.source or reason, result)
    elif isinstance(command, Consult):
        effects = command.model_dump(mode="json", include={"effects"}, exclude_defaults=True)
        batch.audit("play agent", "tool", effects, command.source, result)
    elif isinstance(command, Direct):
        bound = {"member": state.things[command.commitment.who].name, "text": command.commitment.text}
        batch.audit(state.things[turn.input.subject].name, "direct", bound, "its director asked", result)
    elif isinstance(command, Throw):
        batch.audit(
            state.things[command.actor].name, "roll", {"notation": command.notation}, "the player asked", result
        )
    elif isinstance(command, Act):
        actor = state.get(command.actor, Subject)
        arguments: dict[str, Any] = {
            role: state.things[id].name for role, id in command.roles.items() if id in state.things
        }
        arguments |= command.model_dump(include={"counts", "minutes", "text", "manner", "tone"}, exclude_defaults=True)
        if command.action:
            arguments |= {"action": command.action.name, "targets": [state.things[id].name for id in command.targets]}
        line = f"read from the line {turn.input.text!r}"
        reason = (
            line
            if actor.id == turn.input.subject
            else "at its institution's request"
            if turn.input.directs
            else "by rule"
            if actor.controller == "rule"
            else "read from the Persona's reply"
        )
        batch.audit(actor.name, command.verb, arguments, reason, result)
