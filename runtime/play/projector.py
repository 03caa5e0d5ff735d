"""The Projector's first stage: percepts and scenes as plain prose. It is given no state, so it can leak none."""

from collections.abc import Iterable

from tablestage.proto import messages as m
from tablestage.runtime.kernel.frame import capitalised, fill
from tablestage.runtime.kernel.names import reworded
from tablestage.runtime.kernel.percepts import Mention, Percept, Scene, Seen, SeenOffer, Sight
from tablestage.runtime.kernel.things import MINUTES_A_DAY, Id
from tablestage.runtime.play.reading import words as w
from tablestage.runtime.play.receipts import result, roll_prose

NOBODY = Id("")  # A reader whom nothing calls "you".

_HOURS = ((5, "at night"), (8, "at dawn"), (12, "in the morning"), (17, "in the afternoon"), (21, "in the evening"))


def listed(phrases: Iterable[str]) -> str:
    *others, last = phrases
    return f"{', '.join(others)} and {last}" if others else last


def time_of_day(clock: int) -> str:
    return next((words for before, words in _HOURS if clock % MINUTES_A_DAY < before * 60), "at night")


def clock_time(clock: int) -> str:
    day, minute = divmod(clock, MINUTES_A_DAY)
    return f"{minute // 60:02}:{minute % 60:02} on day {day + 1}"


def prose(percept: Percept, reader: Id) -> str:
    names = {role: "you" if mention.id == reader else mention.phrase for role, mention in percept.roles.items()}
    if percept.sight:
        return sight_prose(percept.sight)
    if percept.roll:
        return roll_prose(percept.roll, names["actor"])
    match percept.kind:
        case "speech":
            return _speech(percept, names)
        case "gesture":
            return _sentence(f"{percept.roles['actor'].phrase} {percept.text}")
        case "thought" | "discovery" | "rules" | "turn" | "tool":
            return percept.text
        case "ending":
            return f"{percept.text}\n\nThe End: {percept.wording}".strip()
        case _:
            text = reworded(
                percept.text, "you" if names.get("actor", "you") == "you" else percept.roles["actor"].pronoun
            )
            return capitalised(fill(percept.wording, names | {"text": text}))


def message(percept: Percept, reader: Id) -> m.Payload | None:
    """What a player is sent. Nothing for a thought, or for a look that shows nothing beyond the act's wording."""
    if percept.roll:
        return result(percept, reader)
    if percept.kind == "tool":
        return m.ToolResult(tool=percept.wording, text=percept.text)
    if percept.kind == "speech":
        speaker, listener = capitalised(percept.roles["actor"].phrase), percept.roles.get("listener")
        to = listener.phrase if listener else None
        reported = None if percept.manner in ("aloud", "whispered") else prose(percept, reader)
        return m.Speech(
            speaker=speaker,
            text=percept.text,
            listener=to,
            manner=percept.manner,
            own=percept.by(reader),
            reported=reported,
        )
    if percept.kind == "thought" or percept.kind == "roll":
        return None
    return m.Happening(text=prose(percept, reader), kind=percept.kind)


def sight_prose(sight: Sight) -> str:
    if sight.is_place:
        return "\n".join(filter(None, (f"{capitalised(sight.of.the)}. {sight.description}".strip(), *_contents(sight))))
    of, things = sight.of, [seen.a for seen in sight.things]
    lines = [sight.description] if sight.description else []
    lines += [capitalised(f"{of.the}: {of.look}.")] if of.look else []
    if "exits" in of.groups:
        lines.append(f"You would have to go to {of.the} to see it.")
    elif "bodies" in of.groups:
        lines = [f"You search {of.the}, and find {listed(things) if things else 'nothing'}."]
    elif things:
        lines.append(capitalised(f"{of.the} {'carries' if 'people' in of.groups else 'holds'} {listed(things)}."))
    elif of.latch:
        state = "closed" if of.latch == "shut" else "open" if "closable" in of.groups else "empty"
        lines += [] if lines and state == "open" else [capitalised(f"{of.the} is {state}.")]
    lines += map(offer_prose, sight.offers)
    return " ".join(lines) or f"You see nothing remarkable about {of.the}."


def offer_prose(offer: SeenOffer) -> str:
    return capitalised(f"{offer.by.the} offers {'you ' if offer.personal else ''}{offer.gives.a} for {offer.wants.a}.")


def inventory(scene: Scene) -> str:
    carried = [seen.a for seen in scene.group("carried")]
    return f"You carry {listed(carried)}." if carried else "You carry nothing."


def introduced(person: Seen) -> str:
    role = f" the {person.role}" if person.role and person.the == person.name else ""
    fares = person.look or "down" * person.down
    return f"{person.the}{role}{f' ({fares})' if fares else ''}"


def _contents(sight: Sight) -> Iterable[str]:
    bodies = {seen.id: seen.the for seen in sight.group("bodies")}
    if people := [*map(introduced, sight.group("people")), *bodies.values()]:
        yield f"Here: {listed(people)}."
    if lying := [
        f"{seen.a} ({'on' if seen.within.id in bodies else 'in'} {seen.within.phrase})" if seen.within else seen.a
        for seen in sight.group("lying")
    ]:
        yield f"You see {listed(lying)}."
    shut = {seen.id for seen in sight.group("closable") if seen.latch == "shut"}
    ways = []
    for way in sight.group("exits"):
        door = way.within.phrase + (" is closed" if way.within.id in shut else "") if way.within else None
        details = "; ".join(filter(None, (way.direction, door)))
        ways.append(f"{way.the} ({details})" if details else way.the)
    if ways:
        yield f"Ways out: {listed(ways)}."


def _speech(percept: Percept, names: dict[str, str]) -> str:
    speaker, listener, text = names["actor"], names.get("listener"), percept.text
    s = "" if speaker == "you" else "s"
    if percept.manner == "described":
        return _sentence(f"{speaker} {_described(text, percept.roles['actor'], own=not s)}")
    if percept.manner in ("asked", "told"):
        verb = "ask" if percept.manner == "asked" else "tell"
        return _sentence(f"{speaker} {verb}{s} {listener or 'the room'} {text}")
    verb = "whisper" if percept.manner == "whispered" else "say"
    return capitalised(f'{speaker} {verb}{s}{f" to {listener}" if listener else ""}, "{text}"')


def _described(text: str, actor: Mention, *, own: bool) -> str:
    """ "I greet Mara" as it follows a name, or "you"."""
    verb = next((word for word in w.words_of(text) if not w.SPEAKING.keys().isdisjoint(w.stems(word.text))), None)
    plain = next(stem for stem in w.stems(verb.text) if stem in w.SPEAKING) if verb else "speak"
    rest = reworded(text[verb.end :], "you" if own else actor.pronoun) if verb else ""
    return (plain if own else w.third_person(plain)) + rest


def _sentence(text: str) -> str:
    return capitalised(text if text.endswith((".", "!", "?", "…")) else f"{text}.")
