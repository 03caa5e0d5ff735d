"""The kernel alone, driven by names."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

from tablestage.runtime.kernel import commands as c
from tablestage.runtime.kernel.affordances import Stakes
from tablestage.runtime.kernel.apply import apply
from tablestage.runtime.kernel.decide import decide
from tablestage.runtime.kernel.events import Perceived
from tablestage.runtime.kernel.fates import Fate
from tablestage.runtime.kernel.state import State
from tablestage.runtime.play.projector import prose
from tablestage.runtime.rules.dice import draws
from tablestage.runtime.rules.remote import RemoteResolver
from tablestage.runtime.rules.starter import StarterEngine
from tests.engines import Direct

RULES = RemoteResolver(Direct(StarterEngine()))


class Bench:
    def __init__(self, pack, activate=True):
        self.state, self.events = State(), []
        self.run(c.Found(by="seed", source="campaign.md", campaign=pack.campaign, seed_digest=""))
        for command in pack.commands:
            self.run(command)
        if activate:
            self.run(c.Activate(by="operator"))

    def __getitem__(self, name):
        return next(thing.id for thing in self.state.things.values() if thing.name == name)

    def count(self, holder, resource):
        return self.state.count(self[holder], self[resource])

    def run(self, command):
        result = decide(self.state, command)
        if isinstance(result, c.Refusal) and result.needs:
            result = decide(self.state, command.model_copy(update={"fate": fate_for(result.needs)}))
        if not isinstance(result, c.Refusal):
            for event in result:
                apply(self.state, event)
            self.events += result
        return result

    def act(self, actor, verb, counts=None, text="", manner="aloud", minutes=None, **roles):
        ids = {role: self[name] for role, name in roles.items()}
        fields = {"counts": counts or {}, "text": text, "written": text, "manner": manner, "minutes": minutes}
        return self.run(c.Act(actor=self[actor], verb=verb, roles=ids, **fields))

    def stake(self, verdict, *success, failure=(), actor="Kit"):
        stakes = Stakes(verdict=verdict, success=success, failure=failure)
        return self.run(c.Stake(by="play", actor=self[actor], stakes=stakes))

    def rule(self, verdict, *success):
        staked = self.stake(verdict, *success)
        return staked if refused(staked) else self.act("Kit", "attempt", text="try")

    def read(self, reader, events):
        seen = (event for event in events if isinstance(event, Perceived) and self[reader] in event.witnesses)
        return [prose(event.percept, self[reader]) for event in seen]


def refused(result):
    return isinstance(result, c.Refusal)


def fate_for(needs):
    drawn = draws("seed", needs.number)
    with ThreadPoolExecutor(1) as elsewhere:  # The caller may or may not be inside an event loop.
        asking = None if needs.kind == "bands" else elsewhere.submit(asyncio.run, RULES.resolve(needs, drawn))
    return Fate.answering(needs, drawn, asking and asking.result())
