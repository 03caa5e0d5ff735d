"""Runs a pack's commands through the kernel as they are made, so a pack that loads is a world that opens."""

from collections.abc import Callable, Collection, Iterable
from functools import wraps
from pathlib import Path
from typing import Any, Concatenate, ParamSpec, TypeVar
from unicodedata import normalize

from rapidfuzz import fuzz, process

from tablestage.runtime.content.documents import PackError, Spot
from tablestage.runtime.kernel import commands as c
from tablestage.runtime.kernel.affordances import DERIVED_ROLES
from tablestage.runtime.kernel.apply import apply
from tablestage.runtime.kernel.decide import decide
from tablestage.runtime.kernel.state import State
from tablestage.runtime.kernel.things import Id
from tablestage.runtime.kernel.vocabulary import Linker

P = ParamSpec("P")
S = TypeVar("S", bound="Seeding")

_AUDIENCES = ("others", "party")
_CALLED = {"subject": "person", "resource": "thing", "route": "door", "commitment": "goal"}
RESERVED = frozenset((*DERIVED_ROLES, *_AUDIENCES))


def goes_on(step: Callable[Concatenate[S, P], None]) -> Callable[Concatenate[S, P], None]:
    """Marks a step whose mistake is noted, so that the later steps' mistakes are found in the same run."""

    @wraps(step)
    def noted(seeding: S, /, *args: P.args, **keywords: P.kwargs) -> None:
        try:
            step(seeding, *args, **keywords)
        except PackError as error:
            seeding.errors.append(error)

    return noted


def no_such(key: str, kind: str, ids: Iterable[str]) -> str:
    near = process.extractOne(key, list(ids), scorer=fuzz.ratio, score_cutoff=60)
    mend = f"The nearest is `{near[0]}`" if near else "Add it, or correct the id"
    return f"no {kind} has the id `{key}`. {mend}"


class Seeding:
    def __init__(self, root: Path) -> None:
        self.state = State()
        self.commands: list[c.Authored] = []
        self.verbs: list[str] = []  # Named before any is defined, so that one can grant a later one.
        self.errors: list[PackError] = []
        self._root = root
        self._ids: dict[str, tuple[str, Id]] = {}

    @property
    def ids(self) -> dict[tuple[str, str], Id]:
        """The kernel's ids, by kind and the pack's own id in lower case."""
        return {(kind, key): id for key, (kind, id) in self._ids.items()}

    def must_be_sound(self) -> None:
        if self.errors:
            raise self.errors[0]

    def run(self, spot: Spot, kind: type[c.Authored], **fields: Any) -> Id | None:
        """Returns the id that the command made, if it made one."""
        made = self.state.next_id()
        source = normalize("NFC", spot.file.relative_to(self._root).as_posix().lower())  # The same on any disk.
        command = kind(by="seed", source=source, **fields)
        events = decide(self.state, command)  # type: ignore[arg-type]
        if isinstance(events, c.Refusal):
            raise spot.error(str(events))
        for event in events:
            apply(self.state, event)
        self.commands.append(command)
        return made if self.state.next_id() != made else None

    def name(self, spot: Spot, key: str | None, kind: str, id: Id) -> None:
        if key is None:
            return
        if key.casefold() in self._ids or key in RESERVED:
            raise spot.at("id").error(f"the id `{key}` is taken. Choose another.")
        self._ids[key.casefold()] = kind, id

    def id(self, spot: Spot, key: str, *kinds: str) -> Id:
        try:
            return self._find(key, kinds)
        except ValueError as error:
            raise spot.error(f"{error}.") from None

    def linker(self, roles: Collection[str]) -> Linker:
        def link(reference: str, kinds: tuple[str, ...]) -> str:
            if kinds == ("verb",):
                if reference not in self.verbs:
                    raise ValueError(f"there is no verb `{reference}`. The verbs are: {', '.join(self.verbs)}")
                return reference
            is_role = (
                reference in roles or reference in DERIVED_ROLES or (reference in _AUDIENCES and "audience" in kinds)
            )
            return reference if is_role else self._find(reference, kinds)

        return link

    def _find(self, key: str, kinds: Iterable[str]) -> Id:
        kinds = [kind for kind in kinds if kind != "audience"]
        kind, id = self._ids.get(key.casefold(), ("", Id("")))
        if kind in kinds:
            return id
        others = (other for other, (kind, _) in self._ids.items() if kind in kinds)
        raise ValueError(no_such(key, " or ".join(_CALLED.get(kind, kind) for kind in kinds), others))
