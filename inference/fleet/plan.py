"""All that is settled about a host's models before Ray starts. Whatever can be refused is refused here."""

import json
import secrets
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from pydantic import SecretStr

from tablestage.config.errors import UserError
from tablestage.config.ports import LOOPBACK, free_port
from tablestage.config.private import write_private
from tablestage.config.settings import DEFAULT_MODEL, Endpoint, Settings, Share
from tablestage.inference.embedded.supervisor import Launch
from tablestage.inference.fleet.access import Access
from tablestage.inference.fleet.asking import fleet_status
from tablestage.inference.fleet.cards import visible_cards
from tablestage.inference.fleet.layout import Group, Spec, choose, hosts_lanes, lay_out

_UNLIMITED = 4096


@dataclass(frozen=True)
class Plan:
    access: Access
    description: str
    launch: Launch | None = None  # The embedded server, when calls go straight to it.
    groups: tuple[Group, ...] = ()  # What is behind the router.
    speech_gpus: float | None = None  # What vLLM leaves for speech.

    def speech_share(self, settings: Settings, gpus: float) -> Share:
        return settings.speech_share(0 if self.speech_gpus == 0 else gpus)


def prepare(settings: Settings, *, batch: bool = False, alone: bool = False) -> Plan:
    """`alone` is for a command that starts no Ray. It has no speech, as a batch has none."""
    choice, lanes = choose(settings), hosts_lanes(settings)
    head = None if alone else settings.cluster.address
    access, limits = Access(choice.backend, batch=batch), settings.admission
    if choice.backend == "vllm":
        groups, speech = lay_out(settings, visible_cards(), here=head is None, speech=not (batch or alone))
        words = f"vLLM: {'; '.join(map(_in_words, groups))} (its logs go to {settings.data_dir / 'model-logs'})"
        plan = Plan(access, words, None, tuple(groups), speech)
    elif choice.backend == "embedded":
        model, why = settings.model or DEFAULT_MODEL, choice.passed_over
        plan = Plan(access, f"the embedded model {model}" + (f" (not vLLM: {why})" if why else ""))
        launch = None if head else Launch.prepare(settings)  # On a cluster, the node that runs it fetches it.
        if launch and not limits.limits:
            access = replace(access, own=dict.fromkeys(lanes, launch.endpoint))
            return replace(plan, access=access, launch=replace(launch, yields=True) if batch else launch)
        spec = Spec("embedded", model, limits.at_once or settings.embedded.slots, settings.shares.model_server.gpus)
        plan = replace(plan, groups=(Group("embedded", lanes, (spec,)),))
    else:
        plan = Plan(access, settings.model_url or "the lanes' own servers")
        if not (limits.limits and lanes):
            return plan
        spec = Spec("external", settings.model_url or "", limits.at_once or _UNLIMITED)
        plan = replace(plan, groups=(Group("external", lanes, (spec,)),))
    address = settings.cluster.own_ip if head else LOOPBACK
    router = Endpoint(url=url_of(address, free_port(0, address)), key=SecretStr(secrets.token_urlsafe(24)))
    return replace(plan, access=_through(router, plan))


async def beside_a_host(settings: Settings, plan: Plan) -> Plan:
    """Work that shares a data folder with a live host, and wants the same models, joins that host's queue."""
    wanted = {lane: group.specs[0].model for group in plan.groups for lane in group.lanes}
    if plan.access.backend == "external" and settings.model_url:
        wanted = dict.fromkeys(hosts_lanes(settings), settings.model_url)
    if not wanted:
        return plan
    with suppress(OSError, ValueError, UserError):  # There is no note, or its host has gone.
        access = _through(Endpoint.model_validate_json(_note(settings).read_bytes()), plan)
        servers = (await fleet_status(access)).servers
        served = {(lane, each.model) for server in servers for lane in server.lanes for each in server.replicas}
        if served.issuperset(wanted.items()):
            return Plan(access, "the running host's models, behind its tables")
    return plan


def leave_note(settings: Settings, router: Endpoint) -> None:
    assert router.key
    write_private(_note(settings), json.dumps({"url": router.url, "key": router.key.get_secret_value()}))


def take_note_back(settings: Settings, router: Endpoint) -> None:
    with suppress(OSError, ValueError):
        if Endpoint.model_validate_json(_note(settings).read_bytes()) == router:  # A later host's note stays.
            _note(settings).unlink()


def url_of(address: str, port: int) -> str:
    return f"http://{f'[{address}]' if ':' in address else address}:{port}/v1"


def _note(settings: Settings) -> Path:
    return settings.data_dir / "model-router.json"


def _through(router: Endpoint, plan: Plan) -> Access:
    own = {
        lane: Endpoint(url=router.url, model=group.specs[0].model)
        for group in plan.groups
        for lane in group.lanes
        if plan.access.backend != "external"
    }
    return replace(plan.access, router=router, own=own)


def _in_words(group: Group) -> str:
    count, gpus = len(group.specs), sum(spec.gpus for spec in group.specs)
    where = f"{gpus:g} GPU{'s' * (gpus > 1)}" if gpus else "the CPU"
    return f"{group.specs[0].model}, {count} replica{'s' * (count > 1)} on {where}"
