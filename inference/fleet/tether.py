"""Runs a program that can't outlive whoever holds the other end of standard input, and nor can its children.

Start it in a process session of its own. It becomes the program, and leaves a watcher in the same process group.
The watcher is a grandchild of the starter, so it survives when Ray kills an actor's children.
"""

import os
import signal
import sys
import time


def main() -> None:
    if os.fork() == 0:
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        sys.stdin.buffer.read()
        os.killpg(0, signal.SIGTERM)
        time.sleep(1)
        os.killpg(0, signal.SIGKILL)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.execv(sys.argv[1], sys.argv[1:])


if __name__ == "__main__":
    main()
