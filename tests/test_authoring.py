"""Follows docs/authoring.md to the letter."""

import re
import shlex
from pathlib import Path

import pytest
from typer.testing import CliRunner

from tablestage.gateway.cli.main import app
from tablestage.runtime.content.packs import load_pack
from tests.table import local_table

PAGE = (Path(__file__).parents[1] / "docs/authoring.md").read_text(encoding="utf-8")
FIRST_GAME, CHECKED, MISTYPED, SECOND_GAME = re.findall(r"(?s)```text\n(.*?)```", PAGE)


def run(command):
    assert command in PAGE
    return CliRunner().invoke(app, shlex.split(command)[1:], catch_exceptions=False)


@pytest.fixture(autouse=True)
def started(tmp_path, monkeypatch, isolated):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TABLESTAGE_DATA_DIR", str(tmp_path / "data"))
    assert run("tablestage pack new thorn").exit_code == 0


@pytest.fixture
def added():
    for name, text in re.findall(r"(?s)Save this as `(.*?)`:\n\n```markdown\n(.*?)```", PAGE):
        Path(name).write_text(text, encoding="utf-8")


async def test_the_template_plays_to_its_ending(settings, models):
    async with local_table(settings, models, load_pack("thorn")) as table:
        await table.play(*FIRST_GAME.splitlines())
        assert table.state.ending == "The Bell Rings"


@pytest.mark.parametrize("overrides", [{"engine_url": None}], indirect=True)
async def test_the_page_s_additions_play(added, settings, models):
    async with local_table(settings, models, load_pack("thorn")) as table:
        assert "The sexton has the key." in (await table.play("go to the belfry")).text
        assert "drops from the beam" in (await table.play(*SECOND_GAME.splitlines())).text
        assert table.state.fights


def test_check_and_show_print_what_the_page_says(added):
    assert run("tablestage pack check thorn").output == CHECKED
    assert "Keeps secret: You cut the bell rope" in run("tablestage pack show thorn").output
    wat = Path("thorn/npcs/wat.md")
    wat.write_text(wat.read_text().replace("location: barn", "location: bran"))
    assert run("tablestage pack check thorn").output.startswith(MISTYPED)


def test_a_new_pack_overwrites_nothing():
    Path("thorn/campaign.md").write_text("mine")
    assert "not empty" in str(CliRunner().invoke(app, ["pack", "new", "thorn"]).exception)
    assert Path("thorn/campaign.md").read_text() == "mine"
