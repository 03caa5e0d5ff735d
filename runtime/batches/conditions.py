"""An experiment's sweep, multiplied out, with every pack, script, class and setting loaded and checked."""

import hashlib
import inspect
import itertools
import json
import math
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from pydantic import JsonValue

from tablestage.config.errors import UserError
from tablestage.config.settings import Settings
from tablestage.runtime.batches.code import Code, located
from tablestage.runtime.batches.experiment import (
    MOST_CONDITIONS,
    MOST_SESSIONS,
    BadExperiment,
    Experiment,
    PlayerSpec,
    no_such_key,
    parsed,
    read_text,
)
from tablestage.runtime.batches.overriding import leaves, on_embedded, overridden, without_keys
from tablestage.runtime.content.packs import Pack, load_pack
from tablestage.runtime.play.prompting import Prompts
from tablestage.runtime.play.table.founding import must_suit

_SWEPT = ["pack", "player", "persona_policy", "settings"]
_PLAYER_KEYS = {"scripted": {"lines", "script", "repeat"}, "model": {"style"}, "python": {"use", "options"}}


@dataclass(frozen=True)
class Condition:
    id: str
    varied: dict[str, str]  # Each swept key's value here, in words.
    pack: Pack
    pack_source: str
    player: PlayerSpec  # A script's lines have been read into it.
    player_code: Code | None
    policy: Code | None
    settings: Settings

    @property
    def label(self) -> str:
        varied = (f"{key.removeprefix('settings.')} = {value}" for key, value in self.varied.items())
        return ", ".join(varied) or self.pack.campaign.title or self.pack.campaign.pack


def conditions_of(experiment: Experiment, host: Settings) -> list[Condition]:
    axes, folder = _axes(experiment), experiment.folder
    if (count := math.prod(map(len, axes.values()))) > MOST_CONDITIONS:
        raise BadExperiment("sweep", f"it makes {count} conditions, and {MOST_CONDITIONS} is the most")
    if (total := count * len(experiment.all_seeds)) > MOST_SESSIONS:
        raise BadExperiment("sessions", f"with the sweep that is {total:,}, and {MOST_SESSIONS:,} is the most")
    shared, pack_at, conditions = overridden(host, experiment.settings, folder), cache(load_pack), list[Condition]()
    words = {key: _in_words(key, values) for key, values in axes.items()}
    for picks in itertools.product(*(range(len(values)) for values in axes.values())):
        chosen = {key: axes[key][pick] for key, pick in zip(axes, picks, strict=True)}
        with _swept(dict(zip(axes, picks, strict=True))):
            own = experiment.changed(**{key: value for key, value in chosen.items() if key in _SWEPT})
            changes = {key.removeprefix("settings."): value for key, value in chosen.items() if key not in _SWEPT}
            settings = overridden(shared, changes, folder)
            _must_reach_its_models(settings)
            with _under("settings.lanes"):
                Prompts(settings)
            with _under("pack"):
                path = located(folder, own.pack)
                pack = pack_at(source := str(path.resolve()) if path.is_dir() else own.pack)
                must_suit(settings.data_dir, pack)
            player, code = _checked(own.player, folder)
            policy = None if own.persona_policy == "model" else Code(own.persona_policy, folder)
            if policy:
                _must_have(policy, "reply", {}, "persona_policy")
        varied = {key: words[key][pick] for key, pick in zip(axes, picks, strict=True)}
        conditions.append(Condition(f"c{len(conditions) + 1}", varied, pack, source, player, code, policy, settings))
    return conditions


def metrics_of(experiment: Experiment) -> list[Code]:
    metrics = [Code(each, experiment.folder) for each in experiment.metrics]
    for index, metric in enumerate(metrics):
        with _under(f"metrics[{index}]"):
            _must_take(metric.load(), metric.name, None)
            if metric.name in (each.name for each in metrics[:index]):
                raise UserError(f"another metric is named {metric.name}")
    return [Code(each.load()) for each in metrics]


def pack_digest(pack: Pack) -> str:
    parts = (each.model_dump_json(exclude_defaults=True) for each in (pack.campaign, *pack.commands))
    return hashlib.sha256("".join(parts).encode()).hexdigest()[:16]


def player_name(player: PlayerSpec) -> str:
    given = ", ".join(f"{key}={value}" for key, value in without_keys(player.options).items())
    detail = {"model": player.style, "scripted": Path(player.script).name, "python": given}.get(player.kind)
    kind = Code(player.use).name if player.use else player.kind
    return player.name or (f"{kind} ({detail})" if detail else kind)


