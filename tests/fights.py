"""A table on the bundled rules, in a small arena."""

from contextlib import asynccontextmanager
from functools import cache
from pathlib import Path

from tablestage.runtime.content.packs import load_pack
from tablestage.runtime.rules.translating import build_of
from tests.table import found_by_copying, local_table

ARENA = Path(__file__).parent / "arena"


@cache
def _pack():
    return load_pack(str(ARENA))


async def ready_made(table, kind):
    rules = await table.rules.description()
    return build_of(rules.name, next(each for each in rules.ready_made if kind in each.summary.lower()))


@asynccontextmanager
async def arena(settings, models, seed="seed", **changes):
    """Kit, a fighter, and Ash, a cleric who follows her."""
    settings = settings.model_copy(update={"engine_url": None, **changes})
    found_by_copying(settings, _pack(), seed)
    async with local_table(settings, models, _pack(), seed, seated=False) as table:
        table.kit = await table.join("Kit", build=await ready_made(table, "fighter"))
        table.ash = await table.join("Ash", build=await ready_made(table, "cleric"))
        if not table.state.fights and not table.state.minds[table.ash.player].leader:
            await table.ash.play("follow Kit")
        await table.kit.news()
        yield table


def current(table):
    """The player whose turn it is, and the other."""
    (fight,) = table.state.fights
    return (table.kit, table.ash) if fight.current == table.kit.player else (table.ash, table.kit)
