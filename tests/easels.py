"""A local image server with OpenAI's images route and ComfyUI's routes. It paints a gradient, and is no model."""

import asyncio
import base64
import io
import json
import uuid
from collections import deque
from contextlib import asynccontextmanager

from aiohttp import web
from PIL import Image, ImageOps, PngImagePlugin

CHECKPOINTS = ["first.safetensors", "second.safetensors"]
# Each node's inputs, with the type of a value or of the output that it must be linked to, and then its outputs.
_NODES = {
    "CheckpointLoaderSimple": ({"ckpt_name": str}, ["MODEL", "CLIP", "VAE"]),
    "CLIPTextEncode": ({"text": str, "clip": "CLIP"}, ["CONDITIONING"]),
    "EmptyLatentImage": ({"width": int, "height": int, "batch_size": int}, ["LATENT"]),
    "KSampler": (
        {"model": "MODEL", "positive": "CONDITIONING", "negative": "CONDITIONING", "latent_image": "LATENT"}
        | {
            "seed": int,
            "steps": int,
            "cfg": float,
            "sampler_name": str,
            "scheduler": str,
            "denoise": int | float,
        },
        ["LATENT"],
    ),
    "VAEDecode": ({"samples": "LATENT", "vae": "VAE"}, ["IMAGE"]),
    "PreviewImage": ({"images": "IMAGE"}, []),
    "SaveImage": ({"images": "IMAGE", "filename_prefix": str}, []),
}


def png(size=(96, 64), text=""):
    """Like ComfyUI, it writes what it was asked into the file."""
    (notes := PngImagePlugin.PngInfo()).add_text("prompt", text)
    notes.add_text("comment", text)
    image = ImageOps.colorize(Image.linear_gradient("L").resize(size), "navy", "orange")
    image.save(file := io.BytesIO(), "PNG", pnginfo=notes)
    return file.getvalue()


def in_base64(data):
    return web.json_response({"created": 1, "data": [{"b64_json": base64.b64encode(data).decode()}]})


def link_to(url):
    return web.json_response({"created": 1, "data": [{"url": url}]})


async def eventually(holds):
    async with asyncio.timeout(20):
        while not holds():
            await asyncio.sleep(0.01)


class Easel:
    """`script` holds the next answers to a generation. While `go` is clear, a generation doesn't finish."""

    def __init__(self):
        self.url, self.key, self.takes_format, self.crash = "", None, True, None
        self.asked, self.calls, self.script = [], [], deque()
        self.go = asyncio.Event()
        self.go.set()
        self.hung_up = 0
        self.queue, self.history, self.files = {}, {}, {}  # The first in the queue is running.

    @property
    def prompts(self):
        return [body["prompt"] for body in self.asked]

    @asynccontextmanager
    async def serving(self):
        @web.middleware
        async def door(request, handler):
            self.calls.append((request.method, request.path, given := request.headers.get("Authorization")))
            if self.key and given != f"Bearer {self.key}":
                return web.json_response({"error": {"message": f"Incorrect API key provided: {given}"}}, status=401)
            return await handler(request)

        app = web.Application(middlewares=[door])
        app.add_routes(
            [
                web.post("/v1/images/generations", self._generations),
                web.get("/object_info/CheckpointLoaderSimple", self._object_info),
                web.post("/prompt", self._prompt),
                web.get("/history/{id}", self._history),
                web.get("/view", self._view),
                web.route("*", "/queue", self._queue),
                web.post("/interrupt", self._interrupt),
            ]
        )
        runner = web.AppRunner(app, handler_cancellation=True, shutdown_timeout=0.1)
        await runner.setup()
        await web.TCPSite(runner, "127.0.0.1", 0).start()
        self.url = f"http://127.0.0.1:{runner.addresses[0][1]}"
        try:
            yield self
        finally:
            await runner.cleanup()

    async def _generations(self, request):
        body = await request.json()
        if "response_format" in body and not self.takes_format:
            error = {"message": "Unknown parameter: 'response_format'.", "param": "response_format"}
            return web.json_response({"error": error | {"type": "invalid_request_error"}}, status=400)
        self.asked.append(body)
        try:
            await self.go.wait()
        except asyncio.CancelledError:
            self.hung_up += 1
            raise
        if self.script:
            return self.script.popleft()
        return in_base64(png(tuple(map(int, body["size"].split("x"))), body["prompt"]))

    async def _object_info(self, _):
        inputs = {"required": {"ckpt_name": [CHECKPOINTS, {"tooltip": "The checkpoint."}]}}
        return web.json_response({"CheckpointLoaderSimple": {"input": inputs, "output": ["MODEL", "CLIP", "VAE"]}})

    async def _prompt(self, request):
        nodes = (await request.json())["prompt"]
        if self.script:
            return self.script.popleft()
        if errors := {id: {"errors": found} for id, node in nodes.items() if (found := list(_errors(node, nodes)))}:
            error = {"type": "prompt_outputs_failed_validation", "message": "Prompt outputs failed validation"}
            return web.json_response({"error": error, "node_errors": errors}, status=400)
        self.asked.append({"prompt": nodes})
        self.queue[id := str(uuid.uuid4())] = nodes
        return web.json_response({"prompt_id": id, "number": len(self.asked), "node_errors": {}})

    async def _history(self, request):
        """A run is in the history only once it has ended, which is never by the first time of asking."""
        id = request.match_info["id"]
        answer = {id: self.history[id]} if id in self.history else {}
        if self.go.is_set() and id in self.queue:
            self._finish(id, self.crash and ["execution_error", {"prompt_id": id, "exception_message": self.crash}])
        return web.json_response(answer)

    def _finish(self, id, failure):
        nodes, outputs = self.queue.pop(id), {}
        for name, node in nodes.items():
            if not failure and (type := {"SaveImage": "output", "PreviewImage": "temp"}.get(node["class_type"])):
                file = {"filename": f"{name} & {id}.png", "subfolder": "a b", "type": type}
                self.files[tuple(file.values())], outputs[name] = png(text=json.dumps(nodes)), {"images": [file]}
        messages = [["execution_start", {"prompt_id": id}], failure or ["execution_success", {"prompt_id": id}]]
        status = {"status_str": "error" if failure else "success", "completed": not failure, "messages": messages}
        self.history[id] = {"prompt": [0, id, nodes, {}, list(outputs)], "outputs": outputs, "status": status}

    async def _view(self, request):
        file = self.files.get(tuple(request.query.get(key) for key in ("filename", "subfolder", "type")))
        return web.Response(body=file, status=200 if file else 404)

    async def _queue(self, request):
        queued = [[number, id, nodes, {}, []] for number, (id, nodes) in enumerate(self.queue.items())]
        if request.method == "GET":
            return web.json_response({"queue_running": queued[:1], "queue_pending": queued[1:]})
        for id in set((await request.json())["delete"]) & set(list(self.queue)[1:]):
            del self.queue[id]
        return web.Response()

    async def _interrupt(self, _):
        """As older versions do, it stops whatever is running."""
        for id in list(self.queue)[:1]:
            self._finish(id, ["execution_interrupted", {"prompt_id": id}])
        return web.Response()


def _errors(node, nodes):
    for name, kind in _NODES[node["class_type"]][0].items():
        given = node["inputs"].get(name)
        if isinstance(kind, str):
            fits = given and _NODES[nodes[given[0]]["class_type"]][1][given[1]] == kind
        else:
            fits = isinstance(given, kind) and (name != "ckpt_name" or given in CHECKPOINTS)
        if not fits:
            yield {"type": "value_not_in_list", "details": f"{name}: {given!r}"}
