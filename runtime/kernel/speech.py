"""An act's own words: speech that is heard and remembered as a claim, or a gesture that is seen."""

from tablestage.runtime.kernel.commands import Act, Refused
from tablestage.runtime.kernel.declaring import establish, teach
from tablestage.runtime.kernel.frame import Frame
from tablestage.runtime.kernel.percepts import Percept
from tablestage.runtime.kernel.quoting import is_quoted_from
from tablestage.runtime.kernel.things import Fact, Knowledge

_SHORTEST_CLAIM = 12
# Shared, because a world keeps one for each hearer of each sentence.
_SAID, _HEARD = Knowledge(source="said"), Knowledge(source="heard", confidence=0.5)


def speak(frame: Frame, act: Act) -> None:
    if not is_quoted_from(act.text, act.written):
        raise Refused("Those are not the speaker's own words.")
    hearers = frame.others()
    if act.manner == "whispered":
        if "listener" not in frame.roles:
            raise Refused("A whisper needs someone to hear it.")
        hearers = [frame.roles["listener"]]
        last = [each.percept for each in frame.state.minds[act.actor].recent[-1:]]
        if not any(
            each.manner == "whispered" and each.roles == frame.mentions("", "actor", "listener") for each in last
        ):
            frame.tell((id for id in frame.others() if id not in hearers), "{actor} whispers something to {listener}.")
    roles = frame.mentions("", "actor", "listener")
    frame.show([act.actor, *hearers], Percept(kind="speech", roles=roles, text=act.text, manner=act.manner))
    only_asks = act.manner in ("asked", "described") or (
        act.text.endswith(("?", "？")) and not any(c in act.text for c in ".!")
    )
    if len(act.text) >= _SHORTEST_CLAIM and not only_asks:
        claim = establish(frame, Fact(text=act.text, standing="claimed", speaker=act.actor))
        teach(frame, [act.actor], claim, _SAID)
        teach(frame, hearers, claim, _HEARD)


def gesture(frame: Frame, act: Act) -> None:
    if not act.text.strip():
        raise Refused("Say what you do.")
    percept = Percept(kind="gesture", roles=frame.mentions("", "actor"), text=act.text)
    frame.show([act.actor, *frame.others()], percept)
