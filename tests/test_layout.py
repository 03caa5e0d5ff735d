"""Which backend a host chooses, and how it lays replicas out on its cards."""

import sys
from pathlib import Path

import pytest

from tablestage.config.errors import UserError
from tablestage.config.loading import load_settings
from tablestage.gateway.cli.doctor import examine
from tablestage.inference.fleet.layout import choose
from tablestage.inference.fleet.plan import prepare
from tablestage.inference.fleet.vllm import cause_in
from tests.fleets import fake_cards

PROFILES = Path(__file__).parent.parent / "config" / "profiles"


@pytest.fixture
def planned(monkeypatch, tmp_path):
    def plan(gibs, file=None, servers=None, **flags):
        fake_cards(monkeypatch, *(f"{gib}/{gib}" for gib in gibs))
        vllm = {"python": sys.executable} | ({"servers": servers} if servers else {})
        return prepare(load_settings(file, data_dir=tmp_path, vllm=vllm, **flags))

    return plan


def shares(plan):
    return [spec.gpus for group in plan.groups for spec in group.specs], plan.speech_gpus


@pytest.mark.parametrize(
    ("gibs", "model"),
    [([8], "4B-AWQ"), ([16], "8B-AWQ"), ([24], "14B-AWQ"), ([48], "32B-AWQ"), ([80], "32B-FP8"), ([80, 16], "8B-AWQ")],
)
def test_a_model_is_recommended_by_the_smallest_card(planned, gibs, model):
    assert {spec.model for spec in planned(gibs).groups[0].specs} == {f"Qwen/Qwen3-{model}"}


def test_every_card_gets_a_replica_and_speech_a_quarter_of_the_last(planned):
    assert shares(planned([24] * 3)) == ([1, 1, 0.75], 0.25)
    assert shares(planned([24] * 3, speech={"enabled": False})) == ([1, 1, 1], 0)
    assert shares(planned([24] * 3, shares={"speech_to_text": {"gpus": 1}})) == ([1, 1], 1)


def test_speech_falls_back_to_the_cpu_when_tensor_parallel_groups_take_every_card(planned):
    plan = planned([24] * 4, servers={"main": {"gpus": 2}})
    assert shares(plan) == ([2, 2], 0)
    assert plan.speech_share(load_settings(), 4).gpus == 0


@pytest.mark.parametrize(
    ("profile", "gibs", "expected"),
    [
        ("one-gpu", [24], ([0.85], 0.15)),
        ("several-gpus", [24] * 4, ([0.75, 1, 1, 1], 0.25)),
        ("large-model", [80] * 2, ([2], 0)),
    ],
)
def test_each_profile_fits_the_machine_that_it_is_for(planned, profile, gibs, expected):
    assert shares(planned(gibs, PROFILES / f"{profile}.toml")) == expected


@pytest.mark.parametrize(
    ("cards", "vllm", "model", "why"),
    [
        ((), {}, None, ""),
        ((), {"python": sys.executable}, None, "no GPU was found"),
        (("24/24",), {}, None, "it is not installed; see docs/gpus.md"),
        (("4/4",), {"python": sys.executable}, None, "the Test Card has too little memory"),
        (("24/24",), {"python": sys.executable}, "mine.gguf", "the model is a GGUF file"),
    ],
)
def test_the_embedded_server_is_chosen_with_the_reason(monkeypatch, tmp_path, cards, vllm, model, why):
    fake_cards(monkeypatch, *cards)
    monkeypatch.setitem(sys.modules, "vllm", None)
    monkeypatch.setattr(sys, "prefix", str(tmp_path))
    choice = choose(load_settings(vllm=vllm, model=model))
    assert (choice.backend, choice.passed_over) == ("embedded", why)


def test_the_environment_of_make_vllm_is_found_without_a_setting(monkeypatch, tmp_path):
    fake_cards(monkeypatch, "24/24")
    (tmp_path / "vllm/bin").mkdir(parents=True)
    (tmp_path / "vllm/bin/python").symlink_to(sys.executable)
    monkeypatch.setattr(sys, "prefix", str(tmp_path))
    assert prepare(load_settings()).access.backend == "vllm"


def test_on_a_cluster_the_router_is_at_this_nodes_address_and_the_cards_may_be_elsewhere(planned):
    cluster = {"address": "127.0.0.3:6380", "ip": "127.0.0.2", "token": "sixteen-letters!"}
    plan = planned([], servers={"main": {"model": "fake/small", "replicas": 3, "gpus": 2}}, cluster=cluster)
    assert plan.access.router.url.startswith("http://127.0.0.2:") and shares(plan)[0] == [2, 2, 2]


def test_cards_that_the_host_may_not_use_are_not_counted(planned, monkeypatch):
    fake_cards(monkeypatch, "8/8", "80/80")
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "1")
    assert prepare(load_settings(vllm={"python": sys.executable})).description.startswith("vLLM: Qwen/Qwen3-32B-FP8, 1")


@pytest.mark.parametrize(
    ("servers", "complaint"),
    [
        ({"a": {"replicas": 3}}, r"need 1 \+ 1 \+ 0.75 GPUs, which don't fit on 2"),
        ({"a": {"gpus": 0.6, "replicas": 3}}, "don't fit on 2"),
        ({"a": {"gpus": 1.5}}, "a whole number"),
        ({"a": {"gpus": 0}}, "Name a model"),
        ({"a": {"lanes": ["personas"]}}, "no lane 'personas'"),
        ({"a": {"lanes": ["persona"]}}, "No server has the interpret lane"),
        ({"a": {"lanes": ["rule"]}, "b": {"lanes": ["rule"]}}, "both list the rule lane"),
        ({"a": {}, "b": {}}, "Only one can take the rest"),
        ({"a": {"args": ["--tensor_parallel_size=2"]}}, "sets --tensor-parallel-size itself"),
        ({"../a": {}}, "a server's name"),
    ],
)
def test_a_layout_that_cannot_work_is_refused_before_anything_starts(planned, servers, complaint):
    with pytest.raises(UserError, match=complaint):
        planned([24, 24], servers=servers)


@pytest.mark.parametrize(
    ("log", "cause"),
    [
        ("/opt/v/bin/python: Error while finding module (ModuleNotFoundError: No module named 'vllm')", "Install vLLM"),
        ("usage: entry.py [-h]\nentry.py: error: unrecognized arguments: --fast", "--fast. Check the server's `args`"),
        ("", "It wrote nothing"),
    ],
)
def test_the_cause_is_found_in_a_log(log, cause):
    assert cause in cause_in(log)


async def test_doctor_lists_the_cards_and_finds_a_python_without_vllm(monkeypatch, tmp_path):
    fake_cards(monkeypatch, "3/24")
    (python := tmp_path / "python").write_text("#!/bin/sh\nexit 1\n")
    python.chmod(0o755)
    findings = [each async for each in examine(load_settings(data_dir=tmp_path, vllm={"python": python}))]
    assert ("ok", "GPU 0: Test Card, 3.0 of 24.0 GiB free") in findings
    assert findings[-1][0] == "FAIL" and "has no vLLM" in findings[-1][1]
    python.write_text("#!/bin/sh\necho 0.32.0\n")
    findings = [each async for each in examine(load_settings(data_dir=tmp_path, vllm={"python": python}))]
    assert [text[:24] for level, text in findings if level == "FAIL"] == ["GPU 0 (Test Card) has 3."]
