"""Our own parsers, on seeded damage. Set FUZZ_ROUNDS to go on for longer."""

import gzip
import json
import os
import re
from contextlib import suppress
from random import Random

import pytest

from tablestage.config.errors import UserError
from tablestage.gateway.cli.keeper import Keeper
from tablestage.proto import agents as a
from tablestage.proto import messages as m
from tablestage.runtime.batches.conditions import conditions_of, metrics_of
from tablestage.runtime.batches.experiment import read_experiment
from tablestage.runtime.content.packs import load_pack
from tablestage.runtime.play.table.inspecting import latest_lines
from tablestage.runtime.play.table.turns import Turns
from tablestage.runtime.play.table.unpacking import rehearse
from tablestage.runtime.play.table.unreadable import set_aside_unreadable
from tablestage.runtime.store import snapshots
from tablestage.runtime.store.journal import chained
from tablestage.runtime.store.parcel import opened_parcel
from tests.agents import GUILD, agent_at
from tests.table import WORLD, local_table

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", "25"))
ODD = [None, True, -1, 0, 7, 2**70, 1.5, "", "#1", "#999", "{", "{}", "[]", "\0", "雨", [], [[]], {}, {"a": {}}]


def damaged(value, chance):
    """With one part, however deep, changed or gone. JSON that is held as text counts as parts too."""
    if isinstance(value, str) and value[:1] == "{" and chance.random() < 0.8:
        return json.dumps(damaged(json.loads(value), chance), separators=(",", ":"))
    if not (isinstance(value, list | dict) and value) or chance.random() < 0.05:
        return chance.choice(ODD)
    value, key = value.copy(), chance.choice(list(value) if isinstance(value, dict) else range(len(value)))
    value[key] = damaged(value[key], chance)
    if chance.random() < 0.1:
        del value[key]
    return value


@pytest.fixture
async def parcel(settings, models, pack, tmp_path):
    """Its label, events and entries."""
    async with local_table(settings, models, pack) as table:
        await table.play("give a coin", "Ada", "/again", "take the lantern", "/undo", "/roll d6", "/end")
    Keeper(settings).export(WORLD, file := tmp_path / "sound")
    label, *rows = map(json.loads, gzip.decompress(file.read_bytes()).splitlines())
    return label, rows[: label["events"]], rows[label["events"] :]


def rehearsed(file, label, events, entries):
    """With its digests made good, or the chain alone would stop it."""
    digest = ""
    events = [[seq, body, digest := chained(digest, str(body))] for seq, body, _ in events]
    file.write_text("\n".join(map(json.dumps, [label, *events, *entries])))
    with opened_parcel(file) as opened:
        return rehearse(opened)


def test_a_damaged_parcel_is_refused_or_makes_a_table_that_opens(parcel, settings, tmp_path):
    kinds, opened = sorted({row[0] for row in parcel[2]}), 0
    for seed in range(ROUNDS):
        chance, (label, events, entries) = Random(seed), (part.copy() for part in parcel)
        if seed % 8 == 0:
            label = damaged(label, chance)
        elif seed % 8 < 3:
            seq, body, _ = chance.choice(events)
            events[seq - 1] = seq, damaged(body, chance), ""
        else:
            kind = chance.choice(kinds)
            at = chance.choice([at for at, row in enumerate(entries) if row[0] == kind])
            entries[at] = damaged(entries[at], chance)
        with suppress(UserError):
            set_aside_unreadable(table := rehearsed(tmp_path / "w", label, events, entries), None)
            Turns(table, settings.play)
            opened += bool(latest_lines(table, 30) and table.mail.page(table.state.players[0], m.PageRequest()))
    assert 0 < opened < ROUNDS


@pytest.mark.parametrize(
    ("kind", "column", "value"), [("seat", 3, "#999"), ("question", 2, "{}"), ("events", 2, "many"), ("audit", 2, "[")]
)
def test_a_parcel_whose_table_log_would_stop_play_is_refused(parcel, tmp_path, kind, column, value):
    next(row for row in parcel[2] if row[0] == kind)[column] = value
    with pytest.raises(UserError, match="is damaged: its table log"):
        rehearsed(tmp_path / "w", *parcel)


def test_a_damaged_snapshot_is_a_value_error_or_the_same_kind_of_state(bench, monkeypatch):
    texts = [snapshots.text_of(bench.state)]
    monkeypatch.setattr(snapshots, "LARGE", 3)
    texts.append(snapshots.text_of(bench.state))
    for seed in range(ROUNDS * 4):
        text = (chance := Random(seed)).choice(texts)
        at = chance.randrange(len(text))
        with suppress(ValueError):
            state = snapshots.state_from(
                text[:at] + chance.choice(["", "A", "é", "}"]) + text[at + 1 :] * (seed % 5 > 0)
            )
            assert len(state.things) == len(bench.state.things) or text is texts[0], seed


