"""A small pack that moves by itself."""

import shutil
from pathlib import Path

from tablestage.runtime.content.packs import load_pack
from tablestage.runtime.kernel import commands as c
from tablestage.runtime.kernel.agenda import due
from tablestage.runtime.kernel.vocabulary import Advance
from tests.kernel import refused

HAMLET = Path(__file__).parent / "hamlet"
DAY = 24 * 60
TITHE, GATE, REST = "Fetch the tithe from the barn.", "Open the gate.", "Stay indoors."


def edited(folder, *edits):
    """The pack with each (file, old, new) made. Without `old`, it is a new file."""
    copy = shutil.copytree(HAMLET, folder / "hamlet", dirs_exist_ok=True)
    for file, old, new in edits:
        assert not old or old in (copy / file).read_text()
        (copy / file).write_text((copy / file).read_text().replace(old, new) if old else new)
    return load_pack(str(copy))


def let_pass(bench, minutes, choice=()):
    """On the kernel alone. Returns the events."""
    start = len(bench.events)
    assert not refused(bench.run(c.Decree(by="operator", effects=[Advance(advance=minutes)])))
    while due(bench.state, None):
        assert not refused(bench.run(c.Live(choice=choice)))
    return bench.events[start:]


def knowers(state, words):
    fact = next(fact.id for fact in state.facts.values() if words in fact.text and fact.id in state.news)
    return {state.things[who].name for who, known in state.knowledge.items() if fact in known}


def place_of(state, name):
    return state.things[state.things[state.named("subject", name)].place].name
