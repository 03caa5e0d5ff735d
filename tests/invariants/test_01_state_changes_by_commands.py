"""The play agent remembers nothing, so a restart between two turns changes no byte of the next turn's requests."""

from tests.table import local_table

LINES = ['"Hello, everyone."', "Ada, is the flour gone?", "give it to him", "coin", "I dawdle by the wall",
         "I search the cobbles", "up", "Dot, what broke?", "down", "Ada, you are a fool", ""]  # fmt: skip


async def test_restarts_change_no_request_and_no_digest(settings, models, pack, standin, tmp_path):
    async def requests_and_digest(folder, sittings):
        standin.requests.clear()
        for lines in sittings:
            async with local_table(settings.model_copy(update={"data_dir": tmp_path / folder}), models, pack) as table:
                await table.play(*lines)
                digest = table.journal.digest
                assert "verified" in table.journal.verify()  # The state in memory is what its events add up to.
        return sorted(map(repr, standin.requests)), digest

    # A question's token is the client's to remember, so those two lines share a sitting.
    sittings = [LINES[:1], LINES[1:2], LINES[2:4], *([line] for line in LINES[4:])]
    straight = await requests_and_digest("straight", [LINES])
    assert len(straight[0]) > 10
    assert await requests_and_digest("restarted", sittings) == straight
