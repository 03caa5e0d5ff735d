"""Takes the place of a Python that has vLLM. It is the stand-in server, with vLLM's flags, key and health check.

Like vLLM it has an engine process, which here ignores SIGTERM. With FAKE_VLLM_TAKES_MEMORY, the engine takes its part
of a real card, through torch. A model named in FAILURES fails as vLLM does, and `fake/slow` never becomes ready.
"""

import asyncio
import os
import subprocess
import sys
from pathlib import Path

from aiohttp import web

sys.path.insert(0, str(Path(__file__).parents[2]))
from tests.standin import StandIn

ENGINE = """
import os, signal, sys, time
signal.signal(signal.SIGTERM, signal.SIG_IGN)
if "FAKE_VLLM_TAKES_MEMORY" in os.environ:
    import torch
    held = torch.empty(int(torch.cuda.mem_get_info()[1] * float(sys.argv[1])), dtype=torch.uint8, device="cuda")
print(flush=True)
time.sleep(1000)
"""
LAST_WORDS = "(APIServer pid=7) RuntimeError: Engine core initialization failed. See root cause above."
FAILURES = {
    "fake/huge": "(EngineCore pid=8) ERROR [core.py:9] torch.OutOfMemoryError: CUDA out of memory.",
    "fake/leaky": f"ValueError: bad key {os.environ.get('VLLM_API_KEY')}",
}


async def main(flags):
    model = flags["served-model-name"]
    command = [sys.executable, "-c", ENGINE, flags.get("gpu-memory-utilization", "0")]
    engine = subprocess.Popen(command, stdout=subprocess.PIPE)
    if not engine.stdout.readline() or model in FAILURES:
        sys.exit(f"{FAILURES.get(model)}\n{LAST_WORDS}")
    standin, released = StandIn(), asyncio.Event()
    standin.key = os.environ["VLLM_API_KEY"]
    released.set()

    async def health(request):
        return web.Response(status=200 if engine.poll() is None and model != "fake/slow" else 503)

    async def about(request):
        known = {"flags": flags, "env": dict(os.environ), "pids": [os.getpid(), engine.pid]}
        return web.json_response(known | {"requests": standin.requests})

    async def hold(request):
        """The next Persona's reply stops half way, until it is released."""
        released.clear()
        standin.will("persona", ['"Wait there. ', released, 'Now come in."'])
        return web.Response()

    async def release(request):
        released.set()
        return web.Response()

    app = web.Application()
    app.add_routes([web.get(f"/{each.__name__}", each) for each in (health, about, hold, release)])
    app.add_routes([web.post("/v1/chat/completions", standin._chat)])
    await web._run_app(app, host=flags["host"], port=int(flags["port"]), print=None, handle_signals=False)


if __name__ == "__main__":
    asyncio.run(main({each[2:].partition("=")[0]: each.partition("=")[2] for each in sys.argv if each[:2] == "--"}))
