"""ComfyUI: queue a workflow, poll its history, and fetch the file that it names."""

import asyncio
import re
from contextlib import suppress

from pydantic import BaseModel, Field, JsonValue, RootModel

from tablestage.config.settings import Images
from tablestage.inference.images.contract import Context, ImageError, Maturity, negative_prompt, positive_prompt
from tablestage.inference.images.server import ImageServer
from tablestage.inference.images.workflows import Workflow

_FIRST_POLL, _SLOWEST_POLL = 0.05, 1.0
_WITHDRAWAL_SECONDS = 3.0
_LOADER = "CheckpointLoaderSimple"


class _Queued(BaseModel):
    prompt_id: str = Field(pattern=r"^[\w-]{1,100}$")  # It becomes part of a path.


class _File(BaseModel):
    filename: str
    subfolder: str = ""
    type: str = "output"


class _Output(BaseModel):
    images: list[_File] = []


class _Status(BaseModel):
    status_str: str = "success"
    messages: list[tuple[str, dict[str, JsonValue]]] = []


class _Run(BaseModel):
    outputs: dict[str, _Output] = {}
    status: _Status | None = None


class _Queue(BaseModel):
    queue_running: list[list[JsonValue]]  # Each is its number, its id, and more.


class _Inputs(BaseModel):
    required: dict[str, list[JsonValue]]  # Each is its choices, and more.


class _NodeInfo(BaseModel):
    input: _Inputs


class ComfyUi:
    def __init__(self, server: ImageServer, settings: Images) -> None:
        self._server, self._settings, self._workflow = server, settings, Workflow(settings.workflow)

    async def paint(self, prompt: str, context: Context, maturity: Maturity) -> bytes:
        settings, blanks = self._settings, self._workflow.blanks
        values: dict[str, str | int] = {
            "prompt": _plain(positive_prompt(prompt, context, maturity, in_words=settings.avoid_in_words)),
            "avoid": _plain(negative_prompt(context, maturity)),
            "tier": maturity.id,
            "seed": context.seed,
            "width": settings.width,
            "height": settings.height,
            "model": settings.model or (await self._first_checkpoint() if "model" in blanks else ""),
        }
        queuing = asyncio.create_task(self._server.json(_Queued, "prompt", {"prompt": self._workflow.filled(values)}))
        try:
            # Shielded, because a run can be withdrawn only by the id that this answers with.
            run = await self._finished((await asyncio.shield(queuing)).prompt_id)
        except (asyncio.CancelledError, ImageError):
            await self._withdraw(queuing)
            raise
        return await self._server.call("view", query=_picture_of(run).model_dump())

    async def check(self) -> None:
        await self._server.json(_Queue, "queue")
        if not self._settings.model and "model" in self._workflow.blanks:
            await self._first_checkpoint()

    async def _first_checkpoint(self) -> str:
        nodes = (await self._server.json(RootModel[dict[str, _NodeInfo]], f"object_info/{_LOADER}")).root
        match nodes[_LOADER].input.required.get("ckpt_name") if _LOADER in nodes else None:
            case [[str(first), *_], *_]:
                return first
        raise ImageError("ComfyUI lists no checkpoint. Install one, or set images.workflow.")

    async def _finished(self, id: str) -> _Run:
        pause = _FIRST_POLL
        while id not in (history := (await self._server.json(RootModel[dict[str, _Run]], f"history/{id}")).root):
            await asyncio.sleep(pause := min(pause * 1.5, _SLOWEST_POLL))
        return history[id]

    async def _withdraw(self, queuing: asyncio.Task[_Queued]) -> None:
        """An older ComfyUI interrupts whatever is running, so it is asked only when that is ours."""
        with suppress(ImageError, TimeoutError):
            async with asyncio.timeout(_WITHDRAWAL_SECONDS):
                id = (await queuing).prompt_id
                await self._server.call("queue", {"delete": [id]})
                if any(each[1:2] == [id] for each in (await self._server.json(_Queue, "queue")).queue_running):
                    await self._server.call("interrupt", {"prompt_id": id})


def _picture_of(run: _Run) -> _File:
    if run.status and run.status.status_str != "success":
        why = next((data.get("exception_message") for name, data in run.status.messages if "error" in name), None)
        raise ImageError(f"ComfyUI's run failed: {str(why or 'it was interrupted')[:300].strip()}")
    made = [file for output in run.outputs.values() for file in output.images]
    if not made:
        raise ImageError("The workflow made no image. End it with a SaveImage or PreviewImage node.")
    return next((file for file in made if file.type == "output"), made[-1])


def _plain(text: str) -> str:
    """ComfyUI reads brackets as weights and `embedding:` as a file to load. A scene's text is neither."""
    return re.sub(r"[()]", r"\\\g<0>", text.replace("\\", " ")).replace("embedding:", "embedding ")
