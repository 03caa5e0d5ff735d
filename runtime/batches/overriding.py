"""An experiment's settings, laid over the host's."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, get_args

import regex

from tablestage.config.errors import UserError
from tablestage.config.settings import LaneName, Settings
from tablestage.runtime.batches.code import located
from tablestage.runtime.batches.experiment import BadExperiment, no_such_key, parsed

# What bears on play. The manifest holds these, and a replay reads them back.
RECORDED = {"model", "model_url", "engine_url", "lanes", "embedded", "play", "pool"}
_SETTABLE = sorted(RECORDED | {"model_key", "engine_key", "shares", "vllm", "admission"})
_KEY_OF = {"url": "key", "model_url": "model_key", "engine_url": "engine_key"}
_SECRET = regex.compile(r"(?i)(?:^|[._-]|api)(?:key|secret|password|token)$|^authorization$")
_DEEPEST = 8


def overridden(base: Settings, changes: Mapping[str, Any], folder: Path) -> Settings:
    """Keys may be dotted. A server's key never follows a change of address to another server."""
    merged, changed = base.model_dump(), dict(leaves(changes))
    for key, value in sorted(changed.items(), key=lambda change: change[0].rpartition(".")[2] not in _KEY_OF):
        *path, last = key.split(".")
        if (first := [*path, last][0]) not in _SETTABLE:
            reason = "it has no bearing on a batch" if first in Settings.model_fields else no_such_key(first, _SETTABLE)
            raise BadExperiment(f"settings.{first}", reason)
        if key == "play.warm_caches" and value:
            raise BadExperiment(f"settings.{key}", "a batch never warms caches, because its players never pause")
        section = merged
        for part in path:
            section[part] = section[part] if isinstance(section.get(part), dict) else {}
            section = section[part]
        if last in _KEY_OF and section.get(last) not in (None, value, f"{value}/v1"):
            section[_KEY_OF[last]] = None
        try:
            section[last] = located(folder, value) if last == "template" and isinstance(value, str) else value
        except UserError as error:
            raise BadExperiment(f"settings.{key}", str(error)) from None
    merged["play"] = merged["play"] | {"warm_caches": False} if isinstance(merged["play"], dict) else merged["play"]
    return parsed(Settings, merged | {"image_url": None}, "settings")  # Nobody would look at the pictures.


def on_embedded(settings: Settings) -> list[LaneName]:
    return [name for name in get_args(LaneName) if not (settings.model_url or settings.lanes.named(name).url)]


def leaves(tree: Mapping[str, Any], under: tuple[str, ...] = ()) -> Iterator[tuple[str, Any]]:
    """Each value that is no table, by its dotted key."""
    for key, value in tree.items():
        path = (*under, *str(key).split("."))
        if len(path) > _DEEPEST:
            raise BadExperiment(".".join(path[:_DEEPEST]), "it is nested too deeply")
        if isinstance(value, Mapping):
            yield from leaves(value, path)
        else:
            yield ".".join(path), value


def without_keys(tree: Mapping[str, Any]) -> dict[str, Any]:
    return {
        key: without_keys(value) if isinstance(value, Mapping) else value
        for key, value in tree.items()
        if not _SECRET.search(str(key))
    }
