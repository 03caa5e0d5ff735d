import pytest

from tablestage.runtime.kernel import commands as c
from tablestage.runtime.kernel import vocabulary as v
from tablestage.runtime.kernel.acts import options
from tablestage.runtime.kernel.decide import decide
from tablestage.runtime.kernel.fates import Fate
from tablestage.runtime.kernel.perception import scene_of
from tablestage.runtime.kernel.things import Place, Resource
from tests.kernel import Bench, fate_for, refused


def test_an_act_reads_differently_to_each_observer(bench):
    events = bench.act("Kit", "give", item="coin", recipient="Ada", counts={"item": 2})
    assert bench.read("Kit", events) == ["You give 2 coins to Ada."]
    assert bench.read("Ada", events) == ["Kit gives 2 coins to you."]
    assert bench.read("Bo", events) == ["Kit gives 2 coins to Ada."]
    assert bench.read("Dot", events) == []
    assert (bench.count("Kit", "coin"), bench.count("Ada", "coin")) == (3, 2)


def test_the_definition_that_checks_an_act_also_lists_what_can_be_tried(bench):
    bench.act("Kit", "go", destination="loft")
    names = {id: thing.name for id, thing in bench.state.things.items()}
    listed = {(act.verb, *(names[id] for id in act.roles.values())) for act in options(bench.state, bench["Kit"])}
    assert listed == {
        *((verb,) for verb in ("say", "emote", "look", "wait", "attempt", "fish", "bless")),
        ("go", "yard"), ("take", "brass key"), ("drop", "coin"), ("drop", "axe"), ("give", "coin", "Dot"),
        ("give", "axe", "Dot"), ("attack", "Dot"), ("follow", "Dot"),
    }  # fmt: skip


def test_a_locked_door_explains_itself_and_opens_to_its_key(bench):
    refusal = bench.act("Kit", "go", destination="vault")
    assert refusal.reasons == ("The vault door is locked, and you carry no key that fits.", "It wants a brass key.")
    bench.act("Kit", "go", destination="loft")
    bench.act("Kit", "take", item="brass key")
    bench.act("Kit", "go", destination="yard")
    events = bench.act("Kit", "use", item="brass key")
    assert bench.read("Kit", events)[0] == "You unlock the vault door with the brass key and open it."
    assert not refused(bench.act("Kit", "close", target="vault door"))
    assert not refused(bench.act("Ada", "go", destination="vault"))


def test_a_refusal_names_every_failed_precondition(bench):
    refusal = bench.act("Kit", "drop", item="lantern", container="bin")
    assert refusal.reasons == ("You aren't carrying the lantern.", "The bin is closed.")


@pytest.mark.parametrize("hidden", ["ruby", "locket", "brass key"])
def test_a_refusal_does_not_name_what_the_actor_cannot_perceive(bench, hidden):
    assert str(bench.act("Kit", "take", item=hidden)) == "That isn't here."


def test_a_container_shows_and_yields_its_contents_only_while_open(bench):
    assert "The bin holds a ruby." in bench.read("Kit", bench.act("Kit", "open", target="bin"))
    assert not refused(bench.act("Kit", "take", item="ruby"))
    bench.act("Kit", "drop", item="axe", container="bin")
    bench.act("Kit", "close", target="bin")
    assert "axe" not in [seen.name for seen in scene_of(bench.state, bench["Kit"]).things]


def test_travel_takes_the_route_s_minutes_and_is_seen_at_both_ends(bench):
    before = bench.state.clock
    events = bench.act("Kit", "go", destination="loft")
    assert bench.state.clock - before == 4
    assert bench.read("Ada", events) == ["Kit leaves for the loft."]
    assert bench.read("Dot", events) == ["Kit arrives from the yard."]


def test_a_whisper_is_heard_by_one_and_noticed_by_the_rest(bench):
    events = bench.act("Kit", "say", text="It was Bo all along.", manner="whispered", listener="Ada")
    assert bench.read("Ada", events) == ['Kit whispers to you, "It was Bo all along."']
    assert bench.read("Bo", events) == ["Kit whispers something to Ada."]
    claim = next(fact for fact in bench.state.facts.values() if fact.standing == "claimed")
    assert bench.state.knowledge[bench["Ada"]][claim.id].confidence == 0.5
    assert claim.id not in bench.state.knowledge[bench["Bo"]]


def test_a_trade_at_the_asking_price_happens_and_a_lower_one_is_only_an_offer(bench):
    bench.act("Kit", "trade", goods="pie", payment="coin", partner="Ada")
    assert bench.count("Kit", "pie") == 0
    bench.act("Kit", "trade", goods="pie", payment="coin", partner="Ada", counts={"payment": 2})
    assert (bench.count("Kit", "pie"), bench.count("Kit", "coin")) == (1, 3)


