"""Asks the model about imported backstories in the background, one at a time, so that play keeps most of it."""

import asyncio

import structlog

from tablestage.config.settings import Settings
from tablestage.inference.fleet.access import Access
from tablestage.inference.lanes import Models
from tablestage.runtime.play.backstory import note_on
from tablestage.runtime.store.library import Library, Note

log = structlog.get_logger()


class Notes:
    def __init__(self, settings: Settings, access: Access) -> None:
        self._settings, self._access = settings, access
        self._library = Library.of(settings)
        self._turn = asyncio.Lock()
        self._asking: dict[str, asyncio.Task[None]] = {}  # Never stored, so a restart leaves no note "on its way".

    def ask(self, id: str) -> None:
        if id not in self._asking:
            self._asking[id] = asyncio.create_task(self._write(id))
            self._asking[id].add_done_callback(lambda _: self._asking.pop(id))

    def is_asking(self, id: str) -> bool:
        return id in self._asking

    async def _write(self, id: str) -> None:
        async with self._turn:
            if entry := self._library.entry(id):
                models = Models(self._settings, self._access)
                try:
                    note = await note_on(entry.character, models, self._settings)
                except Exception:
                    log.exception("the note on a backstory failed")
                    note = Note(failure="Something went wrong. The host's log has the details.")
                finally:
                    await models.close()
                self._library.set_note(id, note)
