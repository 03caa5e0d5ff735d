from contextlib import AsyncExitStack

from tablestage.config.loading import load_settings
from tablestage.inference.lanes import Models
from tests.standin import StandIn, lane_of
from tests.table import local_table


async def test_each_lane_can_have_its_own_server_and_none_is_given_tools(tmp_path, pack):
    async with AsyncExitStack() as stack:
        lanes = ("interpret", "rule", "persona", "narrate")
        servers = {lane: await stack.enter_async_context(StandIn().serving()) for lane in lanes}
        settings = load_settings(data_dir=tmp_path, lanes={lane: {"url": each.url} for lane, each in servers.items()})
        models = Models(settings)
        stack.push_async_callback(models.close)
        table = await stack.enter_async_context(local_table(settings, models, pack))
        await table.play("I dawdle by the wall", "Ada, hello", "I search the cobbles")
    for lane, server in servers.items():
        assert {lane_of(body) for body in server.requests} == {lane}
        assert not any("tools" in body or "functions" in body for body in server.requests)
