"""Builds a Persona's briefing from its slice.

A small model tells any secret that is in its prompt. So a Persona is given its cover story instead, until the pack's
terms for giving the secret up are met.
"""

from collections.abc import Iterable, Iterator
from itertools import groupby, takewhile

import regex

from tablestage.runtime.kernel.apply import LONGEST_REMEMBERED
from tablestage.runtime.kernel.frame import capitalised
from tablestage.runtime.kernel.names import definite
from tablestage.runtime.kernel.offices import titles_of
from tablestage.runtime.kernel.percepts import Percept, Scene
from tablestage.runtime.kernel.state import Attitude, State
from tablestage.runtime.kernel.things import Fact, Id, Subject
from tablestage.runtime.kernel.tidings import latest_news
from tablestage.runtime.play.personas.assent import wish_in
from tablestage.runtime.play.personas.briefing import Briefing
from tablestage.runtime.play.projector import introduced, listed, offer_prose, prose
from tablestage.runtime.play.prompting import Limits
from tablestage.runtime.play.reading import words as w
from tablestage.runtime.play.recall import Recall, terms

# In characters. The window grows from LEAST by a BLOCK, then drops it, so the cached prefix seldom changes.
LEAST, BLOCK = 700, 2100
IN_MIND = 230

_OWN = {"speech": '"{}"', "gesture": "*{}*", "thought": "{}"}
_SECOND_PERSON = regex.compile(r"(?i)\byou(?: are| were|['’](?:re|ve|ll|d)|rs?|rself)?\b(?= ?(?P<following>\w*))")
_FIRST_PERSON = {
    "you are": "I am", "you were": "I was", "you're": "I'm", "you've": "I've", "you'll": "I'll", "you'd": "I'd",
    "your": "my", "yours": "mine", "yourself": "myself",
}  # fmt: skip
_AFTER_OBJECT = w.FUNCTION_WORDS | w.NUMBERS.keys() | w.THINGS
_NEWS = terms("news new gossip rumour rumor lately latest recently today yesterday changed miss away")
_FEELINGS = (
    (-4, "You hate"),
    (-1, "You are angry with"),
    (1, "You are wary of"),
    (2, "You are warming to"),
    (99, "You trust"),
)


def briefing_for(state: State, recall: Recall, scene: Scene, partner: Id | None = None) -> Briefing:
    """`partner` is whose turn it is. Without one, this is only the prefix that the next briefing will share."""
    me = state.get(scene.actor.id, Subject)
    mind, campaign = state.minds[me.id], state.campaign
    start = (mind.perceived - LEAST) // BLOCK * BLOCK
    window = [each.percept for each in mind.recent if each.offset >= start and each.percept.kind != "roll"]
    exchanges = [(f'Someone says to you, "{sample.heard}"', sample.reply) for sample in me.personality.samples]
    news: list[Percept] = []
    for own, run in groupby(window, key=lambda percept: percept.kind in _OWN and percept.by(me.id)):
        percepts = list(run)
        if own:
            reply = " ".join(_OWN[percept.kind].format(percept.text) for percept in percepts).replace('" "', " ")
            exchanges.append(("\n".join(_lines(news, me.id)) or "A moment passes.", reply))
        news = [] if own else percepts
    latest = [percept for percept in news if partner and percept.by(partner)][-2:]
    addressed = any(
        p.kind == "speech" and ("listener" not in p.roles or p.roles["listener"].id == me.id) for p in latest
    )
    speech = [percept.text for percept in window if percept.kind in ("speech", "gesture")]
    return Briefing(
        name=me.name,
        brief=campaign.brief,
        limits=Limits.of(campaign.governance),
        identity=_identity(state, me),
        exchanges=tuple(exchanges),
        scene="\n".join((" ".join(_setting(scene)), " ".join(_feelings(state, scene)))).strip(),
        news=tuple(_lines(news, me.id)),
        in_mind=tuple(_in_mind(state, recall, scene, partner, window, news)) if partner else (),
        others=tuple(seen.name for seen in scene.group("people", "bodies")),
        stale=(*speech, *(sample.reply for sample in me.personality.samples)),
        addressed=addressed,
    )


