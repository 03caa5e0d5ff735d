"""Rewrites a sentence about someone as one said to them: "Ada keeps her word" as "You keep your word"."""

from collections.abc import Iterable

import regex

from tablestage.runtime.kernel.frame import capitalised

_IRREGULAR = {"is": "are", "was": "were", "has": "have", "does": "do", "goes": "go"}
_FORMS = {
    "she": {"she": "you", "her": "your", "hers": "yours", "herself": "yourself"},
    "he": {"he": "you", "him": "you", "his": "your", "himself": "yourself"},
    "they": {"they": "you", "them": "you", "their": "your", "themself": "yourself", "themselves": "yourself"},
    "it": {"it": "you", "its": "your", "itself": "yourself"},
}
# Once one of these has come up, the pronouns may be theirs.
_OTHERS = {
    "she": "sister|mother|daughter|wife|niece|aunt|girl",
    "he": "brother|father|son|husband|nephew|uncle|boy",
}
_TOKEN = regex.compile(r"\w+(?:['’]\w+)?|\W")
_BEFORE_VERB = regex.compile(
    r"\w+ly|also|still|never|always|often|now|just|even|only|already|sometimes|then|alone|too|"
)
_AFTER_OBJECT = regex.compile(
    r"\W|a|an|the|to|and|or|but|that|if|in|on|at|of|for|with|from|about|as|by|so|up|out|off|is|was|what|when|how|why"
    r"|this|some|any|more|into|alone|until|\d+|two|three|ten|"
)
_CLAUSE = regex.compile(
    r"and|but|or|so|that|if|when|whenever|because|since|while|though|although|unless|until|what|where|why|as|once"
    r"|after|before|how"
)
_VERBS = regex.compile(
    r"(?:is|was|has|does)(?:n['’]t)?|(?:want|know|keep|think|believe|say|tell|like|love|hate|fear|speak|talk|take|make"
    r"|give|run|trust|distrust|need|hope|refuse|treat|sell|buy|pay|offer|wear|live|work|see|hear|owe|mean|plan|expect"
    r"|turn|answer|ask|blame|resent|hide|feel|get|go|carrie|trie|watche|wishe|misse|charge|hold|suspect|pretend|lie"
    r"|warm|sleep|drink|remember|call|laugh|count|dislike|prefer|spend|leave|come|put|let|admit|claim|serve|read"
    r"|feed|command|lead|guard|own|break|tend|hire|teache|collect|smell)e?s"
)
_SELF = "\ue000"  # Stands for the name, however many words it has.


def pronoun_of(text: str) -> str:
    """The first that is used, unless another is used far more."""
    found = [word.lower() for word in regex.findall(r"(?i)\b(?:she|her|he|him|his)\b", text)]
    genders = ["she" if word in _FORMS["she"] else "he" for word in found]
    if genders:
        return max(("she", "he"), key=lambda each: genders.count(each) * (3 if each == genders[0] else 1))
    return "it" if len(regex.findall(r"\bIt\b|\bitself\b", text)) > 1 else "they"


def naming(names: Iterable[str]) -> regex.Pattern[str]:
    """Finds any of the names, the longest first."""
    return regex.compile(r"(?:\b[Tt]he )?\b\L<names>\b", names=[name for name in names if name] or ["\0"])


def with_subject(text: str, name: str) -> str:
    """Notes often leave it out, as in "Runs the inn"."""
    verb, _, rest = text.partition(" ")
    is_verb = _VERBS.fullmatch(verb.lower()) or verb in ("Will", "Can", "Saw", "Heard")
    return f"{name} {verb.lower()} {rest}" if is_verb and rest and not rest.startswith(("is ", "are ")) else text


def addressed(text: str, name: regex.Pattern[str], pronoun: str = "", others: regex.Pattern[str] | None = None) -> str:
    """`others` finds the names of other people who go by the same pronoun."""
    marked = name.sub(_SELF, text)
    kin = regex.search(rf"\b(?:{_OTHERS[pronoun]})\b", marked) if pronoun in _OTHERS else None
    rivals = [found.start() for found in (kin, others and others.search(marked)) if found]
    forms = _FORMS.get(pronoun, {})
    if pronoun in ("they", "it") and not regex.match(rf"(?i){_SELF}|(?:{'|'.join(forms)})\b", marked):
        forms = {}
    tokens = list(_TOKEN.finditer(marked.replace(f"{_SELF}'s", "your").replace(f"{_SELF}’s", "your")))
    words, is_subject = [token[0] for token in tokens], False
    for index, token in enumerate(tokens):
        word, _, short = words[index].lower().replace("’", "'").partition("'")
        is_mine = word in forms and (token.start() <= min(rivals, default=len(marked)) or forms[word] == "your")
        if word == _SELF or (is_mine and word != "them"):
            after = _next(words, index)
            following = words[after] if after < len(words) else ""
            said = "you" if word == _SELF or (word == "her" and _AFTER_OBJECT.fullmatch(following)) else forms[word]
            if short == "s":
                short = "ve" if regex.fullmatch(r"been|got|had|seen|\w+ed", following) else "re"
            words[index] = f"{said}'{short}" if short else said
            earlier = "".join(words[max(0, index - 2) : index]).strip().lower()
            if word == pronoun or (word == _SELF and (_CLAUSE.fullmatch(earlier) or not earlier[-1:].isalpha())):
                is_subject = True
                if not short and word != "they":
                    _agree(words, index)
        elif is_subject and word in ("and", "but", "or", ",", "yet"):
            _agree(words, index, is_sure=False)
        elif word in ("who", "which", "that"):
            is_subject = False
    return capitalised("".join(words))


def _next(words: list[str], index: int) -> int:
    return index + 2 if words[index + 1 : index + 2] == [" "] else index + 1


def _agree(words: list[str], index: int, *, is_sure: bool = True) -> None:
    """After "and", a word in -s is as often a plural as a verb, so it must be a known one or have an object."""
    index = _next(words, index)
    while index < len(words) and _BEFORE_VERB.fullmatch(words[index]):
        index = _next(words, index)
    word, following = ("".join(words[at : at + 1]) for at in (index, _next(words, index)))
    has_object = following in ("a", "an", "the", "every", "his", "her") and word not in ("as", "this", "towards")
    if word.islower() and (is_sure or has_object or _VERBS.fullmatch(word)):
        words[index] = _plural(words[index])


def _plural(verb: str) -> str:
    stem = regex.sub(r"n['’]t$", "", verb)
    if stem in _IRREGULAR:
        return _IRREGULAR[stem] + verb[len(stem) :]
    if verb.endswith("ies") and len(verb) > 4:
        return verb[:-3] + "y"
    return regex.sub(r"(?<=ch|sh|ss|x|zz)es$|(?<![su'’])s$", "", verb)
