"""The names that an agent is shown, and what it means by them. No kernel id gets past here."""

from collections import Counter
from collections.abc import Iterable

import regex
from pydantic import JsonValue

from tablestage.runtime.kernel.fates import Stage
from tablestage.runtime.kernel.names import name_key
from tablestage.runtime.kernel.percepts import Scene, Seen
from tablestage.runtime.kernel.things import Id

_ID = regex.compile(r"#\d+")


class Names:
    def __init__(self, scene: Scene) -> None:
        self._labels: dict[Id, str] = {}
        taken = Counter[str]()
        for seen in (scene.actor, *scene.things, *(offer.wants for offer in scene.offers)):
            if seen.id not in self._labels:
                taken[seen.name] += 1  # Two doors can have one name.
                self._labels[seen.id] = seen.name if taken[seen.name] == 1 else f"{seen.name} {taken[seen.name]}"

    def of(self, seen: Seen) -> str:
        return self._labels[seen.id]

    def all(self, seens: Iterable[Seen]) -> list[str]:
        return list(dict.fromkeys(map(self.of, seens)))

    def find(self, name: str, among: Iterable[Seen]) -> Seen | None:
        """By its exact name, or else in another case or number, with an article, or by an alias."""
        seens, key = list(among), name_key(name)
        exact = (seen for seen in seens if self.of(seen) == name)
        near = (seen for seen in seens if key and key in map(name_key, (self.of(seen), *seen.aliases)))
        return next(exact, None) or next(near, None)


def with_names(text: str, stage: Stage) -> str:
    """An engine is given ids, and may build its own words from them."""
    names = {party.subject: party.name for party in stage.parties}
    names |= {id: goods.name for id, goods in stage.actor.goods.items()}
    return _ID.sub(lambda found: names.get(Id(found[0]), "something"), text)


def sheet_with_names(value: JsonValue, stage: Stage) -> JsonValue:
    def named(text: str) -> str:
        return with_names(text, stage) if _ID.fullmatch(text) else text

    if isinstance(value, dict):
        return {named(key): sheet_with_names(each, stage) for key, each in value.items()}
    if isinstance(value, list):
        return [sheet_with_names(each, stage) for each in value]
    return named(value) if isinstance(value, str) else value
