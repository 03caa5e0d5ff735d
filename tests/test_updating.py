import asyncio
import shutil
from dataclasses import replace

import pytest
from typer.testing import CliRunner

from tablestage.config.errors import UserError
from tablestage.gateway.cli.main import app
from tablestage.runtime.content.editions import edition_of
from tablestage.runtime.content.packs import load_pack
from tablestage.runtime.kernel import commands as c
from tablestage.runtime.kernel import vocabulary as v
from tablestage.runtime.kernel.editions import Extra
from tablestage.runtime.store.interface import Busy
from tablestage.runtime.store.shelf import Shelf
from tests.conftest import MILL
from tests.listeners import OPERATOR_TOKEN
from tests.standin import text_of
from tests.table import WORLD, local_table

CELLAR = (
    "---\nid: cellar\nname: cellar\nconnections: [yard]\nthings: [{id: cask, name: cask}, {id: coin, count: 3}]\n---\n"
)
EVE = "---\nid: eve\nlocation: cellar\ngoals: [{text: You want out., within: 30}]\nknows: [The cask leaks.]\n---\n"


class Author:
    def __init__(self, folder):
        self.folder = shutil.copytree(MILL, folder / "mill")

    def write(self, file, text):
        (self.folder / file).write_text(text)

    def edit(self, file, old, new):
        text = (self.folder / file).read_text()
        assert old in text
        self.write(file, text.replace(old, new))

    async def preview(self, table, token=None):
        return await table.worlds.update(WORLD, edition_of(load_pack(str(self.folder))), token)

    async def update(self, table):
        done = await self.preview(table, (await self.preview(table)).token)
        digest, again = table.journal.digest, await self.preview(table, done.token)
        assert not again.brought
        assert table.journal.digest == digest
        table.journal.verify()
        return done


@pytest.fixture
def author(tmp_path):
    return Author(tmp_path)


def decree(table, *effects):
    with table.worlds._turns(WORLD).table.batch(0) as batch:
        assert batch.run(c.Decree(by="operator", effects=effects)) is None


def fact(table, words):
    (found,) = (each for each in table.state.facts.values() if words in each.text)
    return found


@pytest.mark.parametrize("name", ["dark-light", "salt-barrow"])
async def test_an_unchanged_pack_has_nothing_to_bring(settings, models, name):
    async with local_table(settings, models, load_pack(name)) as table:
        preview = await table.worlds.update(WORLD, edition_of(load_pack(name)), None)
    assert (preview.brought, preview.left) == ((), ())


async def test_new_content_arrives_after_a_preview_and_can_be_played(table, author):
    await table.play('"Good morning."', "wait 600 minutes")
    author.write("locations/cellar.md", CELLAR)
    author.write("npcs/eve.md", EVE)
    author.write(
        "encounters/damp.md", "---\nid: damp\nlocation: cellar\ntext: It drips.\neffects: [{mint: eel}]\n---\n"
    )
    digest, preview = table.journal.digest, await author.preview(table)
    assert {"Add the place cellar.", "Add the person Eve.", "Put 3 × coin with cellar."} <= {*preview.brought}
    assert table.journal.digest == digest
    assert (await author.update(table)).brought == preview.brought
    assert "It drips." in (await table.play("go to the cellar")).text
    await table.play("take the cask")
    assert (table.count("Kit", "cask"), table.count("Kit", "eel"), table.count("cellar", "coin")) == (1, 1, 3)
    (goal,) = table.state.minds[table.thing("Eve").id].commitments
    assert table.state.commitments[goal].pressure(table.state.clock) == 0
    assert ("operator", "update") in [(each["caller"], each["action"]) for each in await table.worlds.audit(WORLD, 0)]


