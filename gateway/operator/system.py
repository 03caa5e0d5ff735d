"""The panel's System settings. Saving them restarts the host, once the tables have been warned and have gone quiet."""

import asyncio
from contextlib import suppress
from typing import Any, get_args

from fastapi import APIRouter, BackgroundTasks, HTTPException
from pydantic import BaseModel, JsonValue, ValidationError

from tablestage.config.loading import complaint, read_saved, write_saved
from tablestage.config.ports import free_port
from tablestage.config.settings import System
from tablestage.config.values import Key
from tablestage.gateway.operator.desk import Desk
from tablestage.gateway.site import Site

WARNING_SECONDS = 5.0
LONGEST_WAIT = 60.0

_SECRETS = tuple(key for key, field in System.model_fields.items() if Key in get_args(field.annotation))
_WARNING = "The host is about to restart. Nothing is lost, and you will be reconnected."


class Change(BaseModel):
    save: dict[str, JsonValue] = {}
    forget: list[str] = []  # Back to the file's value, or the default.


def system_routes(desk: Desk) -> APIRouter:
    router, settings, panel = APIRouter(prefix="/api/system"), desk.settings, desk.panel

    @router.get("")
    async def system() -> dict[str, Any]:
        saved = read_saved(settings.data_dir)
        values = {key: getattr(settings, key) for key in System.model_fields} | dict.fromkeys(_SECRETS)
        return {
            "settings": [
                {
                    "key": key,
                    "value": value,
                    "secret": key in _SECRETS,
                    "source": panel.sources.get(key),
                    "saved": key in saved,
                }
                for key, value in values.items()
            ],
            "starts": panel.starts,
            "problem": panel.problem,
        }

    @router.put("", status_code=202)
    async def change(wanted: Change, later: BackgroundTasks) -> None:
        for key in (*wanted.save, *wanted.forget):
            if key not in System.model_fields:
                raise HTTPException(422, f"The panel can change only: {', '.join(System.model_fields)}.")
            if key in wanted.save and (source := panel.sources.get(key)) in ("flag", "environment"):
                raise HTTPException(
                    409,
                    f"{key} is set by {'a flag' if source == 'flag' else 'the environment'}, which beats the panel.",
                )
        try:
            new = System.model_validate({key: getattr(settings, key) for key in System.model_fields} | wanted.save)
        except ValidationError as error:
            raise HTTPException(422, complaint(error)) from None
        Site.of(new, free_port(0 if new.port == desk.site.port else new.port, new.listen))
        kept = {key: value for key, value in read_saved(settings.data_dir).items() if key not in wanted.forget}
        write_saved(settings.data_dir, kept | wanted.save)
        await desk.office.warn(_WARNING)
        later.add_task(restart)

    async def restart() -> None:
        await asyncio.sleep(WARNING_SECONDS)
        with suppress(TimeoutError):  # A turn that is still open then resumes after the restart.
            async with asyncio.timeout(LONGEST_WAIT):
                while not await desk.office.is_quiet():
                    await asyncio.sleep(0.2)
        desk.restart.set()

    return router