def _axes(experiment: Experiment) -> dict[str, list[Any]]:
    axes: dict[str, list[Any]] = {}
    for key, values in leaves(experiment.sweep):
        first, _, rest = key.partition(".")
        if first in ("seed", "seeds"):
            raise BadExperiment(f"sweep.{key}", "every condition gets the same seeds; list them in `seeds`, at the top")
        if first in Settings.model_fields:
            raise BadExperiment(f"sweep.{key}", f"it is a setting, so write `settings.{key}`")
        if first not in _SWEPT:
            raise BadExperiment(f"sweep.{first}", no_such_key(first, _SWEPT))
        if bool(rest) != (first == "settings"):
            mend = f"list whole values under `{first}`" if rest else "name a setting, as in `settings.play.narration`"
            raise BadExperiment(f"sweep.{key}", mend)
        if not isinstance(values, list | tuple) or not values:
            raise BadExperiment(f"sweep.{key}", "give a list of the values to try")
        if len(values) > MOST_CONDITIONS:
            raise BadExperiment(f"sweep.{key}", f"{MOST_CONDITIONS} values are the most")
        if twice := [index for index, value in enumerate(values) if value in values[:index]]:
            raise BadExperiment(f"sweep.{key}[{twice[0]}]", "that value is there twice")
        if key in experiment.model_fields_set or key in axes:
            raise BadExperiment(f"sweep.{key}", f"`{key}` is also given on its own; keep one of them")
        axes[key] = list(values)
    return axes


def _in_words(key: str, values: list[Any]) -> list[str]:
    def worded(index: int, value: Any) -> str:
        if key in _SWEPT:
            with _swept({key: index}):
                own = parsed(Experiment, {key: value})
            policy = "model" if own.persona_policy == "model" else Code(own.persona_policy).name
            return {"pack": Path(own.pack).name or own.pack, "player": player_name(own.player)}.get(key, policy)
        shown: JsonValue = without_keys({(last := key.rpartition(".")[2]): value}).get(last, "(hidden)")
        return shown if isinstance(shown, str) and shown else json.dumps(shown, ensure_ascii=False, default=str)

    words = [worded(index, value) for index, value in enumerate(values)]
    return [f"{each} #{index + 1}" if words.count(each) > 1 else each for index, each in enumerate(words)]


def _checked(player: PlayerSpec, folder: Path) -> tuple[PlayerSpec, Code | None]:
    if stray := player.model_fields_set - {"kind", "name"} - _PLAYER_KEYS.get(player.kind, set()):
        raise BadExperiment(f"player.{min(stray)}", f"a {player.kind} player has no such key")
    if player.kind == "python":
        _must_have(code := Code(player.use, folder), "act", player.options, "player.use")
        return player, Code(code.load())  # Or an edit to its file would change the batch half-way.
    if player.kind == "scripted":
        if bool(player.lines) == bool(player.script):
            raise BadExperiment("player.lines", "a scripted player needs either `lines` or a `script` file")
        with _under("player.script" if player.script else "player.lines"):
            written = player.lines or read_text(located(folder, player.script)).splitlines()
            if not (lines := tuple(line.strip() for line in written if line.strip())):
                raise UserError("it has no lines")
        return player.model_copy(update={"lines": lines}), None
    return player, None


def _must_reach_its_models(settings: Settings) -> None:
    """Or a sweep of a lane's models would compare the embedded model with itself."""
    for name in on_embedded(settings):
        if settings.lanes.named(name).model:
            mend = "give the lane a `url`, or set `settings.model`"
            raise BadExperiment(f"settings.lanes.{name}.model", f"the embedded server has one model; {mend}")


def _must_have(code: Code, method: str, options: Mapping[str, Any], key: str) -> None:
    with _under(key):
        if not callable(getattr(kind := code.load(), method, None)):
            raise UserError(f"{code.name} must be a class with a method `{method}`")
    with _under(key.replace(".use", ".options")):
        _must_take(kind, code.name, **options)


def _must_take(function: Callable[..., Any], name: str, /, *arguments: Any, **options: Any) -> None:
    try:
        inspect.signature(function).bind(*arguments, **options)
    except (TypeError, ValueError) as error:
        raise UserError(f"{name} can't be called as it will be ({error})") from None


@contextmanager
def _under(key: str) -> Iterator[None]:
    try:
        yield
    except UserError as error:
        raise BadExperiment(key, str(error)) from None


@contextmanager
def _swept(picks: Mapping[str, int]) -> Iterator[None]:
    """If the value at fault came from the sweep, the refusal points there."""
    try:
        yield
    except BadExperiment as error:
        for key, pick in picks.items():
            if f"{error.key}.".startswith(f"{key}."):
                raise BadExperiment(f"sweep.{key}[{pick}]{error.key.removeprefix(key)}", error.reason) from None
            if key.startswith(f"{error.key}."):
                raise BadExperiment(f"sweep.{key}", error.reason) from None
        raise
