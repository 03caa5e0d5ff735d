"""An agent's act as it is stored with its input, and whether what it relied on still holds when its turn comes."""

from collections.abc import Mapping

from tablestage.proto.directors import Directive
from tablestage.runtime.kernel.commands import Act
from tablestage.runtime.kernel.frame import capitalised
from tablestage.runtime.kernel.percepts import Scene, Seen, SeenOffer
from tablestage.runtime.kernel.things import Frozen, Id

STALE = "stale_act"  # The code of the error that closes such a turn.


class Reliance(Frozen):
    seen: Seen
    count: int = 1

    def holds_in(self, scene: Scene) -> bool:
        """A pile may shrink, and a person may be hurt, so long as the act still has what it needs."""
        needed = min(self.count, self.seen.count)
        return any(_state_of(each) == _state_of(self.seen) and each.count >= needed for each in scene.things)


class Basis(Frozen):
    place: Id
    things: tuple[Reliance, ...] = ()
    offers: tuple[SeenOffer, ...] = ()

    def change_in(self, scene: Scene) -> str:
        """Empty if nothing that matters has changed. It names only what the agent had seen."""
        if scene.of.id != self.place:
            return "You are no longer where you were."
        changed = [f"{each.seen.the} is no longer as you saw it." for each in self.things if not each.holds_in(scene)]
        terms = {_terms_of(offer) for offer in scene.offers}
        changed += (f"{each.by.the}'s offer has changed." for each in self.offers if _terms_of(each) not in terms)
        return " ".join(map(capitalised, changed))


class Intent(Frozen):
    """With no act and no directive, the input's text is prose."""

    basis: Basis | None = None
    act: Act | None = None
    action: str = ""  # The id of an action of the rules, which is looked up when the turn is played.
    was_available: bool = False
    directive: Directive | None = None
    able: tuple[str, ...] = ()  # The members who were, in the report that it was based on.
    refused: str = ""  # These two are known before it is stored.
    stale: str = ""

    @property
    def is_prose(self) -> bool:
        return self.act is None and self.directive is None


def basis_of(scene: Scene, counts: Mapping[Seen, int]) -> Basis:
    """For an act that deals with these things, in these numbers."""
    ids = {seen.id for seen in counts}
    offers = tuple(offer for offer in scene.offers if offer.gives in counts and (offer.by.id in ids or len(ids) == 1))
    things = (Reliance(seen=seen, count=count) for seen, count in counts.items() if seen in scene.things)
    return Basis(place=scene.of.id, things=tuple(things), offers=offers)


def _state_of(seen: Seen) -> object:
    return seen.id, seen.groups, seen.down, seen.latch, seen.within and seen.within.id


def _terms_of(offer: SeenOffer) -> object:
    return offer.by.id, offer.gives.id, offer.gives.count, offer.wants.id, offer.wants.count
