"""What a clause's shape says about a verb: that it can't be meant, that it may be, or that it must be."""

from collections.abc import Callable, Container
from dataclasses import dataclass

from tablestage.runtime.kernel.names import name_words
from tablestage.runtime.play.reading import words as w
from tablestage.runtime.play.reading.binding import Binding
from tablestage.runtime.play.reading.clauses import Clause
from tablestage.runtime.play.reading.mentions import Phrase, is_person

_TOWARD = {"attack": ("", "at", "for", "on", "into", "in", "down", "out"), "give": ("", "to", "toward", "towards")}
_BLOWS = frozenset(("punch", "kick", "slap", "blow", "uppercut", "jab", "haymaker"))
_ONTO = frozenset(("on", "onto", "into", "around", "round", "over", "to"))
_KIN = w.word_set("kin")
_GOING = frozenset(
    ("to", "into", "toward", "towards", "for", "onto", "down", "up", "through", "inside", "along", "out")
)


def suits(binding: Binding, phrases: list[Phrase]) -> bool:
    """False for an idiom: "take a seat", "give her a smile", "shoot him a glance", "hit on the barman"."""
    verb, roles = binding.affordance.verb, binding.affordance.roles
    if verb == "look" or not phrases:
        return True
    owned = {phrase.last + 1 for phrase in phrases if phrase.owner}  # "Borin's side" is part of Borin.
    figures = [p for p in binding.left if not p.after and p.head in w.INTANGIBLE and p.first not in owned]
    # One attacks a person, or at them, and gives to them. Doing something *with* or *about* them is another matter.
    people = (p for p in phrases if p not in binding.left and any(map(is_person, p.candidates[:1])))
    to_keep = verb == "give" and any(p.after == "to" and p.head in ("take", "keep", "have") for p in phrases)
    if verb in _TOWARD and not to_keep and any(p.after not in _TOWARD[verb] and not p.owner for p in people):
        return False
    if verb == "drop" and any(map(_receives, phrases)):
        return False
    if verb in _TOWARD and any(p.first in owned and p.head in _KIN for p in phrases):
        return False
    if verb == "give" and any(p.first in owned and p.head in w.VIOLENCE - {"hand", "fist"} for p in phrases):
        return False  # A knife held to someone's throat.
    if verb == "attack":
        first = phrases[0]
        figures += [p for p in binding.left if p is first and not p.after and binding.has_main and p.determiner != "my"]
        bodily = any(
            w.VIOLENCE.intersection(name_words(p.text)) for p in phrases
        )  # "Hurls himself at her, fists flying".
        violent = all(p.head in w.VIOLENCE or (bodily and p.head.endswith("self")) for p in figures)
        return violent and (first.after in ("", "at", "for") or (first.after == "with" and "weapon" in binding.roles))
    if verb == "use" and all(p.head in w.MEASURES | {"myself"} for p in figures):
        return True
    first = phrases[0]
    if verb == "take" and first.after == "off" and first.determiner in ("my", "his", "her"):
        return False
    if first.after and first in binding.left and not binding.roles:
        return any(first.after in role.after for role in roles.values()) or verb == "go" or first.after in w.PARTICLES
    # "Reach my hand to the lamp" has a figure first; "take the lamp this time" only ends with one.
    return not (figures and (figures[0] is first or not binding.has_main))


def _receives(phrase: Phrase) -> bool:
    """What is let go "to Mara" or "into Mara's hand" is given."""
    marked = phrase.after in ("in", "into") if phrase.owner else phrase.after == "to"
    return marked and any(map(is_person, phrase.candidates))


def _interrupts(clause: Clause) -> bool:
    """ "Cut him off" and "bring him in" land no blow."""
    return clause.words[-1].text in ("off", "in") and not clause.opens_with(["finish"])


@dataclass(frozen=True)
class _Shape:
    binding: Binding
    clause: Clause
    phrases: list[Phrase]
    used: list[Phrase]
    cued: bool  # It opens with one of the verb's words.
    marked: bool  # A role is introduced by its preposition.
    direct: bool  # The direct object fills a role.
    alone: bool  # Nothing else is named.

    def says(self, *words: str) -> bool:
        return any(word.text in words for word in self.clause.words)

    def leaves(self, nouns: Container[str]) -> bool:
        return any(phrase.head in nouns for phrase in self.binding.left)


def is_evident(binding: Binding, clause: Clause, phrases: list[Phrase]) -> bool:
    """A looser word for the verb, with its roles filled as only that verb would have them."""
    affordance, complete = binding.affordance, len(binding.open_roles) <= len(binding.unsure)
    usual = binding.is_usual or (affordance.verb == "attack" and _is_armed(binding))  # A weapon may be lying at hand.
    if not (binding.has_main and complete and usual and suits(binding, phrases)):
        return False
    used = [phrase for phrase in phrases if phrase not in binding.left]
    shape = _Shape(
        binding,
        clause,
        phrases,
        used,
        cued=clause.opens_with((*affordance.cues, *affordance.words)),
        marked=any(phrase.after in role.after for phrase in used for role in affordance.roles.values()),
        direct=phrases[0] in used and phrases[0].after in ("", *w.PARTICLES),
        alone=not any(p.candidates or (not p.after and p.determiner) for p in binding.left),
    )
    return _TESTS.get(affordance.verb, lambda s: s.cued and s.marked and s.alone)(shape)


def _goes(s: _Shape) -> bool:
    moves = s.used[0].after in _GOING - {"for"} and not s.clause.opens_with(w.GESTURES | w.DEEDS | w.AIMING)
    sneaks = s.clause.opens_with(w.DEEDS) and s.says("past", "over", "unseen", "unnoticed")
    laden = s.clause.opens_with(("carry", "lug", "drag", "bring")) and s.marked
    return (s.alone or laden) and (s.cued or moves) and not s.clause.tries and not sneaks


