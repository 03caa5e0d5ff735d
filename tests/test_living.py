"""A world that moves, on the kernel alone."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tablestage.config.errors import UserError
from tablestage.runtime.content.editions import edition_of
from tablestage.runtime.content.packs import STARTER, load_pack
from tablestage.runtime.kernel import commands as c
from tablestage.runtime.kernel import events as e
from tablestage.runtime.kernel import life as k
from tablestage.runtime.kernel import vocabulary as v
from tablestage.runtime.kernel.agenda import due
from tablestage.runtime.kernel.apply import apply
from tablestage.runtime.kernel.state import State
from tablestage.runtime.kernel.things import Subject
from tests.hamlets import DAY, HAMLET, edited, knowers, let_pass, place_of
from tests.kernel import Bench, refused


@pytest.fixture(scope="module")
def pack():
    return load_pack(str(HAMLET))


def decree(bench, *effects):
    assert not refused(bench.run(c.Decree(by="operator", effects=effects)))


def acts_of(bench, name, events):
    return [each.verb for each in events if isinstance(each, e.Acted) and each.actor == bench[name]]


def troubles(events):
    return [each.trouble for each in events if isinstance(each, k.Scheduled) and each.trouble]


def test_a_routine_moves_a_person_and_goods_by_that_person_s_own_acts(bench):
    let_pass(bench, 150)
    assert place_of(bench.state, "Ann") == "field"
    events = let_pass(bench, 150)
    assert place_of(bench.state, "Ann") == "green"
    assert bench.count("barn", "sheaf") == bench.state.totals[bench["sheaf"]] > 2
    assert acts_of(bench, "Ann", events) == ["reap"] * 3 + ["go", "go", "drop", "go"]
    assert bench.state.rolls == 0


def outcome(state):
    people = {each.name: each.place for each in state.things.values() if isinstance(each, Subject)}
    news = {fact: {who for who, known in state.knowledge.items() if fact in known} for fact in state.news}
    return dict(state.holdings), people | {"Kit": None}, news, dict(state.slots), dict(state.policies)


@pytest.fixture(scope="module")
def unwatched(pack):
    bench = Bench(pack)
    decree(bench, v.Move(move=bench["Kit"], to=bench["road"]))
    let_pass(bench, 3 * DAY, choice=("tithe",))
    assert bench.count("post", "sheaf") == 3
    return outcome(bench.state)


@settings(max_examples=10)
@given(st.lists(st.tuples(st.sampled_from(["field", "barn", "green", "post"]), st.integers(1, 700)), max_size=12))
def test_a_routine_yields_the_same_wherever_the_player_stands_and_however_time_is_cut(pack, unwatched, visits):
    bench, left = Bench(pack), 3 * DAY
    for place, minutes in [*visits, ("field", left)]:
        decree(bench, v.Move(move=bench["Kit"], to=bench[place]))
        let_pass(bench, spent := min(minutes, left), choice=("tithe",))
        left -= spent
    assert outcome(bench.state) == unwatched


def test_only_those_who_are_there_see_a_routine(bench):
    decree(bench, v.Move(move=bench["Kit"], to=bench["field"]))
    events = let_pass(bench, 300)
    assert "Ann binds a sheaf." in bench.read("Kit", events)
    assert bench.read("Hugh", events) == []


def test_a_blocked_routine_is_given_up_for_the_day_and_ends_at_home(tmp_path):
    bench = Bench(edited(tmp_path, ("npcs/ann.md", "{go: barn}", "{go: road}")))
    assert troubles(let_pass(bench, 300)) == ["There is no open way there."]
    assert (place_of(bench.state, "Ann"), bench.count("road", "sheaf")) == ("green", 0)
    decree(bench, v.SetLatch(latch=bench["gate"], to="open"))
    let_pass(bench, DAY)
    assert bench.count("road", "sheaf") > 0


def test_nobody_is_led_off_who_follows_a_player_or_is_dead(bench):
    assert not refused(bench.act("Ann", "follow", leader="Kit"))
    decree(bench, v.Retire(retire=bench["Pia"], dead=True))
    events = let_pass(bench, DAY)
    assert acts_of(bench, "Ann", events) == acts_of(bench, "Pia", events) == []


@pytest.mark.parametrize(("urgency", "hours"), [(2, 5), (5, 2)])
def test_pressure_grows_with_time_overdue_until_its_subject_acts(tmp_path, urgency, hours):
    bench = Bench(edited(tmp_path, ("npcs/ben.md", "urgency: 2", f"urgency: {urgency}")))
    debt = bench.state.commitments[bench.state.minds[bench["Ben"]].commitments[0]]
    assert [debt.pressure(debt.due + minutes) for minutes in (-30, 0, 60, 120)] == [0, 0, urgency, 2 * urgency]
    assert acts_of(bench, "Ben", let_pass(bench, 60 + 60 * hours - 1)) == []
    let_pass(bench, 15)
    assert (bench.count("Cass", "coin"), bench.state.commitments[debt.id].discharged) == (2, True)
    assert acts_of(bench, "Ben", let_pass(bench, DAY)) == []


def test_someone_who_cannot_pay_stays_pressed_and_tries_again(bench):
    decree(bench, v.Consume.model_validate({"consume": bench["coin"], "from": bench["Ben"]}))
    assert troubles(let_pass(bench, 400))
    assert (bench.count("Cass", "coin"), len(bench.state.minds[bench["Ben"]].commitments)) == (0, 1)
    decree(bench, v.Mint(mint=bench["coin"], to=bench["Ben"]))
    let_pass(bench, 300)
    assert bench.count("Cass", "coin") == 2


def test_an_office_s_verbs_are_its_holder_s_alone_and_pass_on(bench):
    decree(bench, v.Move(move=bench["Kit"], to=bench["post"]))

    def able():
        return [name for name in ("Cass", "Dob", "Kit") if not refused(bench.act(name, "unbar"))]

    assert able() == ["Cass"]
    decree(bench, v.Retire(retire=bench["Cass"], dead=True))
    assert able() == ["Dob"]
    decree(bench, v.Appoint(appoint=bench["Kit"], to="captain"))
    assert able() == ["Kit"]


def test_code_never_does_an_office_s_task_for_a_player(bench):
    decree(bench, v.Appoint(appoint=bench["Kit"], to="captain"))
    assert acts_of(bench, "Kit", let_pass(bench, DAY, choice=("gate",))) == []
    assert bench.state.sittings == ()


def test_members_pursue_the_priority_in_force_and_no_other(bench):
    let_pass(bench, DAY)
    assert (bench.count("post", "sheaf"), bench.state.things[bench["gate"]].latch) == (0, "locked")
    assert "unbar" in acts_of(bench, "Cass", let_pass(bench, DAY, choice=("gate", "tithe")))
    assert (bench.count("post", "sheaf"), bench.state.things[bench["gate"]].latch) == (0, "open")
    assert "take" in acts_of(bench, "Dob", let_pass(bench, DAY))
    assert bench.count("post", "sheaf") == 1


def test_news_goes_only_where_someone_carries_it_and_never_to_a_player_unasked(bench):
    let_pass(bench, 9 * 60 - 1)
    assert knowers(bench.state, "bridge") == {"Pia"}
    let_pass(bench, 120)
    assert knowers(bench.state, "bridge") == {"Pia", "Ann"}
    let_pass(bench, 3 * DAY, choice=("tithe",))
    assert knowers(bench.state, "bridge") == {"Pia", "Ann", "Ben", "Dob", "Cass"}
    assert knowers(bench.state, "thief") == {"Cass", "Dob"}


@pytest.mark.parametrize("silenced", ["gossips: false", "dead"])
def test_news_stops_with_its_carrier(tmp_path, silenced):
    bench = Bench(edited(tmp_path, *[("npcs/pia.md", "routines:", f"{silenced}\nroutines:")] * (silenced != "dead")))
    decree(bench, *[v.Retire(retire=bench["Pia"], dead=True)] * (silenced == "dead"), v.Advance(advance=1))
    let_pass(bench, 2 * DAY)
    assert knowers(bench.state, "bridge") == {"Pia"}


@given(st.lists(st.tuples(st.sampled_from("abcdefghijkl"), st.none() | st.integers(0, 20)), max_size=80))
def test_the_agenda_s_head_is_always_the_soonest(changes):
    state = State(phase="active", clock=20)
    for name, at in changes:
        apply(state, k.Scheduled(name=name, slot=None if at is None else k.Slot(at=at, round=at)))
        assert due(state) == min(((slot.at, name) for name, slot in state.slots.items() if slot), default=(0, None))[1]


class Counted(dict):
    """Counts the entries that are read, and can't be read whole."""

    reads = 0

    def __getitem__(self, key):
        Counted.reads += 1
        return super().__getitem__(key)

    def __iter__(self):
        raise AssertionError("a step went through a table that grows with the world")

    items = values = keys = __iter__


