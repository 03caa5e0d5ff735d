"""Reads a clause as one of the actions that the rules list for the actor. The words for them are the engine's."""

from dataclasses import replace

import regex

from tablestage.runtime.kernel.affordances import Affordance
from tablestage.runtime.kernel.boards import Stride
from tablestage.runtime.kernel.commands import Act
from tablestage.runtime.kernel.percepts import Scene, Seen
from tablestage.runtime.kernel.sheets import Action
from tablestage.runtime.kernel.things import Id
from tablestage.runtime.play.reading import words as w
from tablestage.runtime.play.reading.binding import likeliest
from tablestage.runtime.play.reading.clauses import Clause, clause_of
from tablestage.runtime.play.reading.footwork import OPENINGS, hurry_in, stride_in, worded
from tablestage.runtime.play.reading.mentions import Phrase, is_person
from tablestage.runtime.play.reading.results import Absent, Ask
from tablestage.runtime.rules.resolver import Repertoire

VERB = "rules action"

_CARRIERS = frozenset(("cast", "use", "drink", "quaff", "take", "make", "do", "enter", "feed", "pour", "activate"))
_ONLY_ABOUT = frozenset(("look", "read", "study", "examine", "recall", "remember", "learn", "think", "buy", "sell"))
_DONE = regex.compile(
    r"(?:pass|done|am done|skip|(?:end|finish|skip|pass) (?:my |the |of )?turn|end|that's it"
    r"|(?:hold|stand) my ground|stay put)"
)
_A_SPELL = regex.compile(r"\b(?:a|my|the) (?:\w+ )?spell\b(?! book)")
_ANY_FOE = frozenset(("it", "them", "closest", "nearest", "other", "next", "last", "one"))
# A deed closes in by itself, so the move that leads up to one needs no reading of its own.
_SO_AS_TO = regex.compile(r"(?:move|step|run|rush|close|go|advance)s? (?:(?:in|up|over|forward|closer) )?to ")
_CHARGES = regex.compile(r"(?:rush|run|leap|jump|spring|come|go)(?:e?s)? (?:at|for|the) .*\bwith (?:my|his|her|their) ")
_SELF = frozenset(("me", "myself", "self", "himself", "herself", "themself"))
_ALL_OF_US = frozenset(("us", "ourselves", "party", "allies", "everyone", "everybody"))
_EVERYONE = frozenset(("them", "all", "everyone", "everybody", "enemies", "foes"))


def action_in(clause: Clause, scene: Scene, verbs: list[Affordance], rules: Repertoire) -> Act | Ask | Absent | None:
    if not clause.meant or not clause.words:
        return None
    if scene.foes is not None and _DONE.fullmatch(clause.lowered):
        return Act(actor=scene.actor.id, verb="wait")
    if scene.foes and (deed := _deed_after_move(clause, scene, verbs, rules)):
        return deed
    if stride := stride_in(clause, scene):
        return moving(stride, hurry_in(clause), scene, rules) if isinstance(stride, Stride) else stride
    found = [
        (span, action)
        for action in rules.actions
        if not action.moves
        for wording in action.words or (action.name.lower(),) * (action.kind == "attack" and not action.item)
        if (span := _span(clause, wording)) and _calls_for(clause, span, action, wording in rules.reserved)
    ]
    if found:
        span, action = max(found, key=lambda each: (len(each[0]), not each[1].unavailable))
        rest = replace(clause, words=clause.words[: span.start] + clause.words[span.stop :])
        # "I dodge the cart" and "I shove the door" are ordinary English.
        plain = span == range(1) and not any(_span(clause, each) for each in rules.reserved)
        phrases = rest.phrases(scene, 1 if span.start else 0)
        if not (plain and _is_about_something_else(phrases, action, scene)):
            return _aimed(action, rest, phrases, scene, clause.text)
    if blow := _blow(clause, scene, verbs):
        return blow
    commanded = {each.verb for each, _ in clause.commands(verbs)} - {"attack", "use"}
    casts = clause.opens_with(["cast"]) and (len(clause.words) < 2 or clause.words[1].text not in w.FUNCTION_WORDS)
    reserved = (
        any(_span(clause, each) for each in rules.reserved) or _A_SPELL.search(clause.lowered)
    ) and not clause.opens_with(_ONLY_ABOUT)
    return Absent(phrase=clause.text, verb="cast") if (casts or reserved) and not commanded else None


