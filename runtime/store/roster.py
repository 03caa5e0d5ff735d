"""The host's own store: who people are, and which tables they may sit at.

Keys are stored as digests, and passwords as scrypt hashes.
"""

import hashlib
import hmac
import secrets
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import SecretStr

from tablestage.config.settings import Settings
from tablestage.proto.agents import Scope
from tablestage.proto.messages import Role
from tablestage.runtime.store.interface import DiskFull
from tablestage.runtime.store.ledger import Ledger

FORMAT_VERSION = 1
HOST = "host"  # The person at the host's own keyboard.
MOST_DEVICES = 32
MOST_MEMBERS = 500
BY_WORLD = ("tables", "members", "invites", "grants")

_GRANTS_TABLE = """CREATE TABLE IF NOT EXISTS grants (
    digest TEXT PRIMARY KEY, world TEXT, person TEXT, subject TEXT, name TEXT, scope TEXT
)"""
_SCHEMA = f"""
CREATE TABLE IF NOT EXISTS people (id TEXT PRIMARY KEY, name TEXT, may_host INTEGER, account TEXT UNIQUE);
CREATE TABLE IF NOT EXISTS keys (digest TEXT PRIMARY KEY, person TEXT NOT NULL, used DOUBLE PRECISION NOT NULL);
CREATE TABLE IF NOT EXISTS tables (world TEXT PRIMARY KEY, title TEXT NOT NULL, password TEXT);
CREATE TABLE IF NOT EXISTS members (world TEXT, person TEXT, role TEXT, kicked INTEGER, PRIMARY KEY (world, person));
CREATE TABLE IF NOT EXISTS invites (
    code TEXT PRIMARY KEY, world TEXT, role TEXT, expires DOUBLE PRECISION, uses BIGINT
);
{_GRANTS_TABLE};
INSERT INTO people VALUES ('{HOST}', 'The host', 1, NULL) ON CONFLICT DO NOTHING;
"""
_GRANTS = "SELECT substr(digest, 1, 10), world, person, subject, name, scope FROM grants"
_LIVE = "coalesce(expires, 1e18) > ? AND coalesce(uses, 1) > 0"


@dataclass(frozen=True)
class Person:
    id: str
    name: str
    may_host: bool  # May make tables, and invite others to their own.
    account: str | None = None


@dataclass(frozen=True)
class Member:
    world: str
    person: str
    role: Role
    kicked: bool


@dataclass(frozen=True)
class Invite:
    code: str
    world: str
    role: Role
    expires: float | None
    uses: int | None


@dataclass(frozen=True)
class Grant:
    """What an outside agent's token is bound to. It is no key, so it opens nothing but the agents' endpoint."""

    id: str  # The start of its digest.
    world: str
    person: str
    subject: str
    name: str
    scope: Scope


@dataclass(frozen=True)
class Listing:
    world: str
    title: str
    has_password: bool


