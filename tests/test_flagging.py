"""A safety flag across a restart."""

from tests.listeners import frame, listening, until
from tests.table import WORLD, local_table


async def flag(host, key):
    async with host.socket(key) as socket:
        await socket.send(frame("safety.flag", {"message_id": "1"}))
        while (await until(socket, "turn.closed"))[-1]["payload"]["input_id"] != "1":
            pass


async def test_a_flag_that_is_sent_again_after_a_restart_acts_once_and_ids_are_per_device(settings, models, pack):
    async with local_table(settings, models, pack) as table, listening(table) as host:
        await table.play("/ooc marzipan")
        await flag(host, key := host.key)
    async with local_table(settings, models, pack) as table, listening(table) as host:
        await table.watch()
        await table.play("/ooc nougat")
        await flag(host, key)
        history = await table.history()
        assert (len(history.of("safety.interrupted")), "nougat" in history.text) == (1, True)
        await flag(host, await host.admitted("spectator"))
        assert "nougat" not in (await table.history()).text


async def test_a_stopped_fight_waits_for_a_line_after_a_restart_too(settings, models, pack):
    async with local_table(settings, models, pack) as table:
        await table.play("attack Bo")
        await table.clock.flag(WORLD, None, None)
    for stalled in (True, False):
        async with local_table(settings, models, pack) as table:
            assert (bool(table.state.fights), table.worlds._turns(WORLD).marshal.is_stalled) == (True, stalled)
            await table.play("/ooc go on")