def _opens(s: _Shape) -> bool:
    forces = s.clause.opens_with(w.DEEDS | {"kick", "bash", "smash", "pick"})
    return (s.cued or s.says("open", "wide")) and not s.says("shut", "closed", "lock") and not forces


def _takes(s: _Shape) -> bool:
    works_it = s.clause.opens_with(["pull"]) and not s.says("out", "from", "free")
    fixed = "closable" in s.binding.main.groups
    return s.cued and s.direct and s.alone and not s.clause.opens_with(w.DEEDS) and not works_it and not fixed


def _drops(s: _Shape) -> bool:
    lands = s.marked or s.leaves(w.SURFACES) or s.says("down", "fall", "aside", "away", "here", "behind")
    lands |= s.clause.opens_with(("leave", "lose", "deposit", "shed"))
    beside = (p for p in s.binding.left if p.after in ("on", "onto", "beside", "by", "against", "under"))
    lands |= s.clause.opens_with(("set", "lay", "place", "prop")) and any(
        p.determiner in ("the", "a") or p.head == "top" for p in beside
    )
    involves_someone = any(is_person(seen) for phrase in s.phrases for seen in phrase.candidates[:1])
    return s.cued and s.direct and lands and not involves_someone


def _gives(s: _Shape) -> bool:
    if any(phrase.after == "with" for phrase in s.used) and not s.clause.opens_with(("present", "entrust", "tip")):
        return False
    harmless = w.WEAPONS.isdisjoint(name_words(s.binding.main.name))
    into_hand = harmless and s.used[-1].owner and s.used[-1].after == "into" and s.leaves(("hand", "palm"))
    cued = s.cued or into_hand or (s.clause.opens_with(["make"]) and s.says("gift", "present"))
    return cued and (s.marked or len(s.used) == 2) and not s.leaves(w.VIOLENCE - {"hand"} | {"side"})


def _attacks(s: _Shape) -> bool:
    last = s.used[-1]
    if _interrupts(s.clause):
        return False
    if len(s.used) == 2 and (last.after == "at" or (_is_armed(s.binding) and (last.owner or last.after == "into"))):
        return s.cued and not s.leaves(("hand", "palm", "lap", "feet"))
    if _is_armed(s.binding) and last.after == "with" and s.used[0].after in ("for", "at"):
        return s.clause.opens_with(("go", "come", "rush", "fly", "run", "leap", "spring", "dive"))
    armed = any(p.after == "with" and p.head in w.WEAPONS for p in s.phrases)
    lands = any(p.after in ("in", "across") and p.head in w.VIOLENCE for p in s.phrases)
    if s.cued and (s.leaves(_BLOWS) or (s.direct and (armed or lands) and not s.clause.opens_with(["bring"]))):
        return True
    strikes = s.direct and len(s.used) == 1 and not s.clause.opens_with(w.AIMING | {"bring"})
    return s.cued and s.alone and (last.after == "at" or strikes)


def _uses(s: _Shape) -> bool:
    # "Take" uses a thing only by way of a measure of it: "take a swig of the potion".
    measured = s.clause.opens_with(("take", "have")) and s.leaves(w.MEASURES)
    consumed = s.clause.opens_with(w.CONSUMING) and (s.direct or s.used[0].after in ("on", "at", "from", "into"))
    applied = s.used[0].after == "with" and s.says("myself", "wound", "wounds", "cut", "himself", "herself")
    on_the_body = any(p.head in w.BODY and p.determiner == "my" and p.after in _ONTO for p in s.binding.left)
    applied |= s.direct and on_the_body and s.clause.opens_with(w.APPLYING)
    only_it = len(s.used) == 1 and not s.leaves(w.SURFACES)
    return only_it and (measured or applied or (consumed and s.alone))


def _looks(s: _Shape) -> bool:
    searches = s.clause.opens_with(w.DEEDS) and "bodies" not in s.binding.main.groups
    return s.cued and s.alone and not searches


_TESTS: dict[str, Callable[[_Shape], bool]] = {
    "go": _goes,
    "open": _opens,
    "close": lambda s: s.says("shut", "closed"),
    "take": _takes,
    "drop": _drops,
    "give": _gives,
    "attack": _attacks,
    "use": _uses,
    "look": _looks,
}


def _is_armed(binding: Binding) -> bool:
    return "weapon" in binding.roles and not w.WEAPONS.isdisjoint(name_words(binding.roles["weapon"].name))


def is_supported(binding: Binding, clause: Clause, phrases: list[Phrase]) -> bool:
    """Whether the words bear out a grave verb that the model chose."""
    affordance = binding.affordance
    if not suits(binding, phrases):
        return False
    direct = all(p.after in ("", *w.PARTICLES) and p not in binding.left for p in phrases[:1])
    if affordance.verb == "drop" and not direct:
        return False  # "Rest on my staff", "place a bet on the coin".
    if affordance.verb == "attack" and (
        _interrupts(clause) or any(p.after == "for" and p.candidates for p in phrases[1:])
    ):
        return False
    violent = _is_armed(binding) or any(word.noun in w.VIOLENCE - {"hand"} for word in clause.words[1:])
    if (
        affordance.verb == "attack"
        and clause.opens_with(w.AIMING - {"finish", "stick", "crack"})
        and direct
        and not violent
    ):
        return False  # One fires at someone. To fire them is another matter.
    if affordance.verb == "attack" and violent and not clause.opens_with(w.GESTURES | w.READYING - {"grab", "grip"}):
        return True
    instrument = affordance.verb == "use" and any(p.after == "with" and p not in binding.left for p in phrases)
    return instrument or clause.opens_with((affordance.verb, *affordance.words, *affordance.cues))
