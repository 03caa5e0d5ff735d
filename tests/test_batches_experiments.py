"""Experiment files, and the command line's refusals."""

import pytest
from typer.testing import CliRunner

from tablestage.config.errors import UserError
from tablestage.config.loading import load_settings
from tablestage.gateway import research
from tablestage.gateway.cli.main import app
from tablestage.runtime.batches.conditions import conditions_of

MINE = """
class Walker:
    def __init__(self, pace=1):
        self.pace = pace
    def act(self, observation, seat):
        return "north"
def steps(session):
    return 1
def blind():
    return 1
"""


@pytest.fixture
def host(tmp_path):
    return load_settings(data_dir=tmp_path / "data", model_url="http://127.0.0.1:9/v1", model_key="the host's")


@pytest.fixture
def file(tmp_path):
    (tmp_path / "mine.py").write_text(MINE)
    (tmp_path / "raises.py").write_text("import nothing_of_the_kind")
    (tmp_path / "lines.txt").write_bytes("\ufefflook\r\n\r\n“Café?”\r\n".encode())
    return tmp_path / "trial.toml"


def test_a_sweep_is_multiplied_out_and_a_windows_file_reads_the_same(file, host):
    text = """
    seeds = [3, 5]
    settings.lanes.persona.temperature = 0.1
    [sweep]
    player = ["lines.txt", {kind = "python", use = "mine.py:Walker", options = {pace = 2}}]
    settings.lanes.persona.model = ["small", "large"]
    "settings.play.narration" = [false]
    """
    file.write_bytes(("\ufeff" + text.replace("\n", "\r\n")).encode())
    experiment = research.read_experiment(file)
    conditions = conditions_of(experiment, host)
    assert (experiment.name, experiment.all_seeds) == ("trial", (3, 5))
    assert [tuple(each.varied.values()) for each in conditions] == [
        (player, model, "false")
        for player in ("scripted (lines.txt)", "Walker (pace=2)")
        for model in ("small", "large")
    ]
    lane = conditions[1].settings.lanes.persona
    assert (lane.model, lane.temperature, lane.max_tokens) == ("large", 0.1, host.lanes.persona.max_tokens)
    assert conditions[0].player.lines == ("look", "“Café?”")


def test_the_hosts_key_does_not_follow_a_sweep_to_another_server(host):
    sweep = {"settings.model_url": [host.model_url, "http://127.0.0.1:10/v1"]}
    own, other = conditions_of(research.experiment(sweep=sweep), host)
    assert (own.settings.model_key, other.settings.model_key) == (host.model_key, None)


