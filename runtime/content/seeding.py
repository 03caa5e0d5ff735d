"""Runs a pack's commands through the kernel as they are made, so a pack that loads is a world that opens."""

from collections.abc import Collection, Iterable
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from tablestage.runtime.content.documents import Spot
from tablestage.runtime.kernel import commands as c
from tablestage.runtime.kernel.affordances import DERIVED_ROLES
from tablestage.runtime.kernel.apply import apply
from tablestage.runtime.kernel.decide import decide
from tablestage.runtime.kernel.state import State
from tablestage.runtime.kernel.things import Id
from tablestage.runtime.kernel.vocabulary import Linker

_AUDIENCES = ("others", "party")
_CALLED = {"subject": "person", "resource": "thing", "route": "door", "commitment": "goal"}


class Seeding:
    def __init__(self, root: Path) -> None:
        self.state = State()
        self.commands: list[c.Authored] = []
        self.verbs: list[str] = []  # Named before any is defined, so that one can grant a later one.
        self._root = root
        self._ids: dict[str, tuple[str, Id]] = {}

    def run(self, spot: Spot, kind: type[c.Authored], **fields: Any) -> Id | None:
        """Returns the id that the command made, if it made one."""
        made = self.state.next_id()
        command = kind(by="seed", source=spot.file.relative_to(self._root).as_posix(), **fields)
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
        if key.casefold() in self._ids or key in (*DERIVED_ROLES, *_AUDIENCES):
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
        near = get_close_matches(key, [other for other, (kind, _) in self._ids.items() if kind in kinds], 1)
        mend = f"The nearest is `{near[0]}`" if near else "Add it, or correct the id"
        raise ValueError(f"no {' or '.join(_CALLED.get(kind, kind) for kind in kinds)} has the id `{key}`. {mend}")
