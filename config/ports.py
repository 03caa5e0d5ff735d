"""Listening sockets. They are on loopback unless the host asks for another address for players."""

import itertools
import random
import socket
from contextlib import suppress

from tablestage.config.errors import UserError

LOOPBACK = "127.0.0.1"
# Below the range that systems hand out, where any of Ray's many sockets could take a port before its listener starts.
_UNCHOSEN = itertools.cycle(random.SystemRandom().sample(range(20_000, 32_768), 2000))
_UNACKNOWLEDGED_MS = 60_000


def listen_on(port: int, address: str = LOOPBACK) -> socket.socket:
    try:
        listener = socket.create_server((address, port), family=socket.AF_INET6 if ":" in address else socket.AF_INET)
    except OSError:
        mend = "Choose another with --port" + ("." if address == LOOPBACK else " or --listen.")
        raise UserError(f"Can't listen on {address}, port {port}: it is taken or not allowed. {mend}") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    if hasattr(socket, "TCP_USER_TIMEOUT"):  # Without it, closing waits for ever on a peer that has stopped reading.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT, _UNACKNOWLEDGED_MS)
    return listener


def free_port(wanted: int = 0, address: str = LOOPBACK) -> int:
    """For a listener that starts later. With 0, any that is free and that this process hasn't already chosen."""
    for candidate in () if wanted else itertools.islice(_UNCHOSEN, 100):
        with suppress(UserError):
            return free_port(candidate, address)
    with listen_on(wanted, address) as probe:
        return int(probe.getsockname()[1])
