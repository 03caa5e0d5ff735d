"""Cuts a line into speech and clauses. Speech is always a slice of the line, never a rewording."""

from collections.abc import Iterator, Sequence
from itertools import islice, takewhile
from typing import Literal, cast

import regex

from tablestage.runtime.content.verbs import built_in_verbs
from tablestage.runtime.kernel.affordances import Affordance
from tablestage.runtime.kernel.percepts import Manner, Scene
from tablestage.runtime.play.reading import words as w
from tablestage.runtime.play.reading.clauses import JOINT, Clause, clause_of
from tablestage.runtime.play.reading.lists import spelt_out
from tablestage.runtime.play.reading.mentions import is_person
from tablestage.runtime.play.reading.results import Part
from tablestage.runtime.play.reading.speaking import addressed_in, people_named
from tablestage.runtime.play.reading.ways import is_direction

_MARKED = regex.compile(
    r"""["“„](?P<quote>[^"“”„]*)(?:["”“]|$) | «(?P<quote>[^»]*)»? | »(?P<quote>[^«]*)«
      | 「(?P<quote>[^」]*)」? | 『(?P<quote>[^』]*)』?
      | (?<![\w.!?])['‘](?P<quote>\w(?:[^'’]|(?<=\w)['’](?=\w))*+)['’](?!\w)
      | \*+(?P<action>[^*"“「]+)\**""",
    regex.VERBOSE,
)
_SENTENCE = regex.compile(r"\S.*?(?:(?<!\b(?:Mr|Mrs|Ms|Dr|St))[.!?。！？]+(?=\s|$)|$)", regex.MULTILINE)
_QUOTED_NAME = regex.compile(r"\b(?:the|about|named|called|marked|labell?ed|word)\s*$", regex.IGNORECASE)
_STATES = regex.compile(
    r"\b(?:you|your|yours|you're|you'll|you've|ur|please)\b| u\b|^i (?:didn'?t|did not|never)\b"
    r"|\bor (?:else|i|i'll|we'll)\b"
    r"|^(?:i'm|im|i am|i was|i have|i've|i had|we're|we are)\b(?! (?:go|gonna|head|leav|tak))"
    r"|^(?:i|we) (?:don't |do not |really |just )?(?:need|know|heard|believe|suppose|guess|mean|love|hate|like|came|saw"
    r"|agree|understand|want(?! to)|think (?!about|of))"
)
_TURNING = regex.compile(r"(?i)(?:turning|looking|glancing|nodding) (?:to|at|towards?) [^.!,]+(?P<end>[.!,]|$)")
_BUILT_IN = frozenset(each.verb for each in built_in_verbs())
_YOU = regex.compile(r"(?<!\bthank )\byou(?! (?:go|are) ,)")
_DEMANDS = regex.compile(r"(?:give|hand|pass|sell|pay|bring) (?:me|us)\b")
_SETS_OFF = regex.compile(r"(?:off|back|heading|going) (?:\w+ )?to\b")
_TAKEN_BACK = regex.compile(
    r"(?i)\b(?:j/?k|(?:just|only) (?:kidding|joking)|nvm|never ?mind|actually,? (?:no|don'?t))(?:\W+lol)?[^\w\"”]*$"
    r"|\b(?:no,? wait|wait,? no|scratch that|on second thoughts?)\b|, no,|, I meant? (?=the\b|my\b|(?-i:\p{Lu}))"
)
_MOST_JOINTS = 40  # Each costs a reading of the whole sentence.
_Kind = Literal["quote", "action", "prose"]


def parts_of(line: str, scene: Scene, verbs: Sequence[Affordance]) -> list[Part]:
    pieces = list(_pieces(line))
    kinds = {kind for kind, _ in pieces}
    parts: list[Part] = []
    for index, (kind, text) in enumerate(pieces):
        if kind == "quote":
            parts.append(Part(text=text.rstrip(","), speech=True))
            continue
        if kind == "prose" and index and pieces[index - 1][0] == "quote":
            lead, text = _attribution(text, pieces[index - 1][1].endswith(","), scene, verbs)
            parts += [lead] if lead else []
        start = reported = None
        for sentence in _SENTENCE.finditer(text):
            clause = clause_of(sentence[0], scene)
            if reported is not None and _goes_on(parts[-1], clause, scene, verbs):
                parts[-1] = parts[-1].model_copy(update={"text": text[reported : sentence.end()]})
                continue
            reported = None
            # Beside quotes, the rest is done. Beside asterisks, the rest is said.
            if kind == "prose" and "quote" not in kinds and _is_said(clause, scene, verbs, "action" in kinds, start):
                if start is not None:
                    parts.pop()
                start = sentence.start() if start is None else start
                parts.append(Part(text=text[start : sentence.end()], speech=True))
            else:
                start = None
                starred = kind == "action" or "quote" in kinds
                for number, part in enumerate(_clauses(sentence[0], scene, verbs)):
                    parts.append(part.model_copy(update={"starred": starred, "continues": number > 0}))
                if "quote" not in kinds and part.lead and part.text and part.manner != "described":
                    reported = text.rindex(part.text, 0, sentence.end())
    return _attributed(parts, quoted="quote" in kinds)


