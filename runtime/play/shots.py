"""What a scene's picture is to show, and the prompt for it.

A shot holds only what everyone who stands there perceives, so they all share one. It leaves out what would change it
every turn: the players themselves, and whatever can be picked up.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import regex

from tablestage.config.settings import Images
from tablestage.inference.images.contract import Maturity
from tablestage.runtime.kernel.frame import capitalised
from tablestage.runtime.kernel.names import fold, name_words
from tablestage.runtime.kernel.perception import scene_of
from tablestage.runtime.kernel.percepts import Seen
from tablestage.runtime.kernel.sightlines import strangers_to
from tablestage.runtime.kernel.state import State
from tablestage.runtime.kernel.things import Governance, Id, Resource
from tablestage.runtime.play.projector import listed, time_of_day
from tablestage.runtime.play.prompting import Template

_MOST_NAMED = 6
_SENTENCE = regex.compile(r".+?(?:[.!?](?= )|[。！？]|$)")
_UNSPACED = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]")
_ENDING = regex.compile(r"(?<=\w{3})(?:ing|ed|y|e)$")
_FILLER = frozenset("and or to in on at by for with from about against any all no not anything please".split())  # noqa: SIM905


@dataclass(frozen=True)
class Shot:
    world: str
    where: Id
    place: str
    time: str
    description: str
    people: tuple[str, ...]
    things: tuple[str, ...]
    setting: str
    avoid: tuple[str, ...]
    maturity: Maturity

    @property
    def alt(self) -> str:
        shown = (*self.people, *self.things)
        company = f", with {listed(shown)}" if shown else ""
        return f"{capitalised(self.place)} {self.time}{company}. {self.description}".strip()

    def may_stand_for(self, other: "Shot") -> bool:
        """Whether its picture can stay on a page while the other's is made."""
        return (self.where, self.avoid, self.maturity) == (other.where, other.avoid, other.maturity)


def limits_of(governance: Governance) -> tuple[str, ...]:
    """A picture has no off screen, so a veil counts as a line."""
    return (*governance.lines, *governance.veils, *governance.flagged)


def shot_of(world: str, state: State, viewer: Id, maturity: Maturity) -> Shot | None:
    """None for a place whose very name touches a limit."""
    scene, avoid = scene_of(state, viewer), limits_of(state.campaign.governance)
    barred = {stem for topic in avoid for stem in _stems(topic)}
    unspaced = [stem for stem in barred if _UNSPACED.search(stem)]

    def allowed(text: str) -> bool:
        return barred.isdisjoint(_stems(text)) and not any(stem in fold(text) for stem in unspaced)

    def prose(text: str, longest: int) -> str:
        kept = "".join(filter(allowed, _SENTENCE.findall(" ".join(text.split())))).strip()
        return kept if len(kept) <= longest else kept[:longest].rsplit(" ", 1)[0]

    def named(seens: Iterable[Seen]) -> tuple[str, ...]:
        phrases = {f"{seen.name} the {seen.role}" if seen.role and not seen.nameless else seen.a for seen in seens}
        return tuple(phrase[:80] for phrase in sorted(filter(allowed, phrases))[:_MOST_NAMED])

    if not allowed(scene.of.name):
        return None
    there = (each.id for each in state.party() if each.place == scene.of.id)
    unshown = {*state.players, *(id for player in there for id in strangers_to(state, player))}
    lying = (seen for seen in scene.group("lying") if seen.within is None)
    return Shot(
        world=world,
        where=scene.of.id,
        place=scene.of.the,
        time=time_of_day(scene.clock),
        description=prose(scene.description, 400),
        people=named(seen for seen in scene.group("people") if seen.id not in unshown and not seen.down),
        things=named(seen for seen in lying if not state.get(seen.id, Resource).portable),
        setting=prose(state.campaign.brief, 200),
        avoid=avoid,
        maturity=maturity,
    )


def _stems(text: str) -> set[str]:
    return {_ENDING.sub("", word) for word in name_words(text) if word not in _FILLER}


class ShotPrompt:
    def __init__(self, settings: Images) -> None:
        self._template = Template("image", settings.template, settings.style)

    def render(self, shot: Shot) -> str:
        """The shot is within the limits already, so a host's template can't get round them."""
        seen = {name: getattr(shot, name) for name in ("place", "time", "description", "people", "things", "setting")}
        return " ".join(self._template.render(**seen).split())
