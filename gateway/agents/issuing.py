"""Asking a running host for agents' tokens, through its operator's listener."""

import json
import urllib.error
import urllib.parse
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, Field

from tablestage.config.errors import UserError
from tablestage.config.private import write_private
from tablestage.config.settings import Settings
from tablestage.proto.agents import Scope
from tablestage.runtime.store.shelf import Shelf


class NewAgent(BaseModel):
    model_config = ConfigDict(extra="forbid")

    name: str = ""
    ready_made: str = ""
    director: str = ""  # An institution's name.
    own: bool = False  # It plays the host's own character, as `tablestage play` does.
    local: bool = False  # Its link is for this machine.


class Issued(BaseModel):
    id: str
    subject: str
    scope: Scope
    link: str = Field("", repr=False)  # It holds the token, and is given only once.


@dataclass(frozen=True)
class Issuer:
    world: str
    url: str
    token: str

    @classmethod
    def running(cls, settings: Settings, world: str) -> "Issuer":
        """The host that was started with this world, or else another on the same data folder."""
        shelf = Shelf.of(settings)
        if world not in shelf.names():
            raise UserError(f"There is no world {world!r}. `tablestage world list` shows them.")
        for note in sorted(shelf.host_notes.glob("*.json"), key=lambda note: note.stem != world):
            with suppress(OSError, ValueError, UserError):  # That host is starting, or dead.
                host = json.loads(note.read_text())
                (issuer := cls(world, host["url"], host["token"])).issued()
                return issuer
        raise UserError(f"No host is running. Start one with `tablestage serve --world {world}`.")

    def issue(self, new: NewAgent) -> Issued:
        return Issued.model_validate(self._call("POST", "", new.model_dump_json()))

    def issued(self) -> list[Issued]:
        return [Issued.model_validate(each) for each in self._call("GET", "")]

    def revoke(self, id: str) -> None:
        self._call("DELETE", f"/{urllib.parse.quote(id, safe='')}")

    @contextmanager
    def lending(self, new: NewAgent, file: Path) -> Iterator[Issued]:
        """A local token, in a file that only its owner can read. Afterwards the file is gone, and the token is void."""
        issued = self.issue(new.model_copy(update={"local": True}))
        try:
            try:
                write_private(file, f"{issued.link}\n")
            except OSError as error:
                raise UserError(f"Can't write {file}: {error.strerror}.") from None
            try:
                yield issued
            finally:
                file.unlink(missing_ok=True)
        finally:
            with suppress(UserError):
                self.revoke(issued.id)

    def _call(self, method: str, path: str, body: str | None = None) -> Any:
        url = f"{self.url}/api/worlds/{urllib.parse.quote(self.world, safe='')}/agents{path}"
        headers = {"Authorization": f"Bearer {self.token}", "Content-Type": "application/json"}
        request = urllib.request.Request(url, body.encode() if body else None, headers, method=method)
        try:
            with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request, timeout=60) as response:
                return json.loads(response.read() or "null")
        except urllib.error.HTTPError as error:
            raise UserError(json.load(error)["detail"] if error.code == 409 else f"The host says: {error}.") from None
        except OSError:
            raise UserError("The host has stopped answering. Check that `tablestage serve` is running.") from None
