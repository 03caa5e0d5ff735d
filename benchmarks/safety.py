"""How soon a safety flag reaches everyone at a full table, through a whole host, while the model is writing a reply."""

import asyncio
import statistics
import time

import harness

from tablestage.gateway.client import Client
from tablestage.inference.standalone import models_for
from tablestage.proto import messages as m
from tests.hosts import serving

PLAYERS, FLAGS = 8, 20


async def timed(link: str) -> list[float]:
    clients = [Client(link, character=m.CreateCharacter(name=f"Guest {n}"), view=True) for n in range(PLAYERS)]
    arrivals, thinking = asyncio.Queue[float](), asyncio.Event()

    async def listen(client: Client) -> None:
        async for frame in client.frames():
            if frame.type == m.Interrupted.type:
                arrivals.put_nowait(time.perf_counter())
            elif frame.type == m.Waiting.type and "thinking" in frame.payload["text"]:
                thinking.set()

    listening = [asyncio.create_task(listen(client)) for client in clients]
    await asyncio.gather(*(client.idle.wait() for client in clients))
    delays = []
    for number in range(FLAGS):
        thinking.clear()
        await clients[number % PLAYERS].send("Maud, tell me all that you know about the wreck.")
        await thinking.wait()
        await asyncio.sleep(1)
        raised = time.perf_counter()
        await clients[(number + 1) % PLAYERS].post(m.SafetyFlag(topic=f"topic {number}"))
        delays.append(max([await arrivals.get() for _ in clients]) - raised)
        await asyncio.sleep(0.5)
    for task in listening:
        task.cancel()
    return delays


async def main() -> None:
    args = harness.options(__doc__).parse_args()
    async with harness.scratch(args) as settings:
        with serving("--port", 0, "--data-dir", settings.data_dir, *harness.flags(args), log_level="error") as host:
            delays = await timed(host.link)
        async with models_for(settings) as models:
            model = await harness.model_name(models)
    figures = {
        "ms_to_the_last_player": {"median": round(statistics.median(delays) * 1000), "max": round(max(delays) * 1000)},
        "settings": {"players": PLAYERS, "flags": FLAGS},
        "model": model,
        "real_model": model != "stand-in",
    }
    harness.report(args, figures, {"every flag within 200 ms": max(delays) <= 0.2})


if __name__ == "__main__":
    asyncio.run(main())