async def test_play_is_never_undone(table, author):
    await table.play("take the lantern", "open the bin", "close the bin", "go to the loft", "go to the yard")
    decree(
        table,
        v.Retire(retire=table.thing("Bo").id, dead=True),
        v.Move(move=table.thing("Cy").id, to=table.thing("loft").id),
    )
    author.edit("locations/yard.md", "  - {id: lantern, name: lantern, value: 2}\n", "")
    author.edit("locations/vault.md", "things:\n", "things:\n  - {id: lantern, name: lantern, value: 9}\n")
    author.edit("locations/yard.md", "    name: bin\n", "    name: bin\n    latch: locked\n")
    author.edit("npcs/bo.md", "count: 2", "count: 7")
    author.edit("npcs/cy.md", "location: yard", "location: vault")
    author.edit("npcs/dot.md", "location: loft", "location: vault")
    author.edit("encounters/indoors.md", "trembles", "shakes")
    left = "\n".join((await author.update(table)).left)
    assert [each for each in ("lantern", "bin", "Bo", "Cy", "indoors") if each not in left] == []
    assert (table.count("Kit", "lantern"), table.count("vault", "lantern"), table.count("Bo", "coin")) == (1, 0, 2)
    assert (table.thing("lantern").value, table.thing("bin").latch, table.thing("Bo").dead) == (9, "shut", True)
    assert [each.name for each in table.state.present(table.thing("vault").id)] == ["Dot"]
    assert "shakes" not in (await table.play("go to the loft")).text


async def test_ids_tell_a_rename_from_something_new(table, author):
    ada, bo = table.thing("Ada").id, table.thing("Bo").id
    author.edit("npcs/ada.md", "name: Ada", "name: Adela")
    author.write("npcs/niece.md", "---\nid: niece\nname: Ada\nlocation: loft\n---\n")
    author.edit("npcs/bo.md", "id: bo\nname: Bo", "id: bert\nname: Bert")
    author.edit("npcs/cy.md", "id: cy", "id: cook")
    author.edit("encounters/indoors.md", "id: indoors", "id: inside")
    done = await author.update(table)
    assert table.thing("Adela").id == ada != table.thing("Ada").id == table.state.named("subject", "Ada")
    assert table.thing("Bo").id == bo != table.thing("Bert").id
    assert any("person Bo stays" in line for line in done.left)
    assert not any("Cy" in line for line in done.brought)
    assert (await table.play("go to the loft")).text.count("The floor trembles.") == 1
    assert table.state.totals[table.thing("whip").id] == 1


async def test_what_is_removed_and_put_back_is_not_made_twice(table, author):
    text = (author.folder / "npcs/bo.md").read_text()
    (author.folder / "npcs/bo.md").unlink()
    author.edit("campaign.md", "The Mill", "The Old Mill")
    await author.update(table)
    author.write("npcs/bo.md", text)
    assert (await author.preview(table)).brought == ()
    assert (table.count("Bo", "coin"), table.count("Bo", "whip"), table.state.campaign.title) == (2, 1, "The Old Mill")


async def test_a_world_from_before_ids_were_journaled_is_updated_too(settings, models, pack, author):
    old = replace(pack, campaign=pack.campaign.model_copy(update={"ids": {}}))
    async with local_table(settings, models, old) as table:
        before = len(table.state.things), len(table.state.facts)
        author.edit("npcs/ada.md", "name: Ada", "name: Adela")
        author.edit("npcs/ada.md", "Monday", "Friday")
        author.edit("locations/vault.md", "sack of flour", "sack of rye flour")
        await author.update(table)
        assert (len(table.state.things), len(table.state.facts)) == before
        assert (table.count("Adela", "pie"), table.count("vault", "sack of rye flour")) == (2, 1)
        assert fact(table, "wheel").text == "The wheel broke on Friday."


async def test_only_what_was_previewed_is_applied(table, author):
    author.edit("locations/yard.md", "lantern, value: 2", "lantern, count: 0, value: 2")
    for change in (lambda: table.play("take the lantern"), lambda: asyncio.to_thread(author.write, "npcs/eve.md", EVE)):
        author.write("locations/cellar.md", CELLAR)
        token = (await author.preview(table)).token
        await change()
        digest = table.journal.digest
        with pytest.raises(UserError, match="changed since that preview"):
            await author.preview(table, token)
        assert table.journal.digest == digest


async def test_a_clash_with_a_player_s_name_refuses_all_of_it(table, author):
    await table.join("Eve")
    author.write("locations/cellar.md", CELLAR)
    author.write("npcs/eve.md", EVE)
    with pytest.raises(UserError, match="already has another person Eve"):
        await author.preview(table)
    with pytest.raises(UserError, match="made from the pack 'mill'"):
        await table.worlds.update(WORLD, edition_of(load_pack("salt-barrow")), None)


