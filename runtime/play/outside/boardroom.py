"""The World's part in a director's turn. Where it has got to is in the turn's steps, so a retry goes on from there."""

from dataclasses import replace

from tablestage.config.errors import UserError
from tablestage.proto import messages as m
from tablestage.runtime.kernel.commands import Account, Act, Refusal, Refused
from tablestage.runtime.kernel.decide import decide
from tablestage.runtime.kernel.names import definite, name_key
from tablestage.runtime.kernel.perception import scene_of
from tablestage.runtime.kernel.things import Id, Subject
from tablestage.runtime.play.outside.directives import MOST_STEPS, Plan, commands_for, deed_of, way_on
from tablestage.runtime.play.outside.intelligence import Intelligence
from tablestage.runtime.play.outside.intents import STALE, Intent
from tablestage.runtime.play.personas.briefer import briefing_for
from tablestage.runtime.play.table.slices import verbs_to_read
from tablestage.runtime.play.table.tables import Tables
from tablestage.runtime.play.table.tickets import Closing, Dispatch, Mandate, OpenTurn, Step
from tablestage.runtime.play.table.turns import WHY, Turns

_DIRECTED, _PLAN, _DEED, _ACCOUNT = "directed", "plan", "errand:deed", "account"


class Boardroom(Tables):
    async def institution(self, world: str, name: str) -> tuple[Id, str]:
        """For the operator, who may know them all."""
        state = self._turns(world).table.state
        led = [state.get(id, Subject) for id in dict.fromkeys(id for ids in state.employers.values() for id in ids)]
        for each in led:
            if name_key(name) in map(name_key, (each.name, *each.aliases)):
                return each.id, each.name
        names = ", ".join(each.name for each in led) or "none"
        raise UserError(f"The world {world!r} has no institution with members called {name!r}. It has: {names}.")

    async def errand(self, step: Step, trouble: str) -> tuple[str, Act] | Closing | None:
        """The member's next act and its step's name, or how the turn ends. None if their Persona is to go on.

        `trouble` is why the last act could not be put to the kernel.
        """
        turns = self._turns(step.world)
        turn, state = turns.current(step), turns.table.state
        plan = Plan.model_validate_json(turn.steps[_PLAN])
        if _ACCOUNT not in turn.steps:
            walked = sum(name.startswith("errand:go") for name in turn.steps)
            try:
                if reason := trouble or turn.steps.get(WHY):
                    raise Refused(reason)
                if _DEED not in turn.steps and (go := way_on(state, plan)):
                    if walked >= MOST_STEPS:
                        raise Refused("It is too far to go at once.")
                    return f"errand:go{walked}", go
                if plan.deed and _DEED not in turn.steps:
                    return _DEED, deed_of(state, plan.member, plan.deed)
                if plan.in_words:
                    return None
            except Refused as refused:
                reason = str(refused.refusal)
            turns.commit(step, _ACCOUNT, [Account(commitment=plan.commitment, reason=reason or "")], {})
        duty, name = state.commitments[plan.commitment], definite(state.things[plan.member])
        if duty.outcome == "failed":
            return Closing("refused", [m.Refused(text=f"{name} could not, and found this: “{duty.reason}”")])
        return Closing("completed", [m.Notice(text=f"{name} has done it.")])


def issue(turns: Turns, step: Step, intent: Intent) -> Mandate | None:
    """Makes a directive's commitments. None if that ends the turn."""
    assert intent.directive is not None
    turn, state = turns.current(step), turns.table.state
    known = Intelligence(state, state.get(turn.input.subject, Subject))
    if _DIRECTED not in turn.steps:
        try:
            commands, plan = commands_for(known, intent.directive)
            members = (state.get(each.commitment.who, Subject) for each in commands)
            if lost := [each.name for each in members if each.status != "able" and each.name in intent.able]:
                text = f"{lost[0]} is no longer as you were told."
                turns.close(step.turn, Closing("refused", [m.Error(code=STALE, text=text)]))
                return None
            for refusal in (decide(state, each) for each in commands):  # All of its members are bound, or none.
                if isinstance(refusal, Refusal):
                    raise Refused(str(refusal))
        except Refused as refused:
            turns.close(step.turn, Closing("refused", [m.Refused(text=str(refused.refusal))]))
            return None
        memos = {_PLAN: plan.model_copy(update={"commitment": state.next_id()}).model_dump_json()} if plan else {}
        turns.commit(step, _DIRECTED, commands, memos)
    if _PLAN not in turn.steps:
        turns.close(step.turn, Closing("completed", [m.Notice(text="The directive stands.")]))
        return None
    turns.wait_for(turn, "A member is on an errand")
    return Mandate(step, dict(turn.steps))


def briefed(turns: Turns, turn: OpenTurn) -> list[Dispatch]:
    """The member who has been asked for something in words."""
    table, plan = turns.table, Plan.model_validate_json(turn.steps[_PLAN])
    member = table.state.get(plan.member, Subject)
    if member.status != "able" or member.place is None or table.state.fight_of(member.id):
        return []
    scene, asked = scene_of(table.state, member.id), table.state.commitments[plan.commitment].text
    briefing = replace(briefing_for(table.state, table.recall, scene), in_mind=(asked,))
    return [Dispatch(briefing, scene, verbs_to_read(table.state, member.id), None, table.seed + int(member.id[1:]))]