@pytest.mark.parametrize(
    ("text", "key", "words"),
    [
        ("turn = 5", "turn", "use `turns`"),
        ("turns = 0", "turns", "greater than or equal to 1"),
        ("turns = true", "turns", "integer"),
        ("sessions = '5'", "sessions", "integer"),
        ("seeds = [1, 1]", "seeds", "twice"),
        ("seeds = [1, -1]", "seeds[1]", "greater"),
        ("seeds = [1]\nsessions = 4", "seeds", "leave out `sessions`"),
        ("pack = 'nowhere'", "pack", "no pack 'nowhere'"),
        ("player = 'clever'", "player", '"random"'),
        ("player = {kind = 'clever'}", "player.kind", "'scripted'"),
        ("player = {kind = 'random', style = 'bold'}", "player.style", "no such key"),
        ("player = {kind = 'model', stile = 'bold'}", "player.stile", "use `style`"),
        ("player = {kind = 'scripted'}", "player.lines", "either"),
        ("player = 'gone.txt'", "player.script", "Can't read"),
        ("player = 'mine.py:Runner'", "player.use", "no class or function Runner"),
        ("player = 'mine.py:steps'", "player.use", "method `act`"),
        ("player = 'raises.py:Any'", "player.use", "nothing_of_the_kind"),
        ("player = {kind = 'python', use = 'mine.py:Walker', options = {speed = 1}}", "player.options", "speed"),
        ("persona_policy = 'mine.py:Walker'", "persona_policy", "method `reply`"),
        ("metrics = 'mine.py:steps'", "metrics", "list"),
        ("metrics = ['mine.py:steps', 'mine.py:blind']", "metrics[1]", "can't be called"),
        ("[settings.play]\nnaration = false", "settings.play.naration", "use `narration`"),
        ("[settings]\nport = 1", "settings.port", "no bearing"),
        ("settings.play = 3", "settings.play", "table"),
        ("settings.play.warm_caches = true", "settings.play.warm_caches", "never warms"),
        ("settings.lanes.persona.template = 'gone.jinja'", "settings.lanes", "gone.jinja"),
        ("settings.lanes.dream.model = 'x'", "settings.lanes.dream", "no such key"),
        ("sweep.packs = ['a']", "sweep.packs", "use `pack`"),
        ("sweep.seed = [1, 2]", "sweep.seed", "same seeds"),
        ("sweep.pack = 'dark-light'", "sweep.pack", "list"),
        ("sweep.pack = []", "sweep.pack", "list"),
        ("sweep.pack = ['dark-light', 'nowhere']", "sweep.pack[1]", "no pack"),
        ("sweep.player = ['random', {kind = 'model', lines = ['a']}]", "sweep.player[1].lines", "no such key"),
        ("sweep.player = ['random', 'random']", "sweep.player[1]", "twice"),
        ("pack = 'dark-light'\nsweep.pack = ['salt-barrow']", "sweep.pack", "keep one"),
        ("sweep.lanes.persona.model = ['a']", "sweep.lanes.persona.model", "`settings.lanes.persona.model`"),
        ("sweep.settings.lanes.rule.top_p = [1, 7]", "sweep.settings.lanes.rule.top_p[1]", "less than"),
        (
            f"sweep.settings.play.max_reactions = {[*range(20)]}\nsweep.settings.pool.size = {[*range(20)]}",
            "sweep",
            "400",
        ),
        ("sessions = 100000\nsweep.player = ['random', 'model']", "sessions", "200,000"),
    ],
)
def test_a_bad_experiment_is_refused_by_its_key_before_anything_starts(file, host, tmp_path, text, key, words):
    file.write_text(text)
    with pytest.raises(UserError) as refusal:
        research.simulate(file, tmp_path / "out", settings=host)
    assert f"`{key}`: " in str(refusal.value) and words in str(refusal.value) and "\n" not in str(refusal.value)
    assert not (tmp_path / "out").exists()


def test_a_lanes_model_needs_a_server_that_can_serve_it(tmp_path):
    sweep = {"settings.lanes.persona.model": ["a", "b"]}
    with pytest.raises(UserError, match=r"`sweep\.settings\.lanes\.persona\.model\[0\]`: the embedded server has one"):
        conditions_of(research.experiment(sweep=sweep), load_settings(data_dir=tmp_path))


@pytest.mark.parametrize(
    ("content", "words"),
    [(b"", "is empty"), (b"turns = ", "not TOML"), ("turns = 1".encode("utf-16"), "UTF-8"), (b"#" * 2**20, "is over")],
    ids=range(4),
)
def test_a_file_that_is_no_experiment_is_refused(file, content, words):
    file.write_bytes(content)
    with pytest.raises(UserError, match=words):
        research.read_experiment(file)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--sessions", "0"], "--sessions: input should be greater"),
        (["--player", "random", "--style", "bold"], "--style is for"),
        (["--experiment", "trial.toml", "dark-light"], "`sweep.pack`: it is swept"),
        (["--replay", "all"], "holds no batch"),
        (["nowhere"], "no pack 'nowhere'"),
    ],
)
def test_the_command_names_a_mistake(file, tmp_path, monkeypatch, arguments, words):
    file.write_text("sweep.pack = ['dark-light', 'salt-barrow']")
    monkeypatch.chdir(tmp_path)
    shared = ["--out", "out", "--data-dir", "data", "--model-url", "http://127.0.0.1:9/v1"]
    error = CliRunner().invoke(app, ["simulate", *arguments, *shared]).exception
    assert isinstance(error, UserError) and words in str(error)
