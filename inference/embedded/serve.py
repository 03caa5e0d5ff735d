"""The embedded server's process. It reads its launch as one line of JSON, and ends when standard input closes.

The key therefore never shows in a process list, and the server can't outlive its supervisor, however that dies.
"""

import json
import os
import sys
import threading
from contextlib import suppress
from pathlib import Path


def _end_with_supervisor() -> None:
    sys.stdin.read()
    os._exit(0)


def main() -> None:
    launch = json.loads(sys.stdin.readline())
    if launch["yields"]:
        os.nice(10)
        with suppress(OSError):  # Where Linux shares the cores between sessions first, this is what counts.
            Path("/proc/self/autogroup").write_text("10")
    watcher = threading.Thread(target=_end_with_supervisor, daemon=True)
    watcher.start()

    import xllamacpp

    params = xllamacpp.CommonParams()
    params.model.path = launch["path"]
    params.hostnames = [launch["address"]]
    params.port = launch["port"]
    params.api_keys = [launch["key"]]
    params.ui = False
    params.offline = True
    params.endpoint_slots = False
    params.verbosity = 1
    params.fit_params = False
    params.n_parallel = launch["slots"]
    params.n_ctx = launch["slots"] * launch["context"]
    # Prompts that lose their slot wait in this cache, so more of them stay warm than there are slots.
    params.cache_ram_mib = launch["cache_mb"]
    # The server notices a cancelled call only between batches.
    params.n_batch = params.n_ubatch = 64
    # On a CPU it reads long prompts a little faster, but writes slower, and a warm turn is mostly writing.
    params.flash_attn_type = xllamacpp.llama_flash_attn_type.LLAMA_FLASH_ATTN_TYPE_DISABLED
    params.cpuparams.n_threads = params.cpuparams_batch.n_threads = launch["threads"]
    server = xllamacpp.Server(params)
    print(server.listening_address, flush=True)
    watcher.join()


if __name__ == "__main__":
    main()
