"""Writes the world that every later version must open: `python -m tests.keepsake tests/kept/NAME`.

It is played on the stand-in model and the bundled rules, and holds as many kinds of event and entry as play can make.
"""

import asyncio
import json
import sys
import tarfile
import tempfile
from contextlib import closing
from pathlib import Path
from typing import get_args
from unittest.mock import patch

from tablestage.config.loading import load_settings
from tablestage.config.logs import configure_logs
from tablestage.gateway.cli.keeper import Keeper
from tablestage.inference.lanes import Models
from tablestage.proto import messages as m
from tablestage.proto.directors import Priority
from tablestage.runtime.content.editions import edition_of
from tablestage.runtime.kernel.commands import CorrectPersona
from tablestage.runtime.rules.characters import Characters
from tablestage.runtime.store import snapshots
from tablestage.runtime.store.interface import Kind
from tablestage.runtime.store.journal import EVENT
from tablestage.runtime.store.library import Entry, Library
from tablestage.runtime.store.roster import Member, Person, Roster
from tablestage.runtime.store.shelf import Shelf
from tests.agents import agent_at
from tests.fights import current, ready_made
from tests.hamlets import edited
from tests.standin import StandIn
from tests.table import WORLD, local_table
from tests.vaults import seeded, written

_OBSERVATION = "observations: [{name: sky, readings: [{text: The sky is clear.}]}]\nrides:"
ADDED = [
    ("campaign.md", "rides:", _OBSERVATION),
    ("campaign.md", "id: hamlet", "id: hamlet\ntitle: The Hamlet\nlines: [spiders]"),
    ("locations/green.md", "  - {to: barn,", "  - {to: pit}\n  - {to: ditch}\n  - {to: well}\n  - {to: barn,"),
    ("locations/green.md", "things:", "findable: [{id: ruts, text: Ruts lead east., about: [grass]}]\nthings:"),
    ("locations/barn.md", "key: box-key}", "key: box-key, cases: {look: [{effects: [{flag: peeked}]}]}}"),
    *((f"locations/{id}.md", "", f"---\nid: {id}\n---\n") for id in ("pit", "ditch", "well")),
    ("npcs/frog.md", "", "---\nid: frog\nhostile: true\nlocation: pit\nstat_block_ref: Frog\n---\n"),
    ("npcs/rat.md", "", "---\nid: rat\ncount: 3\nhostile: true\nlocation: ditch\nstat_block_ref: Rat\n---\n"),
    ("npcs/vee.md", "", "---\nid: vee\nname: Vee\nlocation: green\nthings: [{id: bun, name: bun, count: 9, value: 1}]\n"
     "offers: [{gives: bun, wants: coin, price: 2}]\n---\n"),
    ("encounters/nail.md", "", "---\nid: nail\nlocation: barn\ntext: A nail!\neffects: [{rules: {damage: 1}}]\n---\n"),
    ("encounters/down.md", "", "---\nid: down\nending: Down the Well\nwhen: [{at: well}]\ntext: It ends.\n---\n"),
]  # fmt: skip
LATER = [
    ("locations/fair.md", "name: fair", "name: fair\ndescription: Stalls and bunting."),
    ("npcs/zed.md", "", "---\nid: zed\nname: Zed\nlocation: fair\n---\n"),
]
VAULT = {
    "Places/Ford.md": "---\ntype: place\n---\nThe Ford is a shallow crossing. [[Wen]] keeps it.",
    "People/Wen.md": "---\ntype: npc\nlocation: '[[Ford]]'\n---\nWen is the keeper of the [[Ford]].",
}


async def known_of(table):
    """What must read the same in any later version."""
    state, histories = table.state, {}
    for person, id in sorted(table.worlds._turns(WORLD).table.seats.items()):
        frames = table.worlds._turns(WORLD).table.mail.story(id)
        told = (m.Frame.model_validate_json(each.body) for each in frames)
        histories[person] = [f"{each.sequence} {each.type} {each.payload.get('text', '')}".strip() for each in told]
    people = [state.things[id] for id in state.minds]
    return {
        "digest": table.journal.digest,
        "counts": [table.journal.seq, state.rolls, state.clock, len(state.facts)],
        "standing": {each.name: [each.status, each.place and state.things[each.place].name] for each in people},
        "goods": {
            state.things[holder].name: {state.things[id].name: count for id, count in held.items()}
            for holder, held in state.holdings.items()
        },
        "fight": [state.things[each.id].name for fight in state.fights for each in fight.fighters],
        "grid": (await table.worlds.maps_for(WORLD, table.player))[1].rows,
        "histories": histories,
    }


async def _undo(table):
    await table.play("/undo")
    if (await table.worlds.view_for(WORLD, table.ash.player)).consent_for:
        await table.ash.play("/yes")


