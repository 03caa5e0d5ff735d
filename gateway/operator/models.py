"""The panel's Models section: replicas and their queues, and orders to add, drain or swap them during play."""

from fastapi import APIRouter

from tablestage.inference.fleet.access import Access, FleetStatus, Order
from tablestage.inference.fleet.asking import fleet_status, send_order


def model_routes(access: Access) -> APIRouter:
    router = APIRouter(prefix="/api/models")

    @router.get("")
    async def status() -> FleetStatus:
        return await fleet_status(access)

    @router.post("", status_code=202)
    async def order(order: Order) -> None:
        await send_order(access, order)

    return router
