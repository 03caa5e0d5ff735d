"""Obsidian's forms, as its manual gives them and as people save them."""

import os
import unicodedata
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tablestage.config.errors import UserError
from tablestage.runtime.vault import folder
from tablestage.runtime.vault.census import Census
from tablestage.runtime.vault.conventions import Secrecy
from tablestage.runtime.vault.folder import Vault
from tablestage.runtime.vault.notes import read_note
from tests.vaults import written


def shown(note):
    return [each.text for each in note.passages if not each.secrecy]


@pytest.mark.parametrize(
    ("link", "text"),
    [
        ("[[Old Mill]]", "Old Mill"),
        ("[[old mill.md]]", "old mill"),
        ("[[Old Mill|the mill]]", "the mill"),
        ("[[Old Mill\\|the mill]]", "the mill"),
        ("[[Old Mill#Loft#Rafters]]", "Old Mill"),
        ("[[Old Mill#^37066d|there]]", "there"),
        ("[[Vale/Places/Old Mill]]", "Old Mill"),
        ("[[Places/Old Mill]]", "Old Mill"),
        ("[[../Vale/Places/Old Mill]]", "Old Mill"),
        ("[the mill](Old%20Mill.md)", "the mill"),
        ("[the mill](<Vale/Places/Old Mill.md#Loft>)", "the mill"),
        ('[the mill](/Vale/Places/Old%20Mill.md "A title")', "the mill"),
    ],
)
def test_each_form_of_link_finds_its_note(tmp_path, link, text):
    vault = Vault(written(tmp_path, {"Vale/Places/Old Mill.md": "", "People/Ada.md": f"She left {link} early."}))
    (passage,) = vault.notes["People/Ada.md"].passages
    assert passage.text == f"She left {text} early."
    assert [vault.resolve(each, "People/Ada.md") for each in passage.links] == ["Vale/Places/Old Mill.md"]


@pytest.mark.parametrize(
    "text", ["`[[Mill]]`", "```\n[[Mill]]\n```", "\\[[Mill]]", "[Mill](https://example.org/Mill.md)"]
)
def test_what_only_looks_like_a_link_is_none(text):
    assert not any(each.links for each in read_note("a.md", text).passages)


@pytest.mark.parametrize(
    ("part", "embedded"),
    [
        ("#Loft", ["It is dry.", "Owls nest here.", "a sack", "a rope"]),
        ("#^wheel", ["The wheel turns.", "It creaks."]),
        ("#^stock", ["a sack", "a rope"]),
        ("#^sack", ["a sack"]),
    ],
)
def test_an_embed_brings_its_heading_or_block_and_no_loop(tmp_path, part, embedded):
    mill = "The wheel turns.\nIt creaks. ^wheel\n\n![[Ada]]\n"
    mill += "## Loft\nIt is dry. Owls nest here.\n\n- a sack ^sack\n- a rope\n\n^stock\n"
    assert shown(Vault(written(tmp_path, {"Mill.md": mill, "Ada.md": f"![[Mill{part}]]"})).notes["Ada.md"]) == embedded


@pytest.mark.parametrize(
    "front",
    [
        "aliases:\n  - Dusty\n  - The Miller\ntags:\n  - npc",
        "aliases: [Dusty, 'The Miller']\ntags: ['#NPC']",
        "alias: Dusty, The Miller\ntag: canon npc",
        "Aliases:\n- Dusty\n- \n- The Miller\nTags: #npc\ncssclasses:",
        '{"aliases": ["Dusty", "The Miller"], "tags": "vale/npc", "publish": false}',
    ],
)
def test_each_form_of_properties_gives_the_same_person(tmp_path, front):
    (ada,) = Census(Vault(written(tmp_path, {"Ada.md": f"---\n{front}\n---\nShe grinds corn."}))).entries
    assert (ada.kind, [*ada.aliases]) == ("person", ["Dusty", "The Miller"])


def test_tags_need_a_letter_and_a_space_before():
    note = read_note("a.md", "Room #12 in C# is #y1984, #vale/mill-race and #café.\n# Heading\n`#code`")
    assert note.tags == ["y1984", "vale/mill-race", "café"]


