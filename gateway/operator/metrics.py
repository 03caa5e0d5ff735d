"""The host's figures in Prometheus's terms. No label holds a table's name or anyone's words."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import accumulate
from typing import get_args

from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily, Metric
from prometheus_client.registry import Collector
from prometheus_client.utils import floatToGoString

from tablestage.gateway.readiness import OK, Verdict
from tablestage.inference.fleet.access import ServerStatus
from tablestage.inference.requests import Urgency
from tablestage.proto.dev import Actor
from tablestage.proto.messages import TurnStatus
from tablestage.runtime.play.load import BOUNDS, ShardLoad, Timings

_Values = Mapping[tuple[object, ...], float]  # By the values of the labels.


@dataclass(frozen=True)
class Figures(Collector):
    verdict: Verdict
    shards: list[ShardLoad]  # Empty while one doesn't answer.
    servers: list[ServerStatus]  # Empty without a router.
    actors: list[Actor]

    def collect(self) -> Iterable[Metric]:
        return [each for part in (self._host, self._turns, self._lanes, self._pool, self._router) for each in part()]

    def _host(self) -> Iterator[Metric]:
        verdict = self.verdict
        yield _gauge("ready", "1 when every check passes.", "", {(): verdict.ready})
        passed: _Values = {(name,): found == OK for name, found in verdict.checks.items()}
        yield _gauge("check_ok", "1 when this check of readiness passes.", "check", passed)
        yield _gauge("turns_set_aside", "Turns that could not be read.", "", {(): len(verdict.set_aside)})
        restarts: _Values = {(each.name,): each.restarts for each in self.actors if each.state != "DEAD"}
        yield _counter("actor_restarts", "Times that Ray has restarted an actor.", "actor", restarts)

    def _turns(self) -> Iterator[Metric]:
        worlds = [(n, each.world) for n, each in enumerate(self.shards)]
        clocks = [(n, each.clock) for n, each in enumerate(self.shards)]
        yield _gauge("tables_open", "Tables in memory.", "shard", {(n,): w.open for n, w in worlds})
        yield _gauge("tables_at_play", "With a connection or a turn.", "shard", {(n,): w.at_play for n, w in worlds})
        yield _counter("tables_unloaded", "For being idle.", "shard", {(n,): w.unloaded for n, w in worlds})
        stages = ("queued", "playing", "narrating")
        open_turns: _Values = {(n, stage): getattr(c, stage) for n, c in clocks for stage in stages}
        yield _gauge("turns_open", "Turns under way.", "shard stage", open_turns)
        closed: _Values = {(n, status): w.closed[status] for n, w in worlds for status in get_args(TurnStatus)}
        yield _counter("turns", "Turns closed.", "shard status", closed)
        yield _histogram("turn_seconds", "From an input to its close.", "shard", {(n,): c.turns for n, c in clocks})
        yield _histogram("turn_wait_seconds", "Behind other turns.", "shard", {(n,): c.waits for n, c in clocks})

    def _lanes(self) -> Iterator[Metric]:
        lanes = [((n, name), lane) for n, each in enumerate(self.shards) for name, lane in each.world.lanes.items()]
        yield _histogram("model_call_seconds", "With any wait.", "shard lane", {at: lane.calls for at, lane in lanes})
        yield _counter("model_failures", "Calls that failed.", "shard lane", {at: lane.failed for at, lane in lanes})
        kinds = ("prompt", "cached", "output")
        tokens: _Values = {(*at, kind): getattr(lane, f"{kind}_tokens") for at, lane in lanes for kind in kinds}
        yield _counter("tokens", "As the server counts them. Cached are among prompt.", "shard lane kind", tokens)

    def _pool(self) -> Iterator[Metric]:
        for family, name, meaning in (
            (_gauge, "size", "Persona actors."),
            (_gauge, "busy", "Those that are writing."),
            (_gauge, "waiting", "Replies that wait for one."),
            (_counter, "leases", "Times that one was used."),
            (_counter, "rebinds", "Times that one was taken from another subject."),
            (_counter, "waits", "Times that all were busy."),
            (_counter, "wait_seconds", "Time spent waiting for one."),
        ):
            values: _Values = {(n,): getattr(each.pool, name) for n, each in enumerate(self.shards)}
            yield family(f"pool_{name}", meaning, "shard", values)

    def _router(self) -> Iterator[Metric]:
        if not (servers := self.servers):
            return
        waiting: _Values = {(s.name, each): s.waiting.get(each, 0) for s in servers for each in get_args(Urgency)}
        yield _gauge("router_waiting", "Calls in the queue.", "server urgency", waiting)
        oldest: _Values = {(s.name,): s.longest_wait for s in servers}
        yield _gauge("router_longest_wait_seconds", "Of the calls in the queue.", "server", oldest)
        yield _gauge("router_full", "1 when new tables are refused.", "server", {(s.name,): s.full for s in servers})
        for name, meaning in (("granted", "Calls let in."), ("refused", "Calls refused."), ("moved", "Tables moved.")):
            yield _counter(f"router_{name}", meaning, "server", {(s.name,): getattr(s, name) for s in servers})
        replicas = [((server.name, each.name), each) for server in servers for each in server.replicas]
        states: _Values = {(*at, each.state): 1 for at, each in replicas}
        yield _gauge("replica_state", "1 for its state.", "server replica state", states)
        for family, name, meaning in (
            (_gauge, "slots", "Calls that it takes at once."),
            (_gauge, "running", "Calls that it has."),
            (_gauge, "tables", "Tables that stick to it."),
            (_counter, "restarts", "Times that it was started again."),
        ):
            yield family(f"replica_{name}", meaning, "server replica", {at: getattr(r, name) for at, r in replicas})


def _gauge(name: str, meaning: str, labels: str, values: _Values) -> Metric:
    return _filled(GaugeMetricFamily(f"tablestage_{name}", meaning, labels=labels.split()), values)


def _counter(name: str, meaning: str, labels: str, values: _Values) -> Metric:
    return _filled(CounterMetricFamily(f"tablestage_{name}", meaning, labels=labels.split()), values)


def _filled(family: GaugeMetricFamily | CounterMetricFamily, values: _Values) -> Metric:
    for at, value in values.items():
        family.add_metric([*map(str, at)], value)
    return family


def _histogram(name: str, meaning: str, labels: str, values: Mapping[tuple[object, ...], Timings]) -> Metric:
    family = HistogramMetricFamily(f"tablestage_{name}", meaning, labels=labels.split())
    bounds = [floatToGoString(bound) for bound in BOUNDS]  # type: ignore[no-untyped-call]
    for at, timings in values.items():
        family.add_metric([*map(str, at)], [*zip(bounds, accumulate(timings.counts), strict=True)], timings.seconds)
    return family
