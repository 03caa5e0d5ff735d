"""The table's rules of conduct, where the kernel enforces them."""

from tablestage.runtime.kernel import events as e
from tablestage.runtime.kernel.commands import Refused, Withhold
from tablestage.runtime.kernel.frame import Frame
from tablestage.runtime.kernel.things import Id, Subject

NO_PVP = "At this table, player characters don't harm or rob each other. Words are free."


def spare(frame: Frame, victim: Id) -> None:
    """Refuses a hostile effect that one player's act or ruling would have on another. A pack's trigger is neither."""
    state, actor = frame.state, frame.roles.get("actor")
    between_players = actor in state.players and victim in state.players and victim != actor
    gated = state.campaign.governance.pvp_policy == "pve_only" and (frame.act or frame.ruling)
    if between_players and gated and state.get(victim, Subject).status != "retired":
        raise Refused(NO_PVP)


def withhold(frame: Frame, command: Withhold) -> None:
    state = frame.state
    made = {id for id in command.things if state.things[id].invented}  # A pack's own text is under its warnings.
    memories: dict[Id, tuple[int, ...]] = {}
    for who in state.minds if made or (command.percepts and not command.witnesses) else command.witnesses:
        offsets = tuple(
            each.offset
            for each in state.minds[who].recent
            if (sight.of.id in made if (sight := each.percept.sight) else each.percept in command.percepts)
        )
        memories |= {who: offsets} if offsets else {}
    for id in command.commitments:
        if not state.commitments[id].discharged:
            frame.emit(e.Discharged(commitment=id))
    frame.emit(
        e.Withheld(memories=memories, facts=command.facts, reasons=command.reasons, descriptions=tuple(sorted(made)))
    )
