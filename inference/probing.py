"""Whether every lane has a server that could take a call. No model is run to find out."""

import asyncio
from typing import get_args

import aiohttp

from tablestage.config.errors import UserError
from tablestage.config.settings import Endpoint, LaneName, Settings
from tablestage.inference.connections import authorization, new_session, proxy_for
from tablestage.inference.fleet.access import Access
from tablestage.inference.fleet.asking import fleet_status
from tablestage.inference.lanes import Models
from tablestage.inference.requests import ModelError

_BRIEFLY = aiohttp.ClientTimeout(total=2)


async def check_models(settings: Settings, access: Access) -> None:
    """Raises a `UserError` that names the lanes without one. A fallback that answers will do."""
    models, names = Models(settings, access), get_args(LaneName)
    own = {lane for lane in names if models.endpoint(lane) == access.own.get(lane)}
    servers = {
        lane: [*filter(None, (None if lane in own else models.endpoint(lane), settings.lanes.named(lane).fallback))]
        for lane in names
    }
    endpoints = list({each for listed in servers.values() for each in listed})
    async with new_session() as session:
        answers = await asyncio.gather(*(_answers(session, each) for each in endpoints))
    up = {each for each, answered in zip(endpoints, answers, strict=True) if answered}
    fleet = (await fleet_status(access)).servers if own or access.router else []
    served = own & {lane for server in fleet if server.can_serve for lane in server.lanes}
    if down := [lane for lane in names if lane not in served and up.isdisjoint(servers[lane])]:
        raise UserError(f"No model server is ready for these lanes: {', '.join(down)}. Run `tablestage doctor`.")


async def _answers(session: aiohttp.ClientSession, endpoint: Endpoint) -> bool:
    """A server that has no list of models may still chat. One that refuses the key won't."""
    url = f"{endpoint.url}/models"
    try:
        async with session.get(
            url, headers=authorization(endpoint.key), proxy=proxy_for(url), timeout=_BRIEFLY, allow_redirects=False
        ) as response:
            return response.status in (200, 404, 405, 429)
    except (aiohttp.ClientError, TimeoutError, ModelError, ValueError):
        return False
