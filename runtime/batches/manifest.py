"""What a batch was run with. It holds no key, so it can be published with the results."""

import hashlib
import json
import os
import platform
from collections.abc import Sequence
from datetime import UTC, datetime
from importlib.metadata import version
from typing import Any

from pydantic import BaseModel

from tablestage.inference.fleet.layout import choose
from tablestage.runtime.batches.code import Code
from tablestage.runtime.batches.conditions import Condition, pack_digest, player_name
from tablestage.runtime.batches.experiment import Experiment
from tablestage.runtime.batches.overriding import RECORDED, leaves, on_embedded, without_keys
from tablestage.runtime.batches.records import Json, Row

FORMAT_VERSION = 1

_PACKAGES = ("tablestage", "ray", "duckdb", "pydantic", "xllamacpp")
# These can't change a finished session, so a batch may resume under others.
_FREE = ("url", "model_url", "engine_url", "timeout", "turn_deadline", "template", "pool", "embedded", "pack_source")


class Variant(Row):
    """One row for each combination of the sweep's values."""

    condition: str
    """`c1`, `c2` and so on."""
    label: str
    """What sets it apart."""
    varied: dict[str, str]
    """Each swept key's value."""
    pack: str
    """The pack's id."""
    pack_source: str
    """Its folder or shipped name."""
    pack_digest: str
    """Of its content."""
    player: Json
    """The player's description."""
    persona_policy: str
    """`model`, or the class's name."""
    models: dict[str, str] = {}
    """By lane, as its server names it."""
    on_embedded: list[str]
    """The lanes that used the embedded server."""
    templates: dict[str, str]
    """By lane, a digest of any template of your own."""
    settings: Json
    """All that bear on play, without keys."""


class Run(BaseModel):
    """One start or resumption."""

    started: datetime
    versions: dict[str, str]
    machine: str
    code: dict[str, str | None]  # A digest of each of the researcher's classes and functions.


class Manifest(BaseModel):
    format_version: int = FORMAT_VERSION
    name: str
    turns: int
    seeds: list[int]
    metrics: list[str]
    conditions: list[Variant]
    runs: list[Run] = []

    def difference(self, other: "Manifest") -> str | None:
        """The first key that makes the other another experiment."""
        if len(self.conditions) != len(other.conditions):
            return "sweep"
        own, theirs = self._identity(), other._identity()
        return next((key for key in own | theirs if own.get(key) != theirs.get(key)), None)

    def _identity(self) -> dict[str, Any]:
        conditions = {
            each.condition: each.model_dump(exclude={"models", "label", "varied"}) for each in self.conditions
        }
        facts = leaves(self.model_dump(include={"turns", "seeds"}) | conditions)
        return {key: value for key, value in facts if set(key.split(".")).isdisjoint(_FREE)}


def manifest_of(experiment: Experiment, conditions: Sequence[Condition], metrics: Sequence[Code]) -> Manifest:
    code = [*metrics, *(code for each in conditions for code in (each.player_code, each.policy) if code)]
    run = Run(
        started=datetime.now(UTC).replace(microsecond=0),
        versions={name: version(name) for name in _PACKAGES} | {"python": platform.python_version()},
        machine=f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores",
        code={each.name: each.digest() for each in code},
    )
    return Manifest(
        name=experiment.name or conditions[0].pack.campaign.pack,
        turns=experiment.turns,
        seeds=list(experiment.all_seeds),
        metrics=[each.name for each in metrics],
        conditions=[_variant(each) for each in conditions],
        runs=[run],
    )


def _variant(condition: Condition) -> Variant:
    settings, player = condition.settings, condition.player
    described = {
        **player.model_dump(include={"kind", "lines", "repeat", "style", "options"}, exclude_defaults=True),
        "name": player_name(player),
    }
    templates = {name: lane.template for name, lane in settings.lanes if lane.template}
    return Variant(
        condition=condition.id,
        label=condition.label,
        varied=condition.varied,
        pack=condition.pack.campaign.pack,
        pack_source=condition.pack_source,
        pack_digest=pack_digest(condition.pack),
        # An option that is an object is named by its class: its repr may hold a key, or differ from run to run.
        player=json.loads(json.dumps(without_keys(described), default=lambda value: type(value).__name__)),
        persona_policy=condition.policy.name if condition.policy else "model",
        on_embedded=[*on_embedded(settings)] if choose(settings).backend == "embedded" else [],
        templates={name: hashlib.sha256(file.read_bytes()).hexdigest()[:16] for name, file in templates.items()},
        settings=without_keys(settings.model_dump(mode="json", include=RECORDED)),
    )