def test_a_step_reads_hardly_more_in_a_large_world(pack):
    def reads(crowd):
        bench = Bench(pack)
        for number in range(crowd):
            id = bench.state.next_id()
            apply(bench.state, e.Declared(thing=Subject(id=id, name=f"{number}", controller="persona", place=None)))
            pursuit = k.Pursuit(name=id, who=id, deeds=(k.Deed(minutes=1),), first=2 * DAY + number, times=(0,))
            apply(bench.state, k.Enlivened(spring=pursuit))
            apply(bench.state, k.Scheduled(name=id, slot=k.Slot(at=pursuit.first, round=pursuit.first)))
        for table in ("things", "minds", "knowledge", "occupants", "holdings", "agenda", "slots", "pursuits", "busy"):
            setattr(bench.state, table, Counted(getattr(bench.state, table)))
        Counted.reads = 0
        let_pass(bench, DAY, choice=("tithe",))
        return Counted.reads

    assert 0 < reads(2000) < 1.5 * reads(0)


def test_a_mount_is_quick_goes_with_its_rider_and_stays_out_of_doors(bench):
    start = bench.state.clock
    assert not refused(bench.act("Kit", "mount", item="pony"))
    assert "Dismount first" in str(bench.act("Kit", "go", destination="barn"))
    bench.act("Kit", "go", destination="fair")
    bench.act("Kit", "dismount")
    assert (bench.state.clock - start, bench.count("fair", "pony")) == (20, 1)
    bench.act("Kit", "go", destination="green")
    assert bench.state.clock - start == 80