def is_taken_back(line: str, scene: Scene, verbs: Sequence[Affordance]) -> bool:
    """ "Attack Ulf, just kidding". Within speech, those words are the character's."""
    if not (found := _TAKEN_BACK.search(line)):
        return False
    before = line[: found.start()]
    quoting = sum(map(before.count, '"“”')) % 2
    return not quoting and any(not (part.speech or part.starred) for part in parts_of(before, scene, verbs)[-1:])


def _goes_on(speech: Part, clause: Clause, scene: Scene, verbs: Sequence[Affordance]) -> bool:
    """Whether a sentence is more of the unquoted speech before it. In doubt, a whisper stays a whisper."""
    if speech.manner == "whispered":
        return not (clause.has_subject and clause.meant and (clause.commands(verbs) or _reports_speech(clause)))
    return _is_said(clause, scene, verbs, False, 0) and not addressed_in(clause.text, scene)


def _joints(sentence: str) -> Iterator[regex.Match[str]]:
    return islice(JOINT.finditer(sentence), _MOST_JOINTS)


def _pieces(line: str) -> Iterator[tuple[_Kind, str]]:
    at = 0
    for found in _MARKED.finditer(line):
        if found["quote"] is not None and _QUOTED_NAME.search(line, at, found.start()):
            continue
        if regex.search(r"\w", before := line[at : found.start()]):
            yield "prose", before.strip(" ,")
        kind: _Kind = "action" if found["quote"] is None else "quote"
        if text := found[kind].strip():
            yield kind, text
        at = found.end()
    if regex.search(r"\w", line[at:]):
        yield "prose", line[at:].strip(" ,")


def _attribution(text: str, after_comma: bool, scene: Scene, verbs: Sequence[Affordance]) -> tuple[Part | None, str]:
    """Splits "I say to Mara, and head for the door" into the lead of the quote before it, and the rest."""
    ends = min(found.span() for found in (JOINT.search(text), regex.search(r"[.!]|$", text)) if found)
    if turning := _TURNING.match(text, ends[1]):  # It says who is spoken to, and is no act of its own.
        ends = turning.span("end")
    clause = clause_of(text[: ends[0]], scene)
    if clause.opens_with(w.SPEAKING) or (after_comma and clause.has_subject and not _acts(clause, verbs)):
        whispered = clause.opens_with(["whisper"])
        return Part(text="", speech=True, lead=clause.text, manner="whispered" if whispered else "aloud"), text[
            ends[1] :
        ]
    return None, text


def _acts(clause: Clause, verbs: Sequence[Affordance]) -> bool:
    cues = {cue for affordance in verbs for cue in affordance.cues}
    bare_way = len(clause.words) == 1 and is_direction(clause.words[0].text)
    known = clause.opens_with(cues | w.GESTURES | w.DEEDS | w.SPEAKING.keys())
    return bare_way or clause.tries or known or bool(clause.commands(verbs))