@pytest.mark.parametrize(
    "hidden",
    [
        "%% The butler did it. %%",
        "%%\nNever closed.\n\nThe butler did it.",
        "<!-- The butler did it. -->",
        "> [!SECRET]\n> The butler did it.",
        "> [!secret] The butler did it all.",
        "> [!note]- Folded\n> The butler did it.",
        "> [!my-own-style]\n> The butler did it.",
        "> [!info]\n> > [!gm]\n> > The butler did it.",
        "> [!warning]+ Spoilers\n> Mind.\nThe butler did it.",
        "## GM notes\n### Act two\nThe butler did it.",
        "**Secret:** The butler did it.",
        "The butler did it. #GMOnly",
        "- Secrets\n\t- The butler did it.",
        "<details><summary>Who?</summary>The butler did it.</details>",
        "```ad-secret\nThe butler did it.\n```",
        "[^1]: The butler did it.",
    ],
)
def test_what_is_hidden_from_players_is_kept_for_rulings(hidden):
    note = read_note("Hall.md", f"> [!info]+ Hall\n> It is ==**cold**==.\n\n{hidden}")
    assert (shown(note), note.secret) == (["It is cold."], False)
    assert any("The butler did it" in each.text and each.secrecy > Secrecy.OPEN for each in note.passages)


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode(),
        lambda text: text.replace("\n", "\r"),
        lambda text: unicodedata.normalize("NFD", text),
        lambda text: "\n" + text.replace("\n", " \n").replace("é a", "é\xa0a"),
    ],
)
def test_a_note_reads_the_same_however_it_was_saved(tmp_path, saved):
    text = "---\ntype: npc\n---\n## Looks\nZoé at the [[Café]].\n\n> [!secret]\n> She lied.\n"
    vault = Vault(written(tmp_path, {"a.md": text, "b.md": saved(text)}))
    clean, odd = ([(p.text, p.slot, p.secrecy, p.links) for p in note.passages] for note in vault.notes.values())
    assert odd == clean and len(clean) == 3


@pytest.mark.skipif(os.name == "nt", reason="Windows can't hold these names.")
@pytest.mark.parametrize(
    "name", ['Who? "Me": *no*', "v1.2 notes", "CON", " spaced ", "-rf $(x) 100%", "🐉 Lair", "Cafe\u0301", "قلعة"]
)
def test_an_awkward_name_is_read_and_linked(tmp_path, name):
    vault = Vault(written(tmp_path, {f"A.md/{name}.MD": "Here.", "b.md": f"[[{name}]]"}))
    found = vault.resolve(vault.notes["b.md"].passages[0].links[0], "b.md")
    assert shown(vault.notes[found]) == ["Here."]


def test_nothing_outside_the_folder_or_left_out_is_opened(tmp_path, monkeypatch):
    notes = {
        "private.md": "Outside.",
        "vault/Vale/Mill.md": "![[../../private]] ![](../../private.md) ![[Link]]![[Ending]]\nIt turns. [[Ending]].",
        "vault/Vale/Spoilers/Ending.md": "It burns.",
        "vault/Work/Taxes.md": "Due.",
        "vault/.trash/Old.md": "Gone.",
    }
    root, opened, read = written(tmp_path, notes) / "vault", [], Path.read_text
    (root / "Vale/Link.md").symlink_to(tmp_path / "private.md")
    (root / "Vale/Up").symlink_to(tmp_path)
    monkeypatch.setattr(Path, "read_text", lambda file, **how: opened.append(file.name) or read(file, **how))
    vault = Vault(root, only=["vale/"], exclude=["Vale\\Spoilers"])
    assert (opened, shown(vault.notes["Vale/Mill.md"])) == (["Mill.md"], ["It turns."])
    assert len([each for each in vault.warnings if "symbolic link" in each]) == 2
    with pytest.raises(UserError, match=r"no notes in 'Spoiler'.*Vale/Spoilers"):
        Vault(root, exclude=["Spoiler"])


def test_a_note_that_cannot_be_read_is_named_and_the_rest_are_read(tmp_path, monkeypatch):
    notes = {
        "good.md": "Fine.",
        "latin.md": "Café".encode("cp1252"),
        "huge.md": "x" * (folder.LARGEST_NOTE + 1),
        "broken.md": "---\ntype: npc\nsecret: yes: very\n---\nText.",
        "deep.md": f"---\na: {'[' * 5000}\n---\n",
    }
    vault = Vault(written(tmp_path, notes))
    causes = ["broken.md:3: its properties", "deep.md:2: its", "huge.md is over", "latin.md is not UTF-8"]
    assert [each[: len(cause)] for each, cause in zip(vault.warnings, causes, strict=True)] == causes
    assert [path for path, note in vault.notes.items() if not note.secret] == ["good.md"]
    monkeypatch.setattr(folder, "MOST_NOTES", 4)
    with pytest.raises(UserError, match="over 4 notes"):
        Vault(tmp_path)


def test_a_character_reference_of_any_length_and_damaged_settings_are_passed_over(tmp_path):
    vault = Vault(written(tmp_path, {"a.md": f"Caf&#233; &#{'9' * 5000};", ".obsidian/templates.json": "[" * 100_000}))
    assert [each.text for each in vault.notes["a.md"].passages] == ["Café"]
    assert "templates.json can't be read" in vault.warnings[0]


PIECES = [*"\n\n >-|#*`.:\0é[]", "[[a", "]]", "![[", "%%", "---\n", "[!secret]", "```", "Exits: ", "^b", "<!--", "Hi. "]


@given(st.lists(st.sampled_from(PIECES), max_size=40).map("".join))
def test_every_passage_cites_words_that_are_in_its_note(text):
    for passage in read_note("a.md", text).passages:
        assert passage.span in text and 1 <= passage.line <= text.count("\n") + 1
