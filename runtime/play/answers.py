"""Answers to out-of-character questions, from the player's own slice."""

from itertools import groupby, islice

from tablestage.runtime.kernel.acts import options
from tablestage.runtime.kernel.names import definite
from tablestage.runtime.kernel.perception import scene_of, sight_of
from tablestage.runtime.kernel.state import State
from tablestage.runtime.kernel.things import Fact, Id, Subject
from tablestage.runtime.play.projector import clock_time, inventory, listed, offer_prose, prose, sight_prose
from tablestage.runtime.play.reading.results import Aside
from tablestage.runtime.play.recall import Recall

HELP = """\
Type what you say or do, in your own words:
  "Evening. Who found the boat?"    speech, to whoever you last dealt with
  Maud, where were you?             speech, to someone by name
  I take the lamp and go upstairs   one deed or several; `x lamp`, `n` and `i` work too
  I try to force the hatch          anything else gets a ruling, and maybe a roll
  *shrugs*                          a gesture
An empty line lets the others go on.
/look  /inventory  /options  /know [TOPIC]  /recap  /me  /time  /help  /quit
/whisper NAME WORDS   only they hear      /ooc TEXT     a note to the other players
/undo                 take your turn back /again [NAME] have the last reply written again
/reword [TEXT]        how others read it  /flag [TOPIC] stop the scene; nobody learns who asked
/roll 2d6+3           everyone here sees  /proll 2d6    only you see
/sheet                what you can do     /rules TOPIC  look a rule up
/end                  end the evening, and reveal the dice seed so that rolls can be checked
In a fight, act on your turn, or say "done". You can speak and look at any time.
Move with "close on the wolf", "back away", "take cover", "move north" or "dash". An attack closes in by itself.
Every turn is saved as it happens."""

_MOST_FACTS = 20


def answer(state: State, recall: Recall, who: Id, aside: Aside) -> str:
    me = state.get(who, Subject)
    match aside.topic:
        case "help":
            return HELP
        case "unknown":
            return f"There is no command /{aside.about[:40]}. /help lists them."
        case "knowledge":
            return _knowledge(state, recall, who, aside.about)
        case "recap":
            return recap(state, who)
        case "self":
            return " ".join(
                filter(
                    None, (f"You are {me.name}{f', {me.role}' if me.role else ''}.", me.description, aims(state, who))
                )
            )
        case "time":
            return f"It is {clock_time(state.clock)}."
        case _ if me.place is None or me.status == "retired":
            return "Your part in this story is over."
        case "look":
            return sight_prose(sight_of(state, who, me.place))
        case "inventory":
            return inventory(scene_of(state, who))
        case "options":
            return _options(state, who)


def recap(state: State, who: Id) -> str:
    found = [fact.text for fact in known_facts(state, who) if state.knowledge[who][fact.id].source == "found"]
    lately = [each.percept for each in state.minds[who].recent if each.percept.kind in ("event", "speech", "ending")]
    place = state.get(who, Subject).place
    lines = [aims(state, who), *(["You have found out:"] if found else []), *(f"- {text}" for text in found[-5:])]
    lines += ["Lately:", *(f"- {prose(percept, who)[:300]}" for percept in lately[-4:])] if lately else []
    return "\n".join(filter(None, [*lines, sight_prose(sight_of(state, who, place)) if place else ""]))


def aims(state: State, who: Id) -> str:
    return " ".join(state.commitments[id].text for id in state.minds[who].commitments[:3])


def known_facts(state: State, who: Id) -> list[Fact]:
    return [
        fact for id in state.knowledge[who] if (fact := state.facts[id]).speaker is None and id not in state.withheld
    ]


def _knowledge(state: State, recall: Recall, who: Id, about: str) -> str:
    facts = (
        [fact for fact in recall.relevant(who, about) if fact.speaker != who][:8] if about else known_facts(state, who)
    )
    lines = [
        f'- {definite(state.things[fact.speaker])} said: "{fact.text}"' if fact.speaker else f"- {fact.text}"
        for fact in facts[-_MOST_FACTS:]
    ]
    return (
        "\n".join(["You know:", *lines]) if lines else f"You know nothing {'about that' if about else 'of note'} yet."
    )


def _options(state: State, who: Id) -> str:
    scene = scene_of(state, who)
    names = {seen.id: seen.the for seen in scene.things}
    lines = [f"talk to {listed(seen.the for seen in people)}"] if (people := scene.group("people")) else []
    for verb, acts in groupby(islice(options(state, who), 5000), key=lambda act: act.verb):
        firsts = dict.fromkeys(names[next(iter(act.roles.values()))] for act in acts if act.roles)
        if firsts and verb != "trade":
            lines.append(f"{verb}: {', '.join(firsts)}")
    lines += map(offer_prose, scene.offers)
    return "\n".join(
        ["You can look at anything, wait, try whatever you think of, or:", *(f"- {line}" for line in lines)]
    )