def _is_said(clause: Clause, scene: Scene, verbs: Sequence[Affordance], by_default: bool, talking: int | None) -> bool:
    words = w.words_of(clause.text)
    if not words:
        return True
    lowered = " ".join(word.text for word in words)
    if _reports_speech(clause) or (len(words) == 1 and is_direction(lowered)):
        return False
    if addressed_in(clause.text, scene) or clause.text.rstrip("!").endswith(("?", "？")):
        return True
    if not clause.has_subject and regex.match(
        r"(?:tell|give|show|help|follow|trust|get|bring|take|let) (?:me|us)\b|(?:go|come|carry) on\b(?! to)"
        r"|(?:come|go|walk|ride|stay|stick|tag)(?: \w+)? with (?:me|us)\b"
        r"|(?:calm|settle|slow) down\b|(?:look here|listen(?: up| here)?|hang on|hold on|wait) ,",
        clause.lowered,
    ):
        return True
    # A remark can lead up to a deed: "I'm starving, so I head for the kitchen".
    later = [clause_of(clause.text[joint.end() :], scene) for joint in _joints(clause.text)]
    if not clause.has_subject and any(_DEMANDS.match(each.lowered) and not each.has_subject for each in later):
        return True
    deeds = (each for each in (clause, *later) if each.meant and _acts(each, verbs))
    if any(each.has_subject or _SETS_OFF.match(each.lowered) for each in deeds) and not _YOU.search(lowered):
        return False
    # A remark with no subject can too, when the deed plainly names something here: "don't need it, drop the rope".
    if not (clause.has_subject or by_default or people_named(clause.text, scene) or _YOU.search(lowered)) and any(
        each.meant and each.commands(verbs) and any(p.candidates for p in each.phrases(scene)[:1]) for each in later
    ):
        return False
    if _orders_someone(clause, scene, verbs):
        return True
    if by_default or _STATES.search(lowered) or (talking is not None and not _acts(clause, verbs)):
        return True
    to_nobody = not people_named(clause.text.partition(",")[0], scene)
    if (to_nobody and any(_refrains(each, scene, verbs) for each in later)) or any(
        skip > 1 for _, skip in clause.commands(verbs)
    ):
        return False
    if words[0].text in ("don't", "never") and _acts(clause_of(clause.text[words[0].end :], scene), verbs):
        return False  # "Don't attack him" may be said to the game, and is not done either way.
    if not (clause.meant or clause.has_subject or _acts(clause, verbs) or clause.opens_with(w.THINKING | {"do"})):
        return True  # "Not a chance", "maybe later".
    states = not clause.has_subject and not _acts(clause, verbs) and regex.search(r"\b(?:is|are|was|were)\b", lowered)
    return bool(states) or (words[0].text in w.OPENERS and not clause.has_subject and not _after_filler(clause, verbs))


def _orders_someone(clause: Clause, scene: Scene, verbs: Sequence[Affordance]) -> bool:
    """ "Drop the knife Borin" is said to him."""
    commands, phrases = clause.commands(verbs), clause.phrases(scene)
    if clause.has_subject or not commands or commands[0][0].verb not in ("take", "drop", "open", "close"):
        return False
    last = phrases[-1] if len(phrases) > 1 else None
    if not last or last.pronoun or last.owner or last.determiner or last.after not in ("", "down", "away"):
        return False
    return last.last == len(clause.words) - 2 and any(map(is_person, last.candidates[:1]))


def _refrains(clause: Clause, scene: Scene, verbs: Sequence[Affordance]) -> bool:
    """ "I don't touch the milk", but not "I don't know"."""
    if not clause.has_subject or clause.meant or not clause.opens_with(("don't", "dont", "won't", "do", "not")):
        return False
    rest = clause_of(regex.sub(r"(?i)^\S+(?: not)?", "", clause.predicate), scene)
    return _acts(rest, verbs) or rest.opens_with(["touch"])


def _after_filler(clause: Clause, verbs: Sequence[Affordance]) -> bool:
    """ "Fine, I take it" and "well, go north" are deeds."""
    following = [word.text for word in clause.words[1:4] if word.text != ","]
    if following[:1] in (["i"], ["let's"], ["i'll"]):
        following = following[1:]
    return bool(following) and any(following[0] in affordance.words for affordance in verbs) and len(clause.words) > 3


def _reports_speech(clause: Clause) -> bool:
    following = [word.text for word in clause.words[1:3]]
    aloud = clause.opens_with(w.THINKING) and ("aloud" in following or "loud" in following)
    spoken_to_them = following[:1] in (["me"], ["us"], ["you"]) or (
        clause.opens_with(("promise", "swear")) and following[:1] != ["the"]
    )
    if clause.opens_with(("observe", "note", "order")) and following[:1] != ["to"]:
        return False
    if clause.opens_with(["call"]) and following[:1] in (["on"], ["upon"], ["down"], ["forth"]):
        return False
    if clause.opens_with(["lie"]) and following[:1] not in (["to"], ["about"], ["and"], [","]):
        return False
    if clause.opens_with(["add"]) and w.DETERMINERS.union(w.PRONOUNS).difference(["that"]).intersection(following[:1]):
        return False
    speaks = aloud or clause.opens_with(w.SPEAKING) or w.SPEECH_IDIOMS.match(clause.lowered) is not None
    return speaks and not spoken_to_them and clause.words[0].text != "thanks"