def as_verb(rules: Repertoire, scene: Scene) -> Affordance:
    """So that a line which opens with an action's words is not taken for speech."""
    words = (word for each in rules.actions for word in each.words if each.kind != "cast" or " " in word)
    return Affordance(verb=VERB, words=("cast", *words, *rules.reserved, *(OPENINGS if scene.feet else ())))


def _deed_after_move(clause: Clause, scene: Scene, verbs: list[Affordance], rules: Repertoire) -> Act | None:
    """ "I move in to attack", "I rush at the wolf with my axe"."""
    if lead := _SO_AS_TO.match(clause.lowered):
        words = clause.text[clause.words[len(lead[0].split())].start :]
    elif _CHARGES.match(clause.lowered):
        words = f"attack{clause.text[clause.words[0].end :]}"
    else:
        return None
    deed = action_in(clause_of(words, scene), scene, verbs, rules)
    return deed if isinstance(deed, Act) and not deed.stride else None


def _blow(clause: Clause, scene: Scene, verbs: list[Affordance]) -> Act | None:
    """In a fight, a word that could mean an attack does, when all that it names is a foe and something in hand."""
    attack = next((each for each in verbs if each.verb == "attack"), None)
    commanded = {each.verb for each, _ in clause.commands(verbs)}
    if not (scene.foes and attack and commanded <= {"attack"} and (commanded or clause.opens_with(attack.cues))):
        return None
    foes = [seen for seen in scene.group("people") if seen.id in scene.foes]
    named: list[Seen] = []
    weapon: dict[str, Id] = {}
    for phrase in (
        each
        for each in clause.phrases(scene)
        if each.candidates or each.pronoun or each.is_missing or each.head in w.BODY
    ):
        carried = [seen for seen in phrase.candidates[:1] if "carried" in seen.groups and not phrase.pronoun]
        vague = phrase.text in _ANY_FOE or (phrase.head in w.BODY and phrase.determiner != "my")
        meant = [seen for seen in _people_in(phrase) if seen in foes] or (foes if vague else [])
        if carried:
            weapon = {"weapon": carried[0].id}
        elif meant and phrase.after not in ("to", "for", "from", "past"):
            named = named or meant
        elif not named or phrase.determiner == "my" or _people_in(phrase):
            return None
    target = likeliest(named or (foes if commanded or (weapon and clause.opens_with(("swing",))) else []), scene)
    return Act(actor=scene.actor.id, verb="attack", roles={"target": target.id} | weapon) if target else None


def moving(stride: Stride, hurry: str, scene: Scene, rules: Repertoire) -> Act:
    """`hurry` may ask for the rules' own action for moving further, or safely. Without one it is a plain move."""
    kinds = {"dash": [a for a in rules.actions if a.extra_feet], "disengage": [a for a in rules.actions if a.withdraws]}
    for action in kinds.get(hurry, [])[:1]:
        return Act(actor=scene.actor.id, verb=VERB, action=action, stride=stride)
    return move_of(scene.actor.id, stride, worded(stride, scene.things))


def led_into(move: Act, following: Clause, scene: Scene) -> Act | None:
    """ "I disengage and move north" is one move."""
    stride = stride_in(following, scene) if move.stride and move.action and move.action.moves else None
    return move.model_copy(update={"stride": stride}) if isinstance(stride, Stride) else None


def leading_up(move: Act) -> Act:
    """Closing in before another deed is never refused, so that "I run up and hit it" works at arm's length too."""
    if move.stride and move.stride.aim == "toward" and move.action and not move.action.moves:
        return move.model_copy(update={"stride": move.stride.model_copy(update={"implied": True})})
    return move


def move_of(actor: Id, stride: Stride, name: str) -> Act:
    """The kernel carries it out by itself. It goes as one of the rules' actions, which any subject may take."""
    return Act(actor=actor, verb=VERB, action=Action(id="", kind="other", name=name), stride=stride)


def act_of(action: Action, actor: Id, targets: tuple[Id, ...], written: str = "") -> Act:
    if action.moves:
        stride = Stride(aim="away" if action.withdraws else "toward", target=next(iter(targets), None))
        return Act(actor=actor, verb=VERB, action=action, stride=stride)
    if action.kind == "attack" and len(targets) == 1:
        return Act(actor=actor, verb="attack", roles={"target": targets[0]}, action=action, written=written)
    return Act(actor=actor, verb=VERB, action=action, targets=targets, written=written)


