"""A large table's values stay text until they are used, and nobody can tell."""

import json

import pytest

from tablestage.runtime.content.packs import STARTER, load_pack
from tablestage.runtime.store import journal as journals
from tablestage.runtime.store import snapshots
from tablestage.runtime.store.snapshots import plain, state_from, text_of
from tests.table import WORLD, local_table


@pytest.mark.parametrize("large", [0, 10**6])
def test_a_state_comes_back_equal_and_in_order(bench, monkeypatch, large):
    monkeypatch.setattr(snapshots, "LARGE", large)
    bench.state.flags["odd\n\u2028 𝔁"] = "line\nbreak"
    before = json.dumps(plain(bench.state))
    back = state_from(text_of(bench.state))
    assert text_of(back) == text_of(bench.state)
    assert back == bench.state and json.dumps(plain(back)) == before


async def test_play_is_the_same_when_every_table_is_dormant(settings, models, monkeypatch, tmp_path):
    pack, endings = load_pack(STARTER), []
    for large, every in ((10**6, 10**6), (0, 5)):
        monkeypatch.setattr(snapshots, "LARGE", large)
        monkeypatch.setattr(journals, "SNAPSHOT_EVERY", every)
        own = settings.model_copy(update={"data_dir": tmp_path / str(large)})
        for lines in (['"What of the wreck, Jory?"', "attack Jory"], ["/undo", "wait 9 hours", "/recap"]):
            async with local_table(own, models, pack) as table:
                await table.play(*lines)
                await table.settled()
                ending = [await table.worlds.report(WORLD, kind) for kind in ("verify", "json", "markdown")]
                ending.append(await table.worlds.maps_for(WORLD, table.player))
                assert isinstance(table.state.things, dict) == bool(large)
        endings.append(ending)
    assert endings[0] == endings[1]
