"""A note speaks of someone as "she". A Persona is told about itself as "you"."""

import re
from collections.abc import Sequence

from tablestage.runtime.kernel.frame import capitalised
from tablestage.runtime.play.reading import words as w

_OWN = {"she": ("she", "her", "herself"), "he": ("he", "his", "him", "himself")}
_IRREGULAR = {"is": "are", "was": "were", "has": "have", "does": "do", "goes": "go", "lies": "lie", "dies": "die"}
_ADVERB = r"(?:\w+ly|also|always|never|often|once|still|just|now|sometimes|seldom) "
_VERB = re.compile(rf"(?i)(^|\b(?:you|and|but) )((?:{_ADVERB})*)(\w+s)(n['’]t)?\b(?= ?(\w*))")
_COMMON = frozenset(("want", "keep", "know", "speak", "talk", "hope", "run", "sell", "call", "say", "hate", "owe"))


def addressed(text: str, names: Sequence[str], pronoun: str) -> str:
    """What doesn't open with them is left alone, since its "she" may be anyone."""
    called = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
    own = _OWN.get(pronoun, ())
    opening = re.match(rf"(?i)(?:{'|'.join((called, *own[:2]))})\b(['’]s\b)?(?!,| and )", text)
    if opening is None and _plain(first := text.partition(" ")[0].lower()) in _COMMON and first.endswith("s"):
        rest = f"You {first} {text.partition(' ')[2]}"
    elif opening is None:
        return text
    elif opening[1] and opening[0][:-2].lower() in own:
        return text  # "She's" may be "is" or "has".
    else:
        rest = ("Your" if opening[1] or opening[0].lower() in ("her", "his") else "You") + text[opening.end() :]
    # Pronouns are theirs up to the next name.
    other = re.search(r"(?<=[a-z,] )(?<!the )[A-Z]", rest)
    head, tail = (rest[: other.start()], rest[other.start() :]) if other else (rest, "")
    if own:
        head = re.sub(rf"\b({'|'.join(own)})\b(?!['’])(?= ?(\w*))", _second_person, head)
    return capitalised((_VERB.sub(_agreeing, head) if head.startswith("You ") else head) + tail)


def _second_person(found: re.Match[str]) -> str:
    word, following = found[1], found[2].lower()
    is_possessive = word == "his" or (word == "her" and following and following not in w.FUNCTION_WORDS)
    return "yourself" if word.endswith("self") else "your" if is_possessive else "you"


def _plain(verb: str) -> str:
    if verb in _IRREGULAR or verb.endswith(("ss", "us")):
        return _IRREGULAR.get(verb, verb)
    return re.sub(r"(?<=ch|sh|ss)es$|(?<=x)es$|s$", "", re.sub(r"ies$", "y", verb))


def _agreeing(found: re.Match[str]) -> str:
    lead, adverbs, verb, negation, following = found.groups("")
    # After "and", a word in -s is as often a plural as a verb.
    is_verb = verb in _IRREGULAR or _plain(verb) in _COMMON or following in ("a", "an", "the", "your", "every", "it")
    before = found.string[: found.start()]
    is_verb |= before.endswith(", ") and before.count(",") == 1  # A second clause, and not the end of a list.
    is_verb = (lead.lower() == "you " or (bool(lead) and is_verb)) and verb not in ("as", "this", "always", "its")
    return f"{lead}{adverbs}{_plain(verb)}{negation}" if is_verb else found[0]