KEYS = """name pack player player.kind player.script player.lines player.use player.options persona_policy turns
sessions seed seeds metrics concurrency settings settings.play settings.play.narration settings.lanes
settings.lanes.rule.template settings.lanes.rule.url settings.lanes.rule.url.key settings.model_url settings.pool.size
settings.vllm settings."" sweep sweep.pack sweep.player sweep.persona_policy sweep.settings sweep.settings.play
sweep.settings.lanes.rule sweep.settings.lanes.rule.template sweep.settings.model settings.lanes.rule"""
VALUES = [
    "true", "-1", "3", "9" * 5000, "nan", "1979-05-27", '""', '"x"', '"\\u0000.txt"', '"~nobody-here/x.txt"',
    f'"{"x" * 300}.txt"', f'"{"x" * 300}.py:X"', '":X"', '".x:X"', '"random"', '"scripted"', '"python"',
    '"."', "[]", "{}", '{kind = "scripted", lines = [" "]}', '{"" = 1}', "{a = {b = 1}}",
]  # fmt: skip


def test_a_careless_experiment_is_read_or_refused_in_one_line(settings, tmp_path):
    for seed in range(ROUNDS * 4):
        chance, lines = Random(seed), {"pack": json.dumps(str(GUILD))}
        for key in chance.sample(KEYS.split(), chance.randint(1, 2)):
            listed = chance.random() < (0.8 if key.startswith("sweep") else 0.15)
            lines[key] = f"[{', '.join(chance.sample(VALUES, 2))}]" if listed else chance.choice(VALUES)
        if "sweep.pack" in lines:
            del lines["pack"]
        (file := tmp_path / "trial.toml").write_text("\n".join(f"{key} = {value}" for key, value in lines.items()))
        try:
            outcome = f"{len(conditions_of(trial := read_experiment(file), settings))} {len(metrics_of(trial))}"
        except UserError as error:
            outcome = str(error)
        assert re.fullmatch(r".+", outcome), lines


@pytest.mark.parametrize("path", ["\\u0000.txt", "~nobody-here/x.txt", "x" * 300 + ".txt"], ids=["nul", "home", "long"])
@pytest.mark.parametrize("key", ["pack", "player", "settings.lanes.rule.template"])
def test_a_path_that_can_t_be_opened_is_refused_by_its_key(settings, tmp_path, key, path):
    pack = f"pack = {json.dumps(str(GUILD))}\n" * (key != "pack")
    (file := tmp_path / "trial.toml").write_text(f'{pack}{key} = "{path}"')
    with pytest.raises(UserError, match=f"`{key}.*is no path"):
        conditions_of(read_experiment(file), settings)


async def test_any_directive_or_act_ends_visibly_and_leaves_a_sound_world(settings, models):
    names = [
        "Hob",
        "mule",
        "Kit",
        "rope",
        "penny",
        "shed",
        "quay",
        "lane",
        "cage",
        "attic",
        "Sly",
        "#3",
        "the",
        "{actor}",
    ]
    async with local_table(settings, models, load_pack(str(GUILD))) as table:
        guild = await agent_at(table, subject=table.thing("Ferrymen's Guild").id, scope="director")
        actor, statuses = await agent_at(table), set()
        for seed in range(ROUNDS * 2):
            pick, verb = (
                (chance := Random(seed)).choice,
                table.state.verbs[Random(seed).choice(list(table.state.verbs))],
            )
            roles = {role: pick(names) for role in verb.roles if chance.random() < 0.9}
            deed = {
                "verb": verb.verb,
                "roles": roles,
                "counts": {role: pick([1, 2, 10**9]) for role in list(roles)[: seed % 2]},
            }
            directive = {
                "kind": pick(["priority", "allocation", "offer", "posture", "request", "request"]),
                "member": pick(names[:3]), "stance": "wary", "count": pick([1, 10**9]), "place": pick([None, *names]),
                **{key: pick(names) for key in ("goods", "gives", "wants", "toward")},
            }  # fmt: skip
            directive |= deed if directive["kind"] == "request" and seed % 3 else {"text": pick(names)}
            agent, what = (guild, {"directive": directive}) if seed % 4 else (actor, {"affordance": deed})
            based_on = (await agent.observe()).number
            outcome = await agent.send(a.Act.model_validate(what | {"based_on": based_on, "seconds": 60}), a.Outcome)
            assert outcome.status == "completed" or (outcome.status == "refused" and outcome.reason), (what, outcome)
            assert m.Error.type not in [each.type for each in outcome.effects], what
            statuses.add(outcome.status)
        assert (statuses, "verified" in table.journal.verify()) == ({"completed", "refused"}, True)