@dataclass(frozen=True)
class Roster:
    ledger: Ledger

    @classmethod
    def of(cls, settings: Settings) -> "Roster":
        return cls.open(settings.data_dir, settings.store_url)

    @classmethod
    def open(cls, data_dir: Path, url: SecretStr | None = None) -> "Roster":
        roster = cls(Ledger(data_dir / "roster.sqlite", url, FORMAT_VERSION, _SCHEMA))
        roster._run("SELECT 1" if url else _GRANTS_TABLE)  # A file may be older than that table.
        return roster

    @property
    def path(self) -> Path:
        return self.ledger.path

    def people(self) -> list[Person]:
        return [Person(*row) for row in self._run("SELECT * FROM people")]

    def person(self, id: str) -> Person | None:
        return next((Person(*row) for row in self._run("SELECT * FROM people WHERE id = ?", id)), None)

    def holder(self, key: str) -> Person | None:
        with suppress(DiskFull):  # People can still come in, and be told so.
            self._run("UPDATE keys SET used = ? WHERE digest = ?", time.time(), _digest(key))
        found = self._run("SELECT people.* FROM people JOIN keys ON person = id WHERE digest = ?", _digest(key))
        return Person(*found[0]) if found else None

    def owner(self, account: str) -> Person | None:
        return next((Person(*row) for row in self._run("SELECT * FROM people WHERE account = ?", account)), None)

    def save(self, person: Person) -> Person:
        with self.ledger.writing() as run:
            run("DELETE FROM people WHERE id = ? OR account = ?", person.id, person.account)
            run("INSERT INTO people VALUES (?, ?, ?, ?)", person.id, person.name, int(person.may_host), person.account)
        return person

    def new_key(self, person: str) -> str:
        """For one more device. The one that has gone unused longest makes room."""
        key = secrets.token_urlsafe(24)
        self._run("INSERT INTO keys VALUES (?, ?, ?)", _digest(key), person, time.time())
        kept = "SELECT digest FROM keys WHERE person = ?1 ORDER BY used DESC LIMIT ?2"
        self._run(f"DELETE FROM keys WHERE person = ?1 AND digest NOT IN ({kept})", person, MOST_DEVICES)
        return key

    def list_table(self, world: str, title: str) -> None:
        self._run("INSERT INTO tables VALUES (?1, ?2, NULL) ON CONFLICT (world) DO UPDATE SET title = ?2", world, title)

    def forget_table(self, world: str) -> None:
        """A new world must not admit the players of a deleted one that had its name."""
        with self.ledger.writing() as run:
            for table in BY_WORLD:
                run(f"DELETE FROM {table} WHERE world = ?", world)

    def tables(self) -> dict[str, Listing]:
        return {
            world: Listing(world, title, bool(hashed))
            for world, title, hashed in self._run("SELECT * FROM tables ORDER BY world")
        }

    def set_password(self, world: str, password: str | None) -> None:
        salt = secrets.token_hex(16)
        self._run(
            "UPDATE tables SET password = ? WHERE world = ?", password and f"{salt}:{_scrypt(password, salt)}", world
        )

    def is_password(self, world: str, password: str) -> bool:
        stored = next((row[0] for row in self._run("SELECT password FROM tables WHERE world = ?", world)), None)
        salt, _, hashed = (stored or "").partition(":")
        return bool(hashed) and hmac.compare_digest(_scrypt(password, salt), hashed)

    def members(self, *, world: str | None = None, person: str | None = None) -> list[Member]:
        query = "SELECT * FROM members WHERE world = coalesce(?, world) AND person = coalesce(?, person)"
        return [Member(*row) for row in self._run(query, world, person)]

    def set_member(self, member: Member) -> None:
        change = "INSERT INTO members VALUES (?1, ?2, ?3, ?4) ON CONFLICT (world, person) DO UPDATE SET"
        self._run(f"{change} role = ?3, kicked = ?4", member.world, member.person, member.role, int(member.kicked))

    def invites(self, world: str) -> list[Invite]:
        return [
            Invite(*row) for row in self._run(f"SELECT * FROM invites WHERE world = ? AND {_LIVE}", world, time.time())
        ]

    def invite(self, code: str) -> Invite | None:
        rows = self._run(f"SELECT * FROM invites WHERE code = ? AND {_LIVE}", code, time.time())
        return Invite(*rows[0]) if rows else None

    def new_invite(self, world: str, role: Role, hours: float | None = None, uses: int | None = None) -> Invite:
        invite = Invite(secrets.token_urlsafe(16), world, role, hours and time.time() + hours * 3600, uses)
        self._run("INSERT INTO invites VALUES (?, ?, ?, ?, ?)", *vars(invite).values())
        return invite

    def standing_invite(self, world: str, role: Role) -> Invite:
        """One without limits, which lasts until it is revoked."""
        found = (each for each in self.invites(world) if (each.role, each.expires, each.uses) == (role, None, None))
        return next(found, None) or self.new_invite(world, role)

    def use_invite(self, code: str) -> bool:
        """False if someone has had its last use meanwhile, as they may at another gateway."""
        query = f"UPDATE invites SET uses = uses - 1 WHERE code = ? AND {_LIVE} RETURNING 1"
        return bool(self._run(query, code, time.time()))

    def revoke_invite(self, code: str) -> None:
        self._run("DELETE FROM invites WHERE code = ?", code)

    def new_grant(self, world: str, person: str, subject: str, name: str, scope: Scope) -> tuple[str, Grant]:
        token = secrets.token_urlsafe(24)
        self._run("INSERT INTO grants VALUES (?, ?, ?, ?, ?, ?)", _digest(token), world, person, subject, name, scope)
        return token, Grant(_digest(token)[:10], world, person, subject, name, scope)

    def grant(self, token: str) -> Grant | None:
        return next((Grant(*row) for row in self._run(f"{_GRANTS} WHERE digest = ?", _digest(token))), None)

    def grants(self, world: str) -> list[Grant]:
        return [Grant(*row) for row in self._run(f"{_GRANTS} WHERE world = ?", world)]

    def revoke_grant(self, world: str, id: str) -> bool:
        return bool(
            self._run("DELETE FROM grants WHERE world = ? AND substr(digest, 1, 10) = ? RETURNING 1", world, id)
        )

    def _run(self, statement: str, *values: object) -> list[Any]:
        return self.ledger.run(statement, *values)


def _digest(key: str) -> str:
    return hashlib.sha256(key.encode()).hexdigest()


def _scrypt(password: str, salt: str) -> str:
    return hashlib.scrypt(password.encode(), salt=salt.encode(), n=2**14, r=8, p=5).hex()
