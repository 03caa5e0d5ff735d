"""A safety flag across a restart."""

from tests.table import WORLD, local_table


async def test_a_flag_that_is_sent_again_after_a_restart_acts_once(settings, models, pack):
    async with local_table(settings, models, pack) as table:
        await table.play("/ooc marzipan")
        assert await table.worlds.flag(WORLD, 1, None, "mark")
    async with local_table(settings, models, pack) as table:
        await table.play("/ooc nougat")
        assert not await table.worlds.flag(WORLD, 2, None, "mark")
        history = await table.history()
        assert (len(history.of("safety.interrupted")), "nougat" in history.text) == (1, True)
        assert await table.worlds.flag(WORLD, 2, None, "another")
        assert "nougat" not in (await table.history()).text


async def test_a_stopped_fight_waits_for_a_line_after_a_restart_too(settings, models, pack):
    async with local_table(settings, models, pack) as table:
        await table.play("attack Bo")
        await table.clock.flag(WORLD, None, None)
    for stalled in (True, False):
        async with local_table(settings, models, pack) as table:
            assert (bool(table.state.fights), table.worlds._turns(WORLD).marshal.is_stalled) == (True, stalled)
            await table.play("/ooc go on")
