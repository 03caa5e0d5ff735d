"""Says which of a pack's things, facts and goals the world already has.

The pack's ids decide. What has none, as in a world that was made before ids were journaled, goes by its name or words,
and then by the file that it is in.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable
from difflib import SequenceMatcher

from tablestage.runtime.kernel.editions import Edition
from tablestage.runtime.kernel.names import name_key
from tablestage.runtime.kernel.state import State
from tablestage.runtime.kernel.things import Commitment, Fact, Id, Named, Resource, Route, Thing

Made = Thing | Fact | Commitment
# What something is known by: given it, its edition, and a way to the world's id for any of that edition's.
Mark = Callable[[Made, Edition, Callable[[Id | None], Id | None]], Hashable]

_ALIKE = 0.6


def pair(state: State, base: Edition, pack: Edition) -> dict[Id, Id]:
    """From each id in the pack to the world's. What is new gets the next ones that the kernel will make."""
    pairs = _Pairs(base, pack)
    for key, id in pack.campaign.ids.items():
        old, new = pairs.old.get(base.campaign.ids.get(key, Id(""))), pairs.new.get(id)
        is_same_kind = type(old) is type(new) and not isinstance(new, Route)  # A route is known by its ends.
        if old and new and is_same_kind and _owner(new, pairs.ids.get) == _owner(old):
            pairs.join(new.id, old.id)
    pairs.by(lambda each, edition, _: _is_player(each) or None)
    pairs.by(lambda each, edition, _: name_key(each.name) if _is_named(each) and isinstance(each, Named) else None)
    if not base.campaign.ids:
        pairs.by(lambda each, edition, _: _file(each, edition) if _is_named(each) else None, alone=True)
        pairs.by(lambda each, edition, _: edition.sources[each.id] if isinstance(each, Resource) else None, alike=True)
    for new in [each for each in pairs.new.values() if isinstance(each, Named) and _is_named(each)]:
        twin = state.named(new.kind, new.name)
        if twin and twin not in base.things and twin not in state.players and twin not in pairs.ids.values():
            pairs.join(new.id, twin)  # Play has made it up already.
    for route in [each for each in pairs.new.values() if isinstance(each, Route)]:
        start, end = (pairs.ids.get(each) for each in route.ends)
        if start and end and (way := state.route(start, end)):
            pairs.join(route.id, way.id)
    pairs.by(lambda each, edition, ours: None if isinstance(each, Named) else (each.text, _home(each, edition, ours)))
    pairs.by(lambda each, edition, ours: None if isinstance(each, Named) else _home(each, edition, ours), alike=True)
    return pairs.ids | {id: Id(f"#{state.made + number}") for number, id in enumerate(pairs.new, 1)}


class _Pairs:
    def __init__(self, base: Edition, pack: Edition) -> None:
        self.ids: dict[Id, Id] = {}
        self.old, self.new = base.made(), pack.made()  # Those without a partner.
        self._base, self._pack = base, pack
        self._keyed = set(base.campaign.ids.values()), set(pack.campaign.ids.values())

    def join(self, new: Id, old: Id) -> None:
        self.ids[new] = old
        del self.new[new]
        self.old.pop(old, None)

    def by(self, mark: Mark, *, alone: bool = False, alike: bool = False) -> None:
        """Pairs those with equal marks: in order, or only if each is `alone` in having it, or only the `alike`."""
        groups: defaultdict[Hashable, tuple[list[Made], list[Made]]] = defaultdict(lambda: ([], []))
        for each in self.old.values():
            groups[type(each), mark(each, self._base, lambda id: id)][0].append(each)
        for each in self.new.values():
            groups[type(each), mark(each, self._pack, lambda id: self.ids.get(id or Id("")))][1].append(each)
        for key, (olds, news) in groups.items():
            if key[1] is None or (alone and len(olds) * len(news) != 1):  # type: ignore[index]
                continue
            for old, new in self._likest(olds, news) if alike else zip(olds, news, strict=False):
                if old.id in self.old and new.id in self.new:
                    self.join(new.id, old.id)

    def _likest(self, olds: list[Made], news: list[Made]) -> list[tuple[Made, Made]]:
        """Two that have different ids in the pack are never the same."""
        open_ = [(a, b) for a in olds for b in news if a.id not in self._keyed[0] or b.id not in self._keyed[1]]
        scored = [(SequenceMatcher(None, _words(a), _words(b), autojunk=False).ratio(), a, b) for a, b in open_]
        return [(a, b) for score, a, b in sorted(scored, key=lambda each: -each[0]) if score >= _ALIKE]


def _is_player(each: Made) -> bool:
    return getattr(each, "controller", "") == "human"


def _is_named(each: Made) -> bool:
    return isinstance(each, Named) and not isinstance(each, Route)


def _file(each: Made, edition: Edition) -> str | None:
    """A place or a person has a file of their own."""
    return None if isinstance(each, Resource) else edition.sources[each.id]


def _owner(each: Made, ours: Callable[[Id], Id | None] = lambda id: id) -> Id | None:
    return ours(each.who) if isinstance(each, Commitment) else None


def _home(each: Made, edition: Edition, ours: Callable[[Id | None], Id | None]) -> Hashable:
    """Whose it is, or where it is found. A new owner has no id in the world yet, and so matches nothing."""
    owners = [each.who] if isinstance(each, Commitment) else edition.knowers.get(each.id, ())
    found_at = [each.found_at] if isinstance(each, Fact) and each.found_at else []
    return tuple(ours(id) for id in (*owners, *found_at))


def _words(each: Made) -> list[str]:
    return (f"{each.name} {each.description}" if isinstance(each, Named) else each.text).casefold().split()