def _clauses(sentence: str, scene: Scene, verbs: Sequence[Affordance]) -> Iterator[Part]:
    start = 0
    for joint in _joints(sentence):
        left, right = clause_of(sentence[start : joint.start()], scene), clause_of(sentence[joint.end() :], scene)
        then_goes = any(each.verb == "go" for each, _ in right.commands(verbs)) and left.opens_with(
            ("say", "thank", "greet")
        )
        # Speech has no closing quote when it is dictated. What is grave could still be part of a threat.
        then_does = (
            "then" in joint[0].lower()
            and right.has_subject
            and any(not each.grave for each, _ in right.commands(verbs)[:1])
        )
        if (_reports_speech(left) and not (then_goes or then_does)) or (not left.meant and left.has_subject):
            break  # What is said, or only thought, runs to the end of the sentence.
        acts = _acts(right, verbs) or _reports_speech(right) or _refrains(right, scene, verbs)
        if acts and not (_only_gestures(left, verbs) and _only_gestures(right, verbs)):
            # Words that only lead up to a deed ("time for bed, ...") are not one themselves.
            handles = any(p.candidates and not p.after for p in left.phrases(scene))
            if (
                _acts(left, verbs)
                or left.has_subject
                or (handles and not left.opens_with(w.FUNCTION_WORDS | w.OPENERS))
            ):
                yield from _parts(left, scene, verbs)
            start = joint.end()
    yield from _parts(clause_of(sentence[start:], scene), scene, verbs)


def _parts(clause: Clause, scene: Scene, verbs: Sequence[Affordance]) -> list[Part]:
    part = _part(clause, scene, verbs)
    return [part] if part.speech else [Part(text=text) for text in spelt_out(clause, scene, verbs)]


def _only_gestures(clause: Clause, verbs: Sequence[Affordance]) -> bool:
    return clause.opens_with(w.GESTURES) and not clause.commands(verbs)


def _part(clause: Clause, scene: Scene, verbs: Sequence[Affordance]) -> Part:
    """A clause. One that reports speech is cut into its lead and what is said."""
    # A pack may make a verb of its own out of a word for speaking, such as "accuse".
    if not _reports_speech(clause) or any(each.verb not in _BUILT_IN for each, _ in clause.commands(verbs)):
        return Part(text=clause.text)
    if w.SPEECH_IDIOMS.match(clause.lowered):
        return Part(text=clause.text, speech=True, lead=clause.text, manner="described")
    manner = cast(Manner, next((w.SPEAKING[stem] for stem in clause.verb if stem in w.SPEAKING), "asked"))
    words, taken = clause.words, 1
    while taken < len(words) and (
        words[taken].text in ("aloud", "out", "loud", "back") or w.is_adverb(words[taken].text)
    ):
        taken += 1
    first = next(iter(clause.phrases(scene, skip=taken)), None)
    if first and first.first <= 2 and first.after in ("", "to", "at", "with", "of") and not first.owner:
        person = any(is_person(seen) for seen in first.candidates) or first.pronoun
        if (
            person
            or first.head in ("everyone", "everybody", "room")
            or (first.determiner == "the" and manner == "asked")
            or (first.after == "to" and first.is_missing and manner in ("aloud", "whispered"))
        ):
            taken += first.last + 1
    lead = clause.text[: words[taken - 1].end]
    said = clause.text[len(lead) :].strip(" ,:;")
    direct = clause.text[len(lead) :].startswith((",", ":"))
    if trailing := regex.search(r"\s+to (?:the )?\w+\W*$", said) if manner in ("aloud", "whispered") else None:
        named = clause_of(f"say{trailing[0]}", scene).phrases(scene)
        if named and any(is_person(seen) for seen in named[0].candidates):
            lead, said = lead + trailing[0], said[: trailing.start()]
    if not regex.search(r"\w", said):
        return Part(text="", speech=True, lead=lead, manner=manner)
    if manner == "aloud" and not direct and said.startswith(("about ", "that ", "for ")):
        manner = "asked" if said.startswith("about ") else "told"
    return Part(text=said, speech=True, lead=lead, manner="aloud" if direct and manner != "whispered" else manner)


def _attributed(parts: list[Part], *, quoted: bool) -> list[Part]:
    """Joins "I say to Mara" to the quotes beside it. A whisper runs on through all that follow."""

    def is_bare(index: int) -> bool:
        return 0 <= index < len(parts) and parts[index].speech and not parts[index].lead

    joined = list(parts)
    for index, part in enumerate(parts):
        if part.speech and part.lead and (quoted or not part.text):
            whispered = part.manner == "whispered"
            after = takewhile(is_bare, range(index + 1, len(parts) if whispered else index + 2))
            for quote in (*filter(is_bare, [index - 1]), *after):
                manner: Manner = "whispered" if whispered else "aloud"
                lead, continues = f"{part.lead} {part.text}", part.continues and quote > index
                joined[quote] = Part(text=parts[quote].text, speech=True, lead=lead, manner=manner, continues=continues)
                joined[index] = Part(text="")
    return [part for part in joined if part.text or part.lead]