def _lines(percepts: list[Percept], reader: Id) -> list[str]:
    """One speaker's sentences in a row read as one speech."""
    lines: list[str] = []
    for before, percept in zip([None, *percepts], percepts, strict=False):
        line = prose(percept.model_copy(update={"text": percept.text[:LONGEST_REMEMBERED]}), reader)
        quoted = percept.kind == "speech" and percept.manner in ("aloud", "whispered")
        if (
            quoted
            and before
            and (before.kind, before.manner, before.roles) == ("speech", percept.manner, percept.roles)
        ):
            lines[-1] = f'{lines[-1][:-1]} {percept.text[:LONGEST_REMEMBERED]}"'
        else:
            lines.append(line)
    return lines


def _identity(state: State, me: Subject) -> str:
    commitments = (state.commitments[id] for id in state.minds[me.id].commitments)
    goals = [each.text for each in commitments if each.kind != "obligation"][:3]
    return " ".join((identity_of(me), *titles_of(state, me.id), *goals))


def identity_of(me: Subject) -> str:
    who = f"You are {definite(me)}{f', the {me.role}' if me.role else ''}."
    return " ".join(filter(None, (who, me.personality.character, me.personality.voice)))


def _setting(scene: Scene) -> Iterator[str]:
    people = scene.group("people")[:12]
    company = f" with {listed(map(introduced, people))}" if people else ""
    yield f"You are at {scene.of.the}{company}."
    yield from (capitalised(f"{body.the} lies here.") for body in scene.group("bodies")[:3])


def _feelings(state: State, scene: Scene) -> Iterator[str]:
    people, mind = scene.group("people")[:12], state.minds[scene.actor.id]
    for person in people:
        attitude = mind.attitudes.get(person.id, Attitude())
        if attitude.regard not in (0, 1) or attitude.grudge:
            feeling = next(words for most, words in _FEELINGS if attitude.regard <= most)
            reason = attitude.grudge if attitude.regard < 2 else attitude.favour
            yield f"{feeling} {person.the}. {capitalised(reason)}".strip()
    owed = [state.commitments[id] for id in mind.commitments[-20:]]
    for duty in sorted(owed, key=lambda each: -each.pressure(state.clock))[:1]:
        if duty.pressure(state.clock):
            yield f"It is overdue: {duty.text}"
    here = {person.id for person in people}
    yield from [duty.text for duty in owed if duty.to in here and not duty.pressure(state.clock)][-1:]


def _in_mind(
    state: State, recall: Recall, scene: Scene, partner: Id, window: list[Percept], news: list[Percept]
) -> Iterator[str]:
    me = state.get(scene.actor.id, Subject)
    last = max((index for index, percept in enumerate(news) if percept.by(partner)), default=0)
    fresh = news[max(0, last - 1) :]
    topic = " ".join(p.text if p.kind in ("speech", "discovery", "gesture") else prose(p, me.id) for p in fresh)
    for name in me.name.split():
        topic = topic.replace(name, "")
    spoken = " ".join(p.text for p in fresh if p.kind == "speech" and p.by(partner))
    hints = list(_openings(state, scene, partner, topic, wish_in(spoken)))
    yield from hints
    seen = {percept.text for percept in window}
    facts = [fact for fact in recall.relevant(me.id, topic) if fact.text not in seen and fact.speaker != me.id]
    # Old talk comes back for what the partner says, and not for a bystander's last words.
    if any(p.kind == "speech" and not p.by(partner) for p in fresh):
        raised = terms(" ".join(p.text for p in fresh if p.by(partner)))
        facts = [fact for fact in facts if not fact.speaker or raised & terms(fact.text)]
    if terms(topic) & _NEWS:
        heard = _unspoken((state.facts[id] for id in latest_news(state, me.id)), window)
        facts = [*(fact for fact in facts[:1] if fact.id in state.news), *heard][:1] or facts
    if not facts and not hints and ("?" in topic or not news or any(p.manner == "asked" for p in fresh)):
        facts = _untold(state, me.id, window)
    # A secret that is touched on comes before whatever else is, be it to keep it or to give it up.
    facts = sorted(facts[:2], key=lambda fact: fact.secret is None)
    room = IN_MIND
    for fact in facts:
        thought = _thought(state, me.id, partner, fact)
        if room == IN_MIND or len(thought) <= room:
            room -= len(thought)
            yield thought
        if fact.secret:
            break
    if not hints and not facts and fresh and fresh[-1].kind == "event" and fresh[-1].by(partner):
        yield f"{definite(state.things[partner])} has just done that. Say a few words about it."
    if not any(percept.by(partner) for percept in news):
        others = [seen for seen in scene.group("people") if seen.id != partner] or scene.group("people")
        yield from (f"Say something to {seen.the}." for seen in others[:1])


