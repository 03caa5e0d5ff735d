"""The router: hands out slots on replicas, over HTTP. Prompts and replies never pass through it."""

import asyncio
import hmac
import time
from collections import Counter
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from urllib.parse import urlsplit

from aiohttp import web
from aiohttp.typedefs import Handler

from tablestage.config.errors import UserError
from tablestage.config.ports import listen_on
from tablestage.config.settings import Settings
from tablestage.inference.fleet import access as a
from tablestage.inference.fleet.keeping import Fleet
from tablestage.inference.fleet.plan import Plan
from tablestage.inference.fleet.queueing import RANKS, Replica, Ticket
from tablestage.inference.fleet.runs import Placer

TICK = 0.1


@asynccontextmanager
async def routing(settings: Settings, plan: Plan, placer: Placer) -> AsyncIterator[None]:
    """Serves the plan's replicas. It listens from the first, so that calls can wait for them to start."""
    fleet = Fleet(settings, plan, placer)
    router = _Router(plan, fleet, placer)
    app = web.Application(middlewares=[router.guard])
    app.add_routes(
        [
            web.post("/v1/slots", router.slot),
            web.get("/v1/status", router.status),
            web.post("/v1/orders", router.order),
        ]
    )
    runner = web.AppRunner(app, handler_cancellation=True, shutdown_timeout=0.1, access_log=None)
    async with AsyncExitStack() as stack:
        await runner.setup()
        stack.push_async_callback(runner.cleanup)
        stack.push_async_callback(fleet.stop)
        stack.callback(asyncio.create_task(_keep_time(fleet)).cancel)
        assert plan.access.router
        address = urlsplit(plan.access.router.url)
        await web.SockSite(runner, listen_on(address.port or 0, address.hostname or ""), backlog=1024).start()
        await fleet.start()
        yield


async def _keep_time(fleet: Fleet) -> None:
    while True:
        await asyncio.sleep(TICK)
        fleet.tick(time.monotonic())


class _Router:
    def __init__(self, plan: Plan, fleet: Fleet, placer: Placer) -> None:
        assert plan.access.router and plan.access.router.key
        self._authorization = f"Bearer {plan.access.router.key.get_secret_value()}".encode()
        self._backend, self._fleet, self._placer = plan.access.backend, fleet, placer
        self._queues = {lane: fleet.queues[group.name] for group in plan.groups for lane in group.lanes}

        @web.middleware
        async def guard(request: web.Request, handler: Handler) -> web.StreamResponse:
            given = request.headers.get("Authorization", "").encode(errors="replace")
            if not hmac.compare_digest(given, self._authorization):
                raise web.HTTPUnauthorized(text="The router needs its key.")
            try:
                return await handler(request)
            except UserError as error:
                raise web.HTTPConflict(text=str(error)) from None

        self.guard = guard

    async def slot(self, request: web.Request) -> web.StreamResponse:
        ask = a.Ask.model_validate_json(await request.read())
        queue, answers = self._queues[ask.lane], asyncio.Queue[a.Answer]()
        ticket = Ticket(ask, lambda got: answers.put_nowait(self._answer(ask, got)), time.monotonic())
        response = web.StreamResponse()
        response.force_close()
        try:
            queue.enter(ticket, ticket.since)
            self._fleet.wake(queue, ticket.since)
            answer = await answers.get()
            await response.prepare(request)
            await response.write(answer.model_dump_json().encode() + b"\n")
            if answer.grant:  # Hanging up cancels this. A caller whose machine has died never hangs up.
                await asyncio.sleep(ask.seconds + 1)
        except ConnectionError:
            pass
        finally:
            queue.leave(ticket, time.monotonic())
        return response

    async def order(self, request: web.Request) -> web.Response:
        self._fleet.obey(a.Order.model_validate_json(await request.read()))
        return web.Response()

    async def status(self, request: web.Request) -> web.Response:
        servers = [self._server(name, time.monotonic()) for name in self._fleet.queues]
        status = a.FleetStatus(backend=self._backend, queued=True, gpus=self._placer.cards(), servers=servers)
        return web.json_response(text=status.model_dump_json())

    def _answer(self, ask: a.Ask, got: Replica | a.Refusal) -> a.Answer:
        if isinstance(got, a.Refusal):
            return a.Answer(refusal=got)
        grant = a.Grant(replica=got.name, priority=RANKS[ask.urgency] if got.spec.backend == "vllm" else None)
        if got.serving:
            grant.url, grant.model, grant.key = got.serving.url, got.spec.model, self._fleet.key
        return a.Answer(grant=grant)

    def _server(self, name: str, now: float) -> a.ServerStatus:
        queue = self._fleet.queues[name]
        homes = queue.homes(now)
        replicas = [
            a.ReplicaStatus(
                name=each.name,
                model=each.spec.model,
                state=each.state,
                slots=each.spec.slots,
                gpus=each.spec.gpus,
                cards=list(each.serving.cards) if each.serving else [],
                url=each.serving.url if each.serving else "",
                running=each.running,
                tables=homes[each] if each.state == "ready" else 0,
                restarts=each.restarts,
                problem=each.problem,
            )
            for each in queue.replicas
        ]
        return a.ServerStatus(
            name=name,
            lanes=list(self._fleet.groups[name].lanes),
            replicas=replicas,
            waiting=Counter(ticket.ask.urgency for ticket in queue.waiting),
            longest_wait=round(queue.longest_wait(now), 2),
            full=queue.is_full(now),
            granted=queue.granted,
            refused=queue.refused,
            moved=queue.moved,
        )