async def test_the_preview_names_what_it_sets_off_and_what_it_does_not_carry(table, author):
    author.write("encounters/now.md", "---\nid: now\nlocation: yard\ntext: A bell rings.\n---\n")
    author.edit("campaign.md", "[spiders]", "[]")
    extra = Extra(source="npcs/bo.md", event={"type": "followed"})
    edition = edition_of(load_pack(str(author.folder))).model_copy(update={"extras": (extra,)})
    preview = await table.worlds.update(WORLD, edition, None)
    assert preview.follows == ("The encounter `now` happens.",)
    assert "set in the panel" in preview.left[0]
    assert "npcs/bo.md" in preview.left[1]


async def test_the_command_works_through_a_host_and_without_one(table, host, author, settings, monkeypatch):
    async def command(*more):
        arguments = ["world", "update", WORLD, str(author.folder), "--data-dir", str(settings.data_dir), *more]
        return (await asyncio.to_thread(CliRunner().invoke, app, arguments, catch_exceptions=False)).output

    def busy(*_, **__):
        raise Busy("Another process has it open.")

    (notes := settings.data_dir / "hosts").mkdir(exist_ok=True)
    (notes / "1.json").write_text(f'{{"url": "{host.panel.url}", "token": "{OPERATOR_TOKEN}"}}')
    author.write("locations/cellar.md", CELLAR)
    with monkeypatch.context() as patched:
        patched.setattr(Shelf, "open", busy)  # The lock keeps out other processes only.
        preview = await command()
        assert "Nothing was changed" in preview
        assert "Updated" in await command("--apply", preview.split()[-1])
    assert table.thing("cellar")
    await table.worlds.shut()
    author.write("npcs/eve.md", EVE)
    assert "Add the person Eve." in await command("--yes")
    assert "nothing to bring" in await command("--yes")
    assert table.thing("Eve")


async def test_corrections_are_journaled_reach_the_prompts_and_outlast_an_update(table, host, standin, author):
    async def correct(kind, **body):
        assert (await host.operator("POST", f"worlds/{WORLD}/corrections/{kind}", body))[0] == 204

    await table.play('"Ada, what about the wheel?"')
    _, found = await host.operator("GET", f"worlds/{WORLD}/corrections?search=ada")
    await correct("fact", fact=fact(table, "wheel").id, text="The sluice jammed on Sunday.", reason="a slip")
    await correct("persona", who=found["personas"][0]["id"], character="You are gentle.")
    await correct("goods", holder=table.player, goods="coins", was=5, count=9)
    await correct("goods", holder=found["inventories"][0]["id"], goods="pie", was=2, count=0)
    assert "you have 9 coins" in (await table.news()).text
    author.edit("npcs/ada.md", "Monday", "Friday")
    author.edit("npcs/ada.md", "You are brisk.", "You are curt.\nvoice: You mumble.")
    assert len((await author.update(table)).left) == 2
    await table.play('"Ada, what about the sluice?"')
    prompt = next(text for text in map(text_of, reversed(standin.asked("persona"))) if "sluice jammed" in text)
    assert "You are gentle. You mumble." in prompt
    assert (table.count("Kit", "coin"), table.count("Ada", "pie")) == (9, 0)
    audit = {each["action"]: each for each in await table.worlds.audit(WORLD, 0)}
    assert audit["correct fact"]["arguments"]["was"] == {"text": "The wheel broke on Monday."}
    assert (audit["correct fact"]["reason"], audit["correct persona"]["caller"]) == ("a slip", "operator")


async def test_a_correction_that_would_break_a_rule_is_refused(table, host):
    await table.play('"I saw a heron steal the flour."')
    digest, said = table.journal.digest, next(each for each in table.state.facts.values() if each.speaker)
    for kind, body, words in [
        ("fact", {"fact": said.id, "text": "I stole it."}, "misquoted"),
        ("fact", {"fact": "#9999", "text": "So."}, "no such fact"),
        ("fact", {"fact": fact(table, "wheel").id, "text": " "}, "text"),
        ("persona", {"who": table.player, "character": "Meek."}, "their own"),
        ("persona", {"who": "nobody"}, "no Persona"),
        ("goods", {"holder": table.player, "goods": "coin", "was": 4, "count": 1}, "has 5 of them now"),
        ("goods", {"holder": table.player, "goods": "unicorn", "was": 0, "count": 1}, "no goods named"),
        ("goods", {"holder": table.player, "goods": "bin", "was": 0, "count": 1}, "only one"),
    ]:
        status, answer = await host.operator("POST", f"worlds/{WORLD}/corrections/{kind}", body)
        assert status in (409, 422)
        assert words in answer["detail"]
    assert table.journal.digest == digest
