"""Retells from the journal what happened off screen. It shows everything, so it is for the operator alone."""

from collections.abc import Iterator

from tablestage.runtime.kernel import events as e
from tablestage.runtime.kernel import life as k
from tablestage.runtime.kernel.frame import capitalised
from tablestage.runtime.kernel.names import definite
from tablestage.runtime.kernel.state import State
from tablestage.runtime.kernel.things import MINUTES_A_DAY, Id
from tablestage.runtime.play.projector import NOBODY, listed, prose
from tablestage.runtime.store.journal import Journal


def chronicle(journal: Journal) -> str:
    teller, lines, day = _Teller(journal.state), list[str](), -1
    for event in journal.standing(1, journal.seq):
        for told in teller.tell(event):
            if day != (day := teller.at // MINUTES_A_DAY):
                lines.append(f"\nDay {day + 1}")
            lines.append(f"{teller.at % MINUTES_A_DAY // 60:02}:{teller.at % 60:02}  {capitalised(told)}")
    return "\n".join(lines).strip() or "Nothing has happened off screen."


class _Teller:
    def __init__(self, state: State) -> None:
        self.at, self._state = 0, state
        self._step = ""  # Empty while the events are a player's or the operator's.
        self._act: e.Acted | None = None
        self._deeds: dict[str, int] = {}  # Where each pursuit has got to.
        self._heard: set[Id] = set()

    def tell(self, event: e.Event) -> Iterator[str]:
        if isinstance(event, k.Lived):
            self._step, self.at, self._act = event.name, event.at, None
        elif isinstance(event, e.Authorised) or (isinstance(event, e.Acted) and event.actor in self._state.players):
            self._step = ""
        elif self._step:
            yield from self._offstage(event)

    def _offstage(self, event: e.Event) -> Iterator[str]:
        state, act, pursuit = self._state, self._act, self._state.pursuits.get(self._step)
        match event:
            case e.Acted():
                self._act = event
            case e.Moved() if pursuit and act and act.verb == "go":
                if event.to in (each.go for each in pursuit.deeds[self._deeds.get(self._step, 0) :][:1]):
                    yield f"{self._name(event.who)} goes to {self._name(event.to)}."
            case e.Perceived() if act and act.verb not in ("go", k.SHARE_NEWS) and event.percept.kind == "event":
                if event.witnesses == (act.actor,) and event.seen_as:
                    yield prose(event.seen_as, NOBODY)
            case e.Learned() if event.fact in state.news:
                who, text = listed(map(self._name, event.who)), state.facts[event.fact].text
                if act and act.verb == k.SHARE_NEWS and event.knowledge.source == "heard":
                    text = text if event.fact not in self._heard else f"{' '.join(text.split()[:6])}…"
                    yield f"{self._name(act.actor)} tells {who}: {text}"
                else:
                    yield f"News, with {who}: {text}"
                self._heard.add(event.fact)
            case e.Discharged() if pursuit and event.commitment == pursuit.goal and pursuit.who:
                yield f"{self._name(pursuit.who)} is rid of what pressed: “{state.commitments[event.commitment].text}”"
            case k.Appointed():
                holder = self._name(event.who) if event.who else "nobody"
                yield f"{holder} is now the {state.offices[event.office].title}."
            case k.Resolved():
                texts = {each.name: each.text for each in state.councils[event.council].priorities}
                orders = " ".join(texts.get(name, name) for name in event.policy.in_force) or "None."
                yield f"The day's orders for {self._name(Id(event.council))}: {orders}"
            case k.Scheduled():
                self._deeds[event.name] = event.slot.deed if event.slot else 0
                if event.trouble:
                    yield f"({event.name} is held up: “{event.trouble}”)"

    def _name(self, id: Id) -> str:
        return definite(self._state.things[id])