def test_a_vehicle_crosses_what_feet_cannot_and_takes_followers(bench):
    assert "on foot" in str(bench.act("Kit", "go", destination="isle"))
    bench.act("Ann", "follow", leader="Kit")
    bench.act("Kit", "mount", item="punt")
    bench.act("Kit", "go", destination="isle")
    assert place_of(bench.state, "Kit") == place_of(bench.state, "Ann") == "isle"


@pytest.mark.parametrize(
    ("file", "old", "new", "words"),
    [
        ("npcs/ann.md", "{go: barn}", "{go: bran}", r"ann\.md:11: no place has the id `bran`"),
        ("npcs/ann.md", "do: reap", "do: sow", "there is no verb `sow`"),
        ("npcs/ann.md", "do: reap", "do: say", "only a Persona chooses its words"),
        ("npcs/ann.md", "do: reap", "do: attack", "needs the rules"),
        ("npcs/ann.md", "item: sheaf", "thing: sheaf", "no key `thing`"),
        ("npcs/ann.md", "times: 4", "times: 100", "over 100 steps"),
        ("npcs/ann.md", '"07:00"', "teatime", r"ann\.md:7"),
        ("npcs/ann.md", "can: reap", "can: take", "restricted: true"),
        ("npcs/ben.md", "urgency: 2", "urgency: 0", "under pressure"),
        ("npcs/watch.md", "who: dob", "who: ann", "not a member"),
        ("npcs/watch.md", "leader: captain", "leader: cass", "no office"),
        ("campaign.md", "thing: punt", "thing: box", "can't be `portable: false`"),
    ],
)
def test_a_pack_s_mistake_is_named(tmp_path, file, old, new, words):
    with pytest.raises(UserError, match=words):
        edited(tmp_path, (file, old, new))


@pytest.mark.parametrize("at", ["7:00", "07:00", '["7:00"]'])
def test_a_time_of_day_needs_no_quotes(tmp_path, pack, at):
    assert edited(tmp_path, ("npcs/ann.md", '"07:00"', at)).commands == pack.commands


@pytest.fixture(scope="module")
def starter():
    return load_pack(STARTER)


@settings(max_examples=2)
@given(st.permutations(["shore", "survivor", "inn", "gallows", "warrant", "raid"]))
def test_the_watch_takes_tobin_within_the_week_whatever_its_captain_prefers(starter, ranking):
    bench = Bench(starter)
    let_pass(bench, 7 * DAY, choice=tuple(ranking))
    assert (place_of(bench.state, "Tobin"), bench.state.phase) == ("lock-up", "active")


def test_an_update_carries_how_hard_a_clue_is_to_find(tmp_path):
    clue = "name: fair\nfindable: [{{id: ruts, text: Ruts lead east., difficulty: {}}}]"
    old, new = (edited(tmp_path, ("locations/fair.md", "name: fair", clue.format(each))) for each in ("easy", "hard"))
    (bench := Bench(old)).run(c.Update(by="operator", base=edition_of(old), pack=edition_of(new)))
    assert [each.difficulty for each in bench.state.facts.values() if each.found_at] == ["hard"]
