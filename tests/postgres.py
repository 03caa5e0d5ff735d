"""A real PostgreSQL server that lasts as long as a test needs it."""

import itertools
import os
import secrets
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest

from tablestage.config.ports import LOOPBACK, free_port


def programs():
    """The folder that holds initdb. Debian keeps it off the PATH."""
    found = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    if found is None:
        if os.environ.get("NEED_POSTGRES"):
            pytest.fail("PostgreSQL is not installed, and this run may not skip its tests.")
        pytest.skip("PostgreSQL is not installed, so its tests are skipped.")
    return Path(found).resolve().parent


class Server:
    def __init__(self, folder, address, port):
        self.folder, self.address, self.port = folder, address, port
        self._programs, self._password, self._databases = programs(), secrets.token_hex(12), itertools.count(1)
        self._user = "postgres" if os.getuid() == 0 else None  # The server refuses to run as root.
        if self._user:
            shutil.chown(folder, self._user)
        (folder / "password").write_text(self._password)
        self._run("initdb", "-U", "tablestage", "--pwfile", "password", "-A", "scram-sha-256", "-E", "UTF8",
                  "--locale", "C", "--no-sync", "data")  # fmt: skip
        with (folder / "data" / "pg_hba.conf").open("a") as rules:
            rules.write("host all all all scram-sha-256\n")
        with (folder / "data" / "postgresql.conf").open("a") as settings:
            settings.write(f"listen_addresses = '{address}'\nport = {port}\nunix_socket_directories = ''\n")

    @property
    def url(self):
        return self._url("postgres")

    def new_database(self):
        """The URL of an empty one."""
        import psycopg

        name = f"test_{next(self._databases)}"
        with psycopg.connect(self.url, autocommit=True) as db:
            db.execute(f"CREATE DATABASE {name}")
        return self._url(name)

    def start(self):
        self._run("pg_ctl", "start", "--wait", "-D", "data", "-l", "log")

    def stop(self):
        """As in a crash: connections are dropped, and the next start replays the server's log."""
        if (self.folder / "data" / "postmaster.pid").exists():
            self._run("pg_ctl", "stop", "--wait", "-D", "data", "-m", "immediate")

    def _url(self, database):
        return f"postgresql://tablestage:{self._password}@{self.address}:{self.port}/{database}"

    def _run(self, program, *arguments):
        command = [self._programs / program, *arguments]
        done = subprocess.run(command, cwd=self.folder, user=self._user, capture_output=True, text=True, timeout=120)
        assert done.returncode == 0, done.stdout + done.stderr


@contextmanager
def postgres(address=LOOPBACK, port=0):
    """Yields a running `Server`. Its `url` is a value for `store_url`."""
    with tempfile.TemporaryDirectory(prefix="tablestage-postgres-") as folder:
        server = Server(Path(folder), address, port or free_port(address=address))
        try:
            server.start()
            yield server
        finally:
            server.stop()
