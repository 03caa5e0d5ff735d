"""Real turns on a real vLLM that the host starts itself. `make test-vllm` runs this; `make test` doesn't collect it."""

import json
import time
from dataclasses import replace

import psutil
import pytest

from tablestage.config.loading import load_settings
from tablestage.inference.requests import Chat, ModelError
from tablestage.inference.standalone import models_for
from tablestage.runtime.store.shelf import Shelf
from tests.conftest import MILL
from tests.fleets import GREETING, all_gone, eventually
from tests.hosts import is_alive, serving
from tests.table import seated
from tests.vllms import real_vllm

LINES = ('"Good day, everyone."', "some news of the harvest at last", '"How is the river today, everyone?"')


@pytest.mark.timeout(3600)
async def test_real_turns_are_played_prefixes_are_cached_and_a_kill_leaves_nothing(tmp_path, monkeypatch):
    monkeypatch.setenv("TABLESTAGE_VLLM", json.dumps(real_vllm()))
    monkeypatch.setenv("TABLESTAGE_POOL__SIZE", "3")
    monkeypatch.setenv("TABLESTAGE_PLAY__TURN_DEADLINE", "900")
    for lane in ("INTERPRET", "RULE", "PERSONA", "NARRATE"):
        monkeypatch.setenv(f"TABLESTAGE_LANES__{lane}__TIMEOUT", "600")
    settings, began, turns = load_settings(data_dir=tmp_path), time.monotonic(), []
    with serving(MILL, "--world", "real", "--data-dir", tmp_path, "--port", 0) as host:
        print(f"\nReady in {time.monotonic() - began:.0f} s.")
        async with seated(host.link) as (play, _):
            for line in LINES:
                began, played = time.monotonic(), await play(line)
                print(f"> {line}\n{played.text.strip()}\n({played.status}, {time.monotonic() - began:.0f} s)")
                turns.append((played.status, played.replies))
        assert "failed" not in dict(turns) and any(replies for _, replies in turns)

        async with models_for(settings) as beside:  # It joins the host's queue.
            with pytest.raises(ModelError, match="context"):
                await beside.text(replace(GREETING, messages=(Chat("user", "word " * 5000),)), [])

        [actor] = host.actors("Replica")
        servers = actor.children(recursive=True)
        assert any("EngineCore" in " ".join(each.cmdline()) for each in filter(is_alive, servers))
        assert {each.laddr.ip for each in _sockets(servers)} <= {"127.0.0.1", "::1", "::ffff:127.0.0.1"}
        worlds = host.actors("World")
        host.process.kill()
        await all_gone(servers)
        await eventually(lambda: not any(map(is_alive, worlds)))

    store = Shelf.of(settings).open("real")
    calls = [json.loads(entry.body) for entry in store.entries("call")]
    store.close()
    assert [each for each in calls if each["error"] or not each["prompt_tokens"]] == []
    readings = [json.loads(each["reply"]) for each in calls if each["lane"] == "interpret" and each["complete"]]
    cached = sum(each["cached_tokens"] or 0 for each in calls)
    print(f"{len(calls)} calls; {cached} of {sum(each['prompt_tokens'] or 0 for each in calls)} prompt tokens cached.")
    assert readings and cached > 0


def _sockets(processes):
    listening = (each for process in filter(is_alive, processes) for each in process.net_connections())
    return [each for each in listening if each.status == psutil.CONN_LISTEN]