def _span(clause: Clause, wording: str) -> range | None:
    """Where the wording stands in the clause, with or without its spaces: "firebolt"."""
    wanted = [word.text for word in w.words_of(wording)]
    said = [word.text for word in clause.words]
    for start in range(len(said)) if wanted else ():
        opens = wanted[0] in (said[start], *w.stems(said[start]))
        if opens and said[start + 1 : start + len(wanted)] == wanted[1:]:
            return range(start, start + len(wanted))
        for length in (1, 2):
            if "".join(said[start : start + length]) == "".join(wanted):
                return range(start, start + length)
    return None


def _calls_for(clause: Clause, span: range, action: Action, reserved: bool) -> bool:
    if reserved:
        return not span.start or not clause.opens_with(_ONLY_ABOUT)
    if action.kind == "attack":
        return clause.opens_with(("attack", "use", "make")) if span.start else len(span) > 1
    if action.kind == "cast" and span.start:
        return clause.opens_with(("cast", "use")) and span.start <= 4
    if action.kind == "cast":  # A spell may be called "light" or "sleep".
        return _span(clause, action.name.lower()) != span or len(span) > 1 or action.aim == "friend"
    before = (word.text for word in clause.words[1 : span.start])
    carried = clause.opens_with(_CARRIERS) and (len(span) > 1 or all(word in w.DETERMINERS for word in before))
    return not span.start or (carried and not (action.item and clause.opens_with(["take"])))


def _is_about_something_else(phrases: list[Phrase], action: Action, scene: Scene) -> bool:
    if scene.foes is None and action.unavailable:
        return True
    direct = next((phrase for phrase in phrases if not phrase.after and phrase.text not in _SELF | _ALL_OF_US), None)
    if direct is None and scene.foes is None and action.aim == "foe":
        return not any(is_person(seen) for phrase in phrases for seen in phrase.candidates)
    if direct is None or (not direct.owner and (direct.pronoun or any(map(is_person, direct.candidates)))):
        return False
    return action.aim != "nobody" or scene.foes is None


def _aimed(action: Action, clause: Clause, phrases: list[Phrase], scene: Scene, written: str) -> Act | Ask | Absent:
    me, said = scene.actor.id, {word.text for word in clause.words}
    if action.aim == "nobody" or action.unavailable:
        return Act(actor=me, verb=VERB, action=action.model_copy(update={"aim": "nobody"}), written=written)
    foes = [seen for seen in scene.group("people") if seen.id in (scene.foes or ())]
    targets = [me] if action.aim == "friend" and said & _SELF else []
    targets += [me, *scene.allies] if action.aim == "friend" and action.most_targets > 1 and said & _ALL_OF_US else []
    for phrase in phrases:
        named = _people_in(phrase)
        if len(named) > 1 and not (phrase.plural and action.most_targets > 1):
            if (one := likeliest(named, scene)) is None:
                return _who(action, named)
            named = [one]
        if (
            not named
            and phrase.is_missing
            and phrase.after in ("at", "on")
            and phrase.head not in _SELF | _EVERYONE | _ALL_OF_US | _ANY_FOE
        ):
            return Absent(phrase=phrase.text, verb="attack")
        targets += (seen.id for seen in named)
    if not targets and action.aim == "foe":
        meant = foes if action.most_targets > 1 else [one] if (one := likeliest(foes, scene)) else []
        if not meant:
            return _who(action, foes or scene.group("people"))
        targets = [seen.id for seen in meant]
    if not targets and (fallen := [seen for seen in scene.group("people") if seen.down and not seen.nameless]):
        return _who(action, fallen, "yourself")
    return act_of(action, me, tuple(dict.fromkeys(targets or [me]))[: action.most_targets], written)


def _people_in(phrase: Phrase) -> list[Seen]:
    scores = phrase.scores or tuple(range(len(phrase.candidates), 0, -1))
    people = [(score, seen) for score, seen in zip(scores, phrase.candidates, strict=True) if is_person(seen)]
    best = [seen for score, seen in people if score == people[0][0]]
    return [seen for seen in best if "people" in seen.groups] or best


def _who(action: Action, options: list[Seen], *more: str) -> Ask:
    names = " or ".join([*(seen.the for seen in options[:8]), *more])
    return Ask(text=f"{action.name} needs a target{f': {names}' if names else ''}. Say it again, with the name.")
