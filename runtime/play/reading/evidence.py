"""What a clause's shape says about a verb: that it can't be meant, that it may be, or that it must be."""

from tablestage.runtime.kernel.names import name_words
from tablestage.runtime.play.reading import words as w
from tablestage.runtime.play.reading.binding import Binding
from tablestage.runtime.play.reading.clauses import Clause
from tablestage.runtime.play.reading.mentions import Phrase, is_person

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
    if verb == "attack":
        first = phrases[0]
        violent = all(p.head in w.VIOLENCE for p in figures)
        return violent and (first.after in ("", "at", "for") or (first.after == "with" and "weapon" in binding.roles))
    if verb == "use" and all(
        p.head in ("sip", "swig", "bite", "gulp", "drink", "sniff", "whiff", "myself") for p in figures
    ):
        return True
    first = phrases[0]
    if first.after and first in binding.left and not binding.roles:
        return any(first.after in role.after for role in roles.values()) or verb == "go" or first.after in w.PARTICLES
    # "Reach my hand to the lamp" has a figure first; "take the lamp this time" only ends with one.
    return not (figures and (figures[0] is first or not binding.has_main))


def is_evident(binding: Binding, clause: Clause, phrases: list[Phrase]) -> bool:
    """A looser word for the verb, with its roles filled as only that verb would have them."""
    affordance, said = binding.affordance, {word.text for word in clause.words}
    used = [phrase for phrase in phrases if phrase not in binding.left]
    if not (binding.has_main and binding.is_usual and suits(binding, phrases)) or len(binding.open_roles) > len(
        binding.unsure
    ):
        return False
    cued = clause.opens_with((*affordance.cues, *affordance.words))
    marked = any(phrase.after in role.after for phrase in used for role in affordance.roles.values())
    direct = phrases[0] in used and phrases[0].after in ("", *w.PARTICLES)
    alone = not any(p.candidates or (not p.after and p.determiner) for p in binding.left)
    match affordance.verb:
        case "go":
            moves = used[0].after in _GOING and not clause.opens_with(w.GESTURES | w.DEEDS | w.AIMING)
            return alone and (cued or moves) and not clause.tries
        case "open" | "close":
            says_so = not said.isdisjoint(("open", "wide") if affordance.verb == "open" else ("shut", "closed"))
            closes = affordance.verb == "open" and not said.isdisjoint(("shut", "closed", "lock"))
            return (
                (cued or says_so) and not closes and not clause.opens_with(w.DEEDS | {"kick", "bash", "smash", "pick"})
            )
        case "take":
            return (
                cued
                and direct
                and alone
                and not clause.opens_with(w.DEEDS | {"pull"} - ({"pull"} if said & {"out", "from", "free"} else set()))
            )
        case "drop":
            lands = any(p.head in w.SURFACES for p in binding.left) or not said.isdisjoint(
                ("down", "fall", "aside", "away", "here")
            )
            return (
                cued
                and direct
                and (lands or marked)
                and not any(is_person(s) for p in phrases for s in p.candidates[:1])
            )
        case "give":
            thrown = any(phrase.after == "at" for phrase in used)
            return (
                cued
                and not thrown
                and (marked or len(used) == 2)
                and not any(p.head in w.VIOLENCE - {"hand"} for p in binding.left)
            )
        case "attack":
            if (
                cued
                and len(used) == 2
                and (used[1].owner or used[1].after in ("at", "into"))
                and (_is_armed(binding) or used[1].after == "at")
            ):
                return clause.opens_with(affordance.cues) and not any(
                    p.head in ("hand", "palm", "lap", "feet") for p in binding.left
                )
            return (
                cued
                and alone
                and (used[0].after == "at" or (direct and len(used) == 1 and not clause.opens_with(w.AIMING)))
            )
        case "use":
            # "Take" uses a thing only by way of a measure of it: "take a swig of the potion".
            consumes = direct if clause.opens_with(w.CONSUMING) else clause.opens_with(["take"]) and not direct
            applies = cued and used[0].after == "with"
            in_hand = len(used) == 1 and "carried" in binding.main.groups
            return (consumes or applies) and in_hand and (alone or not direct)
        case "look":
            return (
                cued
                and alone
                and not clause.opens_with(w.DEEDS - {"search"})
                and (not clause.opens_with(["search"]) or "bodies" in binding.main.groups)
            )
        case _:
            return cued and marked and alone


def _is_armed(binding: Binding) -> bool:
    return "weapon" in binding.roles and not w.WEAPONS.isdisjoint(name_words(binding.roles["weapon"].name))


def is_supported(binding: Binding, clause: Clause, phrases: list[Phrase]) -> bool:
    """Whether the words bear out a grave verb that the model chose."""
    affordance = binding.affordance
    if not suits(binding, phrases):
        return False
    if affordance.verb == "attack" and not clause.opens_with(w.GESTURES):
        if _is_armed(binding) or any(word.noun in w.VIOLENCE - {"hand"} for word in clause.words):
            return True
    instrument = affordance.verb == "use" and any(p.after == "with" and p not in binding.left for p in phrases)
    return instrument or clause.opens_with((affordance.verb, *affordance.words, *affordance.cues))
