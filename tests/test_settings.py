from importlib.resources import files

import pytest

from tablestage.config.errors import UserError
from tablestage.config.loading import load_settings
from tablestage.config.logs import configure_logs
from tablestage.config.ports import free_port
from tablestage.runtime.play.prompting import Prompts


def test_flags_beat_the_environment_which_beats_the_file(tmp_path, monkeypatch):
    file = tmp_path / "settings.toml"
    file.write_bytes(b'\xef\xbb\xbfmodel = "file"\r\nport = 1\r\n[lanes.persona]\r\ntop_p = 0.5\r\nmax_tokens = 9\r\n')
    monkeypatch.setenv("TABLESTAGE_MODEL", "environment")
    monkeypatch.setenv("TABLESTAGE_PORT", "2")
    monkeypatch.setenv("TABLESTAGE_LANES__PERSONA__MAX_TOKENS", "33")
    settings = load_settings(file, model="flag", port=None)
    assert (settings.model, settings.port) == ("flag", 2)
    persona = settings.lanes.persona
    assert (persona.top_p, persona.max_tokens, persona.temperature) == (
        0.5,
        33,
        load_settings().lanes.persona.temperature,
    )


@pytest.mark.parametrize(
    "url", ["http://127.0.0.1:8", "http://127.0.0.1:8/v1/", "http://127.0.0.1:8/v1/chat/completions"]
)
def test_a_server_s_address_can_be_typed_as_people_type_it(url):
    assert load_settings(model_url=url).model_url == "http://127.0.0.1:8/v1"


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("modle = 'x'", "modle: there is no such setting"),
        ("[lanes.persona]\ntemperature = 9", "lanes.persona.temperature"),
        ("model_url = 'localhost:8000'", "give an address such as"),
        ("port = ", "line 1|end of document"),
        ("stop_seconds = inf", "stop_seconds: .* finite"),
        ("shares.world.cpus = 1e300", "shares.world.cpus"),
        ("cache_dir = '~nobody-here/cache'", "cache_dir: .* home folder"),
        ("model_key = '“secret”'", "model_key: a key is one line of ASCII"),
        ("metrics_key = 'short'", "metrics_key: .* 16"),
        pytest.param("port = " + "[" * 5000, "is not TOML", id="nested"),
    ],
)
def test_a_bad_setting_is_named(tmp_path, text, complaint):
    (tmp_path / "settings.toml").write_text(text)
    with pytest.raises(UserError, match=complaint):
        load_settings(tmp_path / "settings.toml")


def test_every_shipped_profile_loads():
    profiles = list(files("tablestage.config").joinpath("profiles").iterdir())
    assert len({load_settings(profile).model_dump_json() for profile in profiles}) == len(profiles) > 1


def test_a_host_s_template_replaces_a_lane_s_and_what_fills_it_stays_text(tmp_path):
    (tmp_path / "narrate.jinja").write_text("{{ system }}Be brief.{{ user }}{{ place }}")
    prompts = Prompts(load_settings(lanes={"narrate": {"template": tmp_path / "narrate.jinja"}}))
    rendered = prompts.render("narrate", place="{{ system }}{{ 7*7 }}")
    assert [(chat.role, chat.content) for chat in rendered] == [
        ("system", "Be brief."),
        ("user", "{{ system }}{{ 7*7 }}"),
    ]


def test_ports_chosen_ahead_differ_and_are_not_those_that_the_system_hands_out():
    ports = [free_port() for _ in range(50)]
    assert (len(set(ports)), max(ports) < 32_768) == (50, True)


def test_what_was_pasted_with_a_space_or_a_line_break_is_the_same_setting():
    lanes = {"rule": {"url": " http://127.0.0.1:9 ", "key": "own\r\n"}}
    settings = load_settings(model_url="http://127.0.0.1:8/v1 ", engine_key="secret\n", lanes=lanes)
    assert (settings.model_url, settings.engine_key.get_secret_value()) == ("http://127.0.0.1:8/v1", "secret")
    assert (settings.lanes.rule.url, settings.lanes.rule.key.get_secret_value()) == ("http://127.0.0.1:9/v1", "own")


def test_a_log_that_cannot_be_written_is_named(tmp_path):
    with pytest.raises(UserError, match="Change log_file"):
        configure_logs("error", tmp_path / "missing" / "host.log")
