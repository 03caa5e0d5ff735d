"""Outside agents at an in-process table."""

import asyncio
from pathlib import Path

from tablestage.gateway.agents.client import Agent
from tablestage.proto import agents as a
from tablestage.proto import messages as m
from tablestage.runtime.play.outside.session import AgentSession, seat
from tests.table import WORLD

GUILD = Path(__file__).parent / "guild"


async def agent_at(table, name=None, *, subject=None, scope="actor", capabilities=None, build=None):
    """Without a name or a subject, it plays the table's first player. It has observed once."""
    if name:
        subject = await seat(table.worlds, table.rules, WORLD, name, m.CreateCharacter(name=name), build)
    session = AgentSession(table.worlds, table.clock, table.rules, WORLD, subject or table.player, scope)
    agent = Agent(session.handle)
    agent.welcome, agent.first = await agent.hello(capabilities), await agent.observe()
    return agent


async def step(agent, verb, **roles):
    """Acts, and then observes."""
    outcome = await agent.do(verb, **roles)
    await agent.observe()
    return outcome


def say(text, listener=None, **more):
    return a.Choice(verb="say", text=text, roles={"listener": listener} if listener else {}, **more)


def names(things):
    return [each.name for each in things]


async def hold_up(agent, standin, what=None):
    """Starts a turn that goes on until the returned event is set."""
    asked, go_on = asyncio.Event(), asyncio.Event()

    async def reply(_):
        asked.set()
        return [go_on, '"Well."']

    standin.will("persona", reply)
    outcome = await agent.act(what or say("A word.", "Ada"), seconds=0)
    await asked.wait()
    return outcome, go_on


async def issued(host, **wanted):
    status, body = await host.operator("POST", f"worlds/{WORLD}/agents", wanted)
    assert status == 200, body
    return body