def _openings(state: State, scene: Scene, partner: Id, topic: str, wish: str | None) -> Iterator[str]:
    """The affordances that the moment calls for, in the words that would exercise them."""
    me, name, said = scene.actor.id, definite(state.things[partner]), terms(topic)
    for offer in scene.offers:
        if offer.personal and offer.by.id == partner and said & terms(offer.wants.name):
            yield f'{offer_prose(offer)} To accept, say "Deal."'
            return
    if f"{name} attacks you" in topic:
        ways = [f", or run: *flees to {way.the}*" for way in scene.group("exits") if way.within is None][:1]
        yield f"{name} is trying to kill you! Start your reply with one of these."
        yield f"Fight back: *attacks {name}*{''.join(ways)}."
    elif regex.search(rf"{regex.escape(name)} (?:attacks .*, and|strikes .* dead)", topic):
        yield f"You are horrified. Shout at {name} about this violence."
    elif wish == "unfollow":
        yield from [f"{name} wants to go on without you. Start your reply with *stays behind*."] * (
            scene.leader == partner
        )
    elif wish == "follow" and scene.leader != partner:
        yield f"To go along, write *follows {name}*."
    for seen in scene.group("carried"):
        if said & terms(" ".join((seen.name, *seen.aliases))):
            offers = (each for each in state.offers.get(me, ()) if each.gives == seen.id and each.to is None)
            price = next((f" Your price is {each.price} {state.things[each.wants].name}s." for each in offers), "")
            yield f"You have {seen.a}.{price}"
            return


def _untold(state: State, me: Id, window: list[Percept]) -> list[Fact]:
    """For an open question: the first thing that it knows and hasn't lately spoken of."""
    background = takewhile(lambda each: each[1].source == "background", state.knowledge[me].items())
    return _unspoken((state.facts[id] for id, _ in background), window)


def _unspoken(facts: Iterable[Fact], window: list[Percept]) -> list[Fact]:
    spoken = terms(" ".join(percept.text for percept in window if percept.kind == "speech"))
    for fact in facts:
        if not fact.secret and len(terms(fact.text) & spoken) * 3 < len(terms(fact.text)):
            return [fact]
    return []


def _thought(state: State, me: Id, partner: Id, fact: Fact) -> str:
    if fact.speaker:
        return capitalised(f'{definite(state.things[fact.speaker])} once said, "{fact.text[:300]}"')
    if fact.secret is None or state.knowledge[me][fact.id].source != "background":
        return f'You know, and can say: "{_as_own(fact.text)}"'
    regard = state.minds[me].attitudes.get(partner, Attitude()).regard
    if state.flags.get(fact.secret.until or "") or (fact.secret.trust is not None and regard >= fact.secret.trust):
        return f'You stop pretending. Confess, starting with these words: "The truth is, {_as_own(fact.text)}"'
    if fact.secret.cover:
        return f'You know, and can say: "{_as_own(fact.secret.cover)}"'
    return "You won't talk about this. Change the subject."


def _as_own(fact: str) -> str:
    """A pack tells a Persona its facts as "you". A small model passes one on only if it is given the words to say."""

    def turned(found: regex.Match[str]) -> str:
        following = found["following"].lower()
        is_object = not following or following in _AFTER_OBJECT or following.isdigit()
        return _FIRST_PERSON.get(found[0].lower().replace("’", "'")) or ("me" if is_object else "I")

    return capitalised(_SECOND_PERSON.sub(turned, fact))
