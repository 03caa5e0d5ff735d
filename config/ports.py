"""Everything that a host listens on is on loopback."""

import socket

from tablestage.config.errors import UserError


def listen_on(port: int) -> socket.socket:
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except OSError:
        raise UserError(
            f"Can't listen on port {port}: it is taken or not allowed. Choose another with --port."
        ) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def free_port(wanted: int = 0) -> int:
    with listen_on(wanted) as probe:
        return int(probe.getsockname()[1])
