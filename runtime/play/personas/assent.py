"""A Persona's yes, in words or in a gesture, as the act that it agrees to. A small model seldom writes both."""

from collections.abc import Sequence
from typing import Literal

import regex

from tablestage.runtime.kernel.affordances import Affordance
from tablestage.runtime.kernel.commands import Act
from tablestage.runtime.kernel.names import fold
from tablestage.runtime.kernel.percepts import Scene, SeenOffer
from tablestage.runtime.play.reading.binding import bind

_INVITES = regex.compile(
    r"\b(?:(?:follow|accompany|join|(?:come|go|walk|travel|ride)\b[\w ]{0,20} with) (?:me|us)|(?:come|tag) along)\b"
)
_DISMISSES = regex.compile(
    r"\b(?:(?:stop|quit|don'?t|do not) (?:follow|com)\w*|(?:stay|wait) (?:here|behind|put)|go (?:home|back|away)"
    r"|leave (?:me|us))\b"
)
_DEAL = regex.compile(r"\W*(?:(?:it's a |very well, |all right, |fine, )?(?:deal|agreed|done|sold)|i accept)\b(?!\?)")
_WILL = r"(?:^|[,;] )i(?:'ll| will| shall)(?: gladly| just)?"
_YES = {
    "follow": regex.compile(
        rf"{_WILL} (?:(?:come|go) (?:with|along)|follow (?:you|ye)|join (?:you|ye)|tag along)\b"
        r"|(?:^|[,;] )(?:lead (?:on|the way)|i'm coming)\b"
    ),
    "unfollow": regex.compile(rf"{_WILL} (?:stay|wait|remain|be)(?: right)? (?:here|behind|put)\b"),
}
_HEDGES = regex.compile(r"\?|\b(?:if|but|unless|when|once|later|tomorrow|not|never)\b|n't\b")


def wish_in(spoken: str) -> Literal["follow", "unfollow"] | None:
    """The verb that these words ask of their hearer."""
    return "unfollow" if _DISMISSES.search(fold(spoken)) else "follow" if _INVITES.search(fold(spoken)) else None


def agreed_in(sentence: str, scene: Scene, verbs: Sequence[Affordance], acts: Sequence[Act]) -> Act | None:
    """`acts` are the turn's so far, among which is the asking."""
    me, said = scene.actor.id, fold(sentence)
    if _DEAL.match(said):
        return _accepted([each for each in scene.offers if each.personal], scene, verbs)
    for asking in (each for each in acts if each.verb == "say" and each.roles.get("listener", me) == me):
        wish = wish_in(asking.text)
        if wish and _YES[wish].search(said) and not _HEDGES.search(said):
            roles = {"leader": asking.actor} if wish == "follow" else {}
            if (scene.leader == asking.actor) == (wish == "unfollow"):
                return Act(actor=me, verb=wish, roles=roles)
    return None


def as_meant(act: Act, scene: Scene, verbs: Sequence[Affordance], acts: Sequence[Act]) -> Act | None:
    """Handing over what has been bid for takes the bid. A deed that only retells what has been agreed is none."""
    if act.verb == "follow" and act.roles["leader"] == scene.leader:
        return None
    if act.verb != "give":
        return act
    item, both = act.roles["item"], {act.actor, act.roles["recipient"]}
    bids = [each for each in scene.offers if each.personal and each.by.id in both and each.wants.id == item]
    trades = (each for each in acts if each.verb == "trade" and both == {each.actor, each.roles["partner"]})
    retold = any(item in each.roles.values() for each in trades)
    return _accepted(bids, scene, verbs) or (None if retold else act)


def _accepted(offers: Sequence[SeenOffer], scene: Scene, verbs: Sequence[Affordance]) -> Act | None:
    trade = next((each for each in verbs if each.verb == "trade"), None)
    return bind(trade, [], scene.model_copy(update={"offers": (offers[0],)})).act(scene) if trade and offers else None
