"""The caller's end of the router. A slot is an open connection, so a caller that dies frees its own."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import aiohttp

from tablestage.config.errors import UserError
from tablestage.config.settings import Endpoint
from tablestage.inference.connections import authorization, new_session
from tablestage.inference.fleet.access import Access, Answer, Ask, FleetStatus, Grant, Order
from tablestage.inference.fleet.access import ReplicaStatus as Replica
from tablestage.inference.fleet.access import ServerStatus as Server
from tablestage.inference.requests import ModelError

_BRIEFLY = aiohttp.ClientTimeout(total=5)


@asynccontextmanager
async def slot(session: aiohttp.ClientSession, router: Endpoint, ask: Ask, patience: float) -> AsyncIterator[Grant]:
    """`patience` is how long to wait for a router that is not listening yet."""
    response = None
    try:
        try:
            response = await _asked(session, router, ask, patience)
            response.raise_for_status()
            answer = Answer.model_validate_json(await response.content.readline())
        except (aiohttp.ClientError, ValueError) as error:
            raise ModelError("model_down", "The host that runs the model has stopped.") from error
        if answer.refusal:
            raise ModelError(answer.refusal.code, answer.refusal.text)
        assert answer.grant
        yield answer.grant
    finally:
        if response:
            response.close()


async def health_of(session: aiohttp.ClientSession, url: str) -> int | None:
    """Both vLLM and llama.cpp answer `/health` without a key, and with 503 while they can't serve."""
    try:
        async with session.get(f"{url.removesuffix('/v1')}/health", timeout=_BRIEFLY, allow_redirects=False) as reply:
            return reply.status
    except (aiohttp.ClientError, TimeoutError):
        return None


async def is_down(session: aiohttp.ClientSession, url: str) -> bool:
    return await health_of(session, url) in (None, 503)


async def fleet_status(access: Access) -> FleetStatus:
    """Replicas, loads and queues. Servers that the host neither runs nor queues for are not listed."""
    async with new_session() as session:
        if access.router:
            return FleetStatus.model_validate_json(await _reply(session, access.router, "status"))
        if (embedded := next(iter(access.own.values()), None)) is None:
            return FleetStatus(backend=access.backend)
        replica = Replica(name="embedded", model=embedded.model or "", state="ready", slots=0, url=embedded.url)
        if await is_down(session, embedded.url):
            replica.state = "starting"
        server = Server(name="embedded", lanes=list(access.own), replicas=[replica])
        return FleetStatus(backend=access.backend, servers=[server])


async def send_order(access: Access, order: Order) -> None:
    if access.router is None or access.backend == "external":
        raise UserError("This host runs no replicas. See docs/gpus.md.")
    async with new_session() as session:
        await _reply(session, access.router, "orders", order)


async def _asked(session: aiohttp.ClientSession, router: Endpoint, ask: Ask, patience: float) -> aiohttp.ClientResponse:
    deadline = asyncio.get_running_loop().time() + patience
    while True:
        try:
            return await session.post(f"{router.url}/slots", json=ask.model_dump(), headers=authorization(router.key))
        except aiohttp.ClientConnectorError:
            if asyncio.get_running_loop().time() >= deadline:
                raise
            await asyncio.sleep(0.2)


async def _reply(session: aiohttp.ClientSession, router: Endpoint, path: str, order: Order | None = None) -> str:
    method, body = ("POST", order.model_dump()) if order else ("GET", None)
    try:
        async with session.request(
            method, f"{router.url}/{path}", json=body, headers=authorization(router.key), timeout=_BRIEFLY
        ) as response:
            text = await response.text()
    except (aiohttp.ClientError, TimeoutError):
        raise UserError("The models' router doesn't answer. The host may be starting or stopping.") from None
    if response.status != 200:
        raise UserError(text)
    return text