async def _first_evening(table, standin):
    await table.play("Vee, how is trade?", "/again", "buy a bun from Vee", "I search the grass", "Vee, you are a fool")
    await table.play("I ask Vee about the river")
    await table.ash.play(
        "/whisper Kit 雨が来る", "/ooc back in five", "/roll 2d6+1", "/proll d20", "I nod", "follow Kit"
    )
    await table.play("give a coin", "Vee", "take the punt")
    await _undo(table)
    standin.will("persona", '"The offal is squirming."')
    await table.clock.flag(WORLD, (await table.play("Vee, what is in the buns?"))[-1].turn, "eels")
    await table.play("go to the barn", "open the tin box", "look at the tin box", "go to the green", "go to the well")
    await _undo(table)
    await table.play("go to the pit")
    while table.state.fights:
        if (await (player := current(table)[0]).play("attack the frog")).status == "refused":
            await player.play("done")
    await table.play("go to the green", "/end")


async def _second_evening(table, folder):
    edition = edition_of(edited(folder, *ADDED, *LATER))
    await table.worlds.update(WORLD, edition, (await table.worlds.update(WORLD, edition, None)).token)
    correction = CorrectPersona(by="operator", who=table.thing("Vee").id, character="You are cheerful.")
    await table.worlds.correct(WORLD, correction, "She seemed glum.")
    await table.govern(veils=["storms"])
    watch = await agent_at(table, subject=table.thing("watch").id, scope="director")
    await watch.act(Priority(text="tithe"))
    for large in (snapshots.LARGE, 40):  # The second snapshot is laid out as a large world's is.
        with patch.object(snapshots, "LARGE", large):
            earlier = table.journal._snapshot_at
            while table.journal._snapshot_at == earlier:
                await table.play("wait a day")
    await table.play("go to the ditch")
    assert (await current(table)[0].play("step north")).status == "completed"
    await table.worlds.accept(WORLD, table.player, "open", m.PlayerInput(text="/roll d100"))


async def _people(table, settings):
    roster, library = Roster.of(settings), Library.of(settings)
    roster.list_table(WORLD, "The Hamlet")
    roster.set_member(Member(WORLD, roster.save(Person("ash", "Ash", may_host=False)).id, "player", kicked=False))
    roster.set_member(Member(WORLD, roster.save(Person("rex", "Rex", may_host=False)).id, "player", kicked=True))
    roster.set_password(WORLD, "open sesame")
    characters = await Characters.of(table.rules.engine)
    first, second, *_ = characters.ready_made()
    library.add([Entry(person="ash", character=first, status="approved")])
    library.add([Entry(person="ash", character=second, status="pending_review", source="own")])
    library.draft("ash", characters.engine_name)
    return {
        "key": roster.new_key("ash"),
        "invite": roster.standing_invite(WORLD, "spectator").code,
        "token": roster.new_grant(WORLD, "agent", table.thing("watch").id, "watch", "director")[0],
        "library": [[second.name, "pending_review"], [first.name, "approved"]],
    }


def _unmade(shelf):
    """The kinds of event and entry that neither world holds."""
    kinds = {*EVENT.json_schema()["discriminator"]["mapping"], *get_args(Kind)}
    for name in shelf.names():
        with closing(shelf.open(name)) as store:
            kinds -= {json.loads(each.body)["type"] for each in store.records()}
            kinds -= {each.entry.kind for each in store.log()}
    return sorted(kinds)


def _anonymous(member):
    return member.replace(uid=0, gid=0, uname="", gname="", deep=False)


async def write(out, scratch):
    (scratch / "hamlet" / "encounters").mkdir(parents=True)
    async with StandIn().serving() as standin:
        settings = load_settings(data_dir=scratch / "data", model_url=standin.url)
        models = Models(settings)
        async with local_table(settings, models, edited(scratch, *ADDED), seated=False) as table:
            await table.join("Kit", "host", await ready_made(table, "fighter"), voice="Clipped.")
            table.kit = table
            table.ash = await table.join("Ash", "ash", await ready_made(table, "cleric"))
            await table.watch()
            await _first_evening(table, standin)
            await _second_evening(table, scratch)
            known = {"people": await _people(table, settings), "world": await known_of(table)}
        await models.close()
        await seeded(settings, written(scratch / "Ford", VAULT), exclude=(), name="draft")
    out.mkdir(parents=True)  # What has been kept is never written again.
    Keeper(settings).export(WORLD, out / "world.tablestage")
    (out / "known.json").write_text(json.dumps(known, indent=1, ensure_ascii=False) + "\n", encoding="utf-8")
    with tarfile.open(out / "data.tar.xz", "w:xz") as archive:
        for name in ("worlds", "roster.sqlite", "library.sqlite"):
            archive.add(settings.data_dir / name, name, filter=_anonymous)
    print(f"Wrote {out}. Kinds of event and entry that it lacks: {', '.join(_unmade(Shelf.of(settings))) or 'none'}.")


if __name__ == "__main__":
    configure_logs("error")
    with tempfile.TemporaryDirectory() as scratch:
        asyncio.run(write(Path(sys.argv[1]), Path(scratch)))