def test_an_offer_can_be_accepted_once(bench):
    bench.act("Kit", "trade", goods="whip", payment="coin", partner="Bo")
    bench.act("Bo", "trade", goods="coin", payment="whip", partner="Kit")
    assert (bench.count("Kit", "whip"), bench.count("Bo", "coin")) == (1, 3)
    assert bench.state.offers[bench["Kit"]] == ()


def test_weighted_bands_follow_the_draw(bench):
    def catch(draw):
        act = c.Act(actor=bench["Kit"], verb="fish")
        fate = Fate.answering(decide(bench.state, act).needs, (draw,), None)
        return bench.read("Kit", bench.run(act.model_copy(update={"fate": fate})))

    assert [catch(draw)[1] for draw in range(4)] == ["Nothing bites."] * 3 + ["You land an eel."]
    assert bench.count("Kit", "eel") == 1


def test_a_result_for_an_older_sheet_or_roll_is_asked_for_again(bench):
    act = c.Act(actor=bench["Kit"], verb="attack", roles={"target": bench["Bo"]})
    old = fate_for(decide(bench.state, act).needs)
    bench.run(act)
    assert decide(bench.state, act.model_copy(update={"fate": old})).needs.number == 1
    renumbered = old.model_copy(update={"number": 1})
    assert decide(bench.state, act.model_copy(update={"fate": renumbered})).needs.stage.actor.version == 1


def test_a_trigger_fires_once_for_a_player_in_a_nested_place(bench):
    assert refused(bench.act("Kit", "bless"))
    assert "The floor trembles." not in bench.read("Ada", bench.act("Ada", "go", destination="loft"))
    assert "The floor trembles." in bench.read("Kit", bench.act("Kit", "go", destination="loft"))
    assert not refused(bench.act("Kit", "bless"))
    bench.act("Kit", "go", destination="yard")
    assert "The floor trembles." not in bench.read("Kit", bench.act("Kit", "go", destination="loft"))


def test_an_ending_stops_the_story(bench):
    bench.run(c.Decree(by="operator", effects=[v.Move(move=bench["Kit"], to=bench["vault"])]))
    assert bench.read("Kit", bench.act("Kit", "take", item="sack of flour"))[-1].endswith("The End: Bread Again")
    assert str(bench.act("Kit", "wait")) == "The story has ended."


def test_nobody_acts_in_a_draft(pack):
    assert str(Bench(pack, activate=False).act("Kit", "wait")) == "This world is still a draft."


@pytest.mark.parametrize("name", ["The Brass Keys", "key of brass", "BRÁSS  key"])
def test_a_near_duplicate_is_the_existing_thing(bench, name):
    made = bench.state.made
    bench.run(c.Introduce(by="operator", thing=Resource(name=name)))
    assert bench.state.made == made


def test_another_kind_or_name_is_a_new_thing_with_the_kernel_s_own_id(bench):
    expected = bench.state.next_id()
    bench.run(c.Introduce(by="operator", thing=Place(name="brass key", id=bench["yard"])))
    assert bench.state.things[expected].kind == "place"
    assert bench.state.things[bench["yard"]].name == "yard"


def test_text_is_never_a_template(bench):
    bench.run(c.Introduce(by="operator", thing=Resource(name="{actor} {0} {{ 7*7 }}")))
    bench.run(c.Decree(by="operator", effects=[v.Mint(mint=bench["{actor} {0} {{ 7*7 }}"], to=bench["yard"])]))
    events = bench.act("Kit", "take", item="{actor} {0} {{ 7*7 }}")
    assert bench.read("Ada", events) == ["Kit takes the {actor} {0} {{ 7*7 }}."]


def test_a_follower_goes_by_their_own_act_until_they_set_off_alone(bench):
    bench.act("Bo", "follow", leader="Kit")
    before = bench.state.clock
    bench.act("Kit", "go", destination="loft")
    assert (bench.state.things[bench["Bo"]].place, bench.state.clock - before) == (bench["loft"], 4)
    bench.act("Bo", "go", destination="yard")
    assert bench.state.minds[bench["Bo"]].leader is None


def test_pressure_grows_while_a_commitment_is_overdue(bench):
    duty = next(each for each in bench.state.commitments.values() if each.due)
    assert duty.pressure(bench.state.clock) == 0
    bench.act("Kit", "wait", minutes=180)
    assert duty.pressure(bench.state.clock) == 2


def test_a_command_reads_no_more_of_a_large_world_than_of_a_small_one(bench):
    class Counting(dict):
        reads = 0

        def __getitem__(self, key):
            self.reads += 1
            return super().__getitem__(key)

        def __iter__(self):
            raise AssertionError("the whole table was read")

    def reads():
        plain = bench.state.things
        act = c.Act(actor=bench["Kit"], verb="go", roles={"destination": bench["loft"]})
        bench.state.things = counting = Counting(plain)
        assert not refused(decide(bench.state, act))
        bench.state.things = plain
        return counting.reads

    small = reads()
    for number in range(300):
        bench.run(c.Introduce(by="operator", thing=Place(name=f"field {number}")))
    assert reads() == small
