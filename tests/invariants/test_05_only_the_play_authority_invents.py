import pytest

from tablestage.runtime.kernel import commands as c
from tablestage.runtime.kernel import vocabulary as v
from tablestage.runtime.kernel.affordances import Stakes
from tablestage.runtime.kernel.things import Fact, Place
from tests.kernel import Bench, refused


def inventions(bench, **by):
    return [
        c.Introduce(thing=Place(name="palace"), **by),
        c.Establish(fact=Fact(text="Kit is king."), **by),
        c.Decree(effects=[v.Mint(mint=bench["coin"], to=bench["Kit"])], **by),
        c.Decree(effects=[v.Advance(advance=60)], **by),
        c.Stake(actor=bench["Kit"], stakes=Stakes(verdict="certain"), **by),
    ]


@pytest.mark.parametrize("who", ["Kit", "Ada"])
def test_a_subject_cannot_invent(bench, who):
    assert all(refused(bench.run(command)) for command in inventions(bench, by=bench[who]))


def test_the_play_authority_invents_only_by_a_ruling(bench):
    assert [refused(bench.run(command)) for command in inventions(bench, by="play")] == [True] * 4 + [False]


def test_seeding_ends_at_activation(bench):
    assert all(refused(bench.run(command)) for command in inventions(bench, by="seed", source="note.md"))


def test_seeding_must_cite_its_note(pack):
    draft = Bench(pack, activate=False)
    assert all(refused(draft.run(command)) for command in inventions(draft, by="seed"))
    assert not any(refused(draft.run(command)) for command in inventions(draft, by="seed", source="note.md")[:4])
    assert {fact.evidence for fact in draft.state.facts.values()} == {"locations/yard.md", "npcs/ada.md", "note.md"}


def test_the_play_authority_can(bench):
    bench.rule(
        "certain",
        v.Declare(declare="place", name="orchard"),
        v.Mint(mint=bench["coin"]),
        v.StateFact(state="It rains."),
    )
    assert bench.state.things[bench["orchard"]].invented
    assert bench.count("Kit", "coin") == 6
    assert [fact.text for fact in bench.state.facts.values() if fact.standing == "ruled"] == ["It rains."]
