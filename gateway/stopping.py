"""A graceful stop. The first Ctrl-C or SIGTERM lets open turns finish, and a second stops at once."""

import asyncio
import signal
import sys
from collections.abc import Awaitable, Callable, Coroutine, Iterator, Sized
from contextlib import contextmanager, suppress
from typing import Any

from tablestage.gateway.racing import first_of

_DELIVERY_SECONDS = 0.3  # For the last messages to reach the players.
_SPARE_SECONDS = 2.0  # The clocks keep to `seconds` themselves, unless one is dead.

Attend = Callable[[], Coroutine[Any, Any, None]]
Drain = Callable[[], Awaitable[Sized]]  # Returns the turns that are still open.


def attend_until_stopped(attend: Attend, drain: Drain, seconds: float) -> None:
    """Returns if `attend` does. After a signal, raises KeyboardInterrupt. Call it once Ray has set its own handler."""
    if asyncio.run(_attend(attend, drain, seconds)):
        raise KeyboardInterrupt


async def _attend(attend: Attend, drain: Drain, seconds: float) -> bool:
    first, second = asyncio.Event(), asyncio.Event()
    with _signals(lambda: (second if first.is_set() else first).set()):
        await first_of(attend(), first.wait())
        if first.is_set():
            _say(f"Stopping once open turns have finished, within {seconds:g} s. Ctrl-C again stops now.")
            await first_of(_drain(drain, seconds), second.wait())
    return first.is_set()


async def _drain(drain: Drain, seconds: float) -> None:
    try:
        left = await asyncio.wait_for(drain(), seconds + _SPARE_SECONDS)
    except TimeoutError:
        _say("A turn clock did not answer. Its open turns will resume at the next start.")
        return
    if left:
        _say(f"Turns that are still open, and will resume at the next start: {len(left)}.")
    await asyncio.sleep(_DELIVERY_SECONDS)


@contextmanager
def _signals(handler: Callable[[], None]) -> Iterator[None]:
    loop = asyncio.get_running_loop()
    before = {each: signal.getsignal(each) for each in (signal.SIGINT, signal.SIGTERM)}
    taken = [each for each in before if before[each] is not signal.SIG_IGN]  # A background job ignores Ctrl-C.
    for each in taken:
        loop.add_signal_handler(each, handler)
    try:
        yield
    finally:
        for each in taken:
            loop.remove_signal_handler(each)
            signal.signal(each, before[each] or signal.SIG_DFL)


def _say(text: str) -> None:
    with suppress(OSError):  # The Ctrl-C may have ended whatever reads this.
        print(text, file=sys.stderr, flush=True)
