"""The World's actor: a shard's single writer."""

import os
from pathlib import Path

import structlog

from tablestage.actors.remote import Shell
from tablestage.config.settings import Settings
from tablestage.runtime.play.table.worlds import Worlds
from tablestage.runtime.store.interface import Fenced


class WorldActor(Shell):
    def __init__(self, settings: Settings, batch_folder: Path | None) -> None:
        super().__init__(settings)
        if batch_folder:
            from tablestage.runtime.batches.shard import BatchWorlds

            self.inner = BatchWorlds(settings, batch_folder)
        else:
            self.inner = Worlds(settings)

    def failed(self, error: Exception) -> None:
        """Its node was given up for dead, and the world has a new writer. To open it again would fence that one."""
        if isinstance(error, Fenced):
            structlog.get_logger().error("this writer has been replaced, and stops", reason=str(error))
            os._exit(1)
