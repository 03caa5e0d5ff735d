"""What is taken from a game master's notes, in several styles of writing them."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tablestage.runtime.content.packs import load_pack
from tablestage.runtime.content.previewing import preview
from tests.written import write_pack

PIECES = [*"\n\n.([*_|>²雨", "## ", "- ", "||", "<!--", "A cold hall", " DC 15 ", "She ", "two wolves ", "hides ", ". "]


@pytest.fixture
def derived(tmp_path):
    def lines(kind, body, id="spot", **others):
        """What `pack show` prints of that file, by label."""
        files = {"locations/hall": "", **others, f"{kind}/{id}": body}
        found, is_mine = {}, False
        for line in "\n".join(preview(load_pack(write_pack(tmp_path, files)))).splitlines():
            if line.startswith("  ") and is_mine:
                label, _, text = line.strip().partition(":")
                found[label] = f"{found.get(label, '')} {text.strip()}".strip()
            elif not line.startswith("  "):
                is_mine = line.lower() == id
        return {label: text for label, text in found.items() if label not in ("Leads to", "Starts here")}

    return lines


@pytest.mark.parametrize(
    ("shown", "kept_back"),
    [
        ("Two cracked obelisks, wind, goat droppings.", "Pit (10' deep, covered with turf) between the obelisks."),
        ("A rope bridge sways over a black chasm.", "The third plank is sawn through."),
        ("Hooks and barrels.", "Four ghouls sleep on the ceiling beams, out of sight of the door."),
        ("Small, candlelit, spotless.", "The statue of the saint is a gargoyle."),
        ("Trunks are piled to the roof.", "In the largest, a stowaway is holding his breath."),
        ("Shelves of jars climb to the ceiling.", "The blue jars are full of plague water."),
        ("Sunlight falls on a mosaic floor.", "Stepping on the serpent tiles releases a cloud of gas."),
        ("The library is silent and cold.", "Pulling the red book opens the wall."),
        ("Wooden markers lean in the drifts.", "Three graves are empty."),
        ("Heat pours from the forge. The air tastes of iron.", "Spare keys to the gate hang among the horseshoes."),
        ("Forty camels kneel in rows.", "Smoke from the drivers' fire is a signal to the raiders."),
        ("Tall reeds hiss beside the boardwalk.", "A crocodile floats among them like a log."),
        ("A white plain, cracked into plates.", "The ground is a crust over deep mud."),
        ("La locomotive fume dans la neige.", "Le chauffeur a caché le revolver sous le charbon."),
    ],
    ids=lambda text: text[:16],
)
def test_what_follows_the_scene_is_found_and_not_shown(derived, shown, kept_back):
    place = derived("locations", f"{shown} {kept_back}")
    assert place.pop("Shown") == shown
    assert list(place.values()) == [kept_back]


@pytest.mark.parametrize(
    ("notes", "shown"),
    [
        ("A garden with a sundial and a bench; turning it opens the vault.", "A garden with a sundial and a bench."),
        ("A dusty attic full of furniture, where the heir has been living.", "A dusty attic full of furniture."),
        ("A cold room with a desk, whose drawer has the hag's contract in it.", "A cold room with a desk."),
        ("Copper pans swing from a rail (the cook took one knife).", "Copper pans swing from a rail."),
        ("A ford of stepping stones — good cover for four bandits.", "A ford of stepping stones."),
        ("Tents, fenced with saddles taken from the trains they've been robbing.", "Tents, fenced with saddles."),
        ("The party's home base — a barn full of silent presses.", "A barn full of silent presses."),
        ("30' x 20'. Round chamber with a dry well.", "Round chamber with a dry well."),
        ("This is the climax of the adventure. A dell roofed with thorn.", "A dell roofed with thorn."),
        ("The corpse is only asleep. Basalt pillars and a throne.", "Basalt pillars and a throne."),
        ("SECRET - the coal covers rifles.\n\nBlack and open to the sky.", "Black and open to the sky."),
        ("A narrow corridor. ||The air is poisoned.|| <!-- The walls move. -->", "A narrow corridor."),
        ("## GM\nThe walls move.\n## Read aloud\nMist pools beneath the trees.", "Mist pools beneath the trees."),
        ("A bare stone cell. The air stirs. Noticing it takes a DC 14 check.", "A bare stone cell."),
    ],
    ids=lambda text: text[:16],
)
def test_a_description_is_cut_out_of_notes_that_mix_it_with_secrets(derived, notes, shown):
    assert derived("locations", notes)["Shown"] == shown


@pytest.mark.parametrize(
    ("notes", "difficulty"),
    [
        ("A DC 10 Wisdom (Perception) check reveals a ring in the ashes.", "easy"),
        ("A ring in the ashes (Investigation, DC 15).", "medium"),
        ("Perception DC 20: a ring in the ashes.", "hard"),
        ("| Check | Finds |\n|---|---|\n| DC 14 Investigation | A ring in the ashes. |", "medium"),
    ],
)
def test_a_check_becomes_a_finding_of_that_difficulty_without_its_number(derived, notes, difficulty):
    place = derived("locations", f"A cold hearth.\n\n{notes}")
    assert place == {"Shown": "A cold hearth.", f"Can be found ({difficulty})": "A ring in the ashes."}


def test_notes_with_nothing_to_show_get_a_warning(tmp_path):
    pack = load_pack(write_pack(tmp_path, {"locations/hall": "The mimic waits for the party."}))
    assert "hall.md:2: nothing in these notes is safe to show" in pack.warnings[0]
    assert "Shown: You see nothing remarkable about the hall." in "".join(preview(pack))


@pytest.mark.parametrize(
    "unknown",
    [
        "She doesn't know that Lise lives. Lise is in the attic.",
        "Lise is alive, in the attic.",
        "Her lodger is selling the flour.",
        "The duke plans to have her killed.",
        "She is slowly being poisoned.",
        "\n## What she doesn't know\n- The count changed his will.",
        "The DM should play her as harmless.",
    ],
)
def test_a_persona_is_told_nothing_that_only_the_game_master_knows(derived, unknown):
    notes = f"Anka is a tall woman in a shawl. She is patient. {unknown}"
    assert derived("npcs", notes, "anka") == {
        "Shown": "Anka is a tall woman in a shawl.",
        "Is": "You are a tall woman in a shawl. You are patient.",
    }


def test_a_persona_s_wrongdoing_is_its_secret_and_not_its_character(derived):
    person = derived("npcs", "Kindly, fat and bald. Knows about the pit. Feeds pilgrims to the king.", "hule")
    assert person == {
        "Shown": "Kindly, fat and bald.",
        "Is": "Kindly, fat and bald.",
        "Knows": "You know about the pit.",
        "Keeps secret": "You feed pilgrims to the king.",
        "Can be found": "Hule feeds pilgrims to the king.",
    }


def test_what_an_insight_check_would_see_through_is_a_secret(derived):
    person = derived("npcs", "A keeper. He douses the lamp for ten gold. DC 15 Insight to notice his fear.")
    assert (person["Is"], person["Keeps secret"]) == ("A keeper.", "You douse the lamp for ten gold.")


def test_a_name_or_a_description_that_may_give_a_secret_away_gets_a_warning(tmp_path):
    files = {
        "locations/inn": "connections: [secret-tunnel]\n---\nA low hall whose cellar opens onto a tunnel.",
        "locations/secret-tunnel": "A dripping tunnel.",
    }
    name, description = load_pack(write_pack(tmp_path, files)).warnings
    assert "secret-tunnel.md:2: every way out is listed, so players will see `secret tunnel` from `inn`" in name
    assert "inn.md:2: players are shown “A low hall whose" in description
    files = {
        "locations/inn": "connections: [secret-tunnel]\n---\nA low hall.",
        "locations/secret-tunnel": "name: drain\n---\n",
    }
    pack = load_pack(write_pack(tmp_path, files))
    assert pack.warnings == ()
    assert "inn\n  Shown: A low hall.\n  Leads to: drain\n  Starts here: Traveller" in "\n".join(preview(pack))


@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
def test_any_prose_gives_a_pack_that_shows_no_difficulty(tmp_path_factory, notes):
    files = {"campaign": notes, "locations/a": notes, "npcs/b": notes, "encounters/c": f"location: a\n---\n{notes}"}
    files = {name: text if name == "encounters/c" else f"\n---\n{text}" for name, text in files.items()}
    pack = load_pack(write_pack(tmp_path_factory.mktemp("pack"), files))
    assert not [line for line in preview(pack) if "Shown: " in line and " DC 15" in line]


def test_someone_in_disguise_is_shown_as_the_disguise(derived):
    person = derived("npcs", "A green hag who looks like an old woman in a shawl.", "pippin")
    assert person["Shown"] == "An old woman in a shawl."
    assert "Is" not in person


@pytest.mark.parametrize(
    ("notes", "shown"),
    [
        ("A maid comes in with a tray of tarts. The tarts are drugged.", "A maid comes in with a tray of tarts."),
        ("A clerk invites the party to dinner in order to sound them out.", "A clerk invites you to dinner."),
        ("Four bandits, hired by the steward, attack. They flee once two are down.", "Four bandits are here."),
    ],
)
def test_an_encounter_shows_what_happens_and_not_why(derived, notes, shown):
    assert derived("encounters", f"location: hall\n---\n{notes}")["Shown"] == shown
