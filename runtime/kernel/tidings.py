"""News passes from one subject to another only where both stand, and only by an act of the one who has it."""

from contextlib import suppress

from tablestage.runtime.kernel import events as e
from tablestage.runtime.kernel.acts import perform
from tablestage.runtime.kernel.commands import Act, Refused
from tablestage.runtime.kernel.declaring import teach
from tablestage.runtime.kernel.frame import Frame
from tablestage.runtime.kernel.life import SHARE_NEWS, News
from tablestage.runtime.kernel.state import State
from tablestage.runtime.kernel.things import Id, Knowledge, Subject

_HEARSAY = Knowledge(source="heard", confidence=0.8)


def listeners(state: State, place: Id | None) -> list[Id]:
    """Players are not among them: they have to ask."""
    return [each.id for each in state.present(place) if each.controller == "persona" and each.status == "able"]


def spread(frame: Frame) -> None:
    """Wherever the command has brought someone, or has let news out, those who are there exchange what they have."""
    state = frame.state
    if not state.news or state.phase != "active":
        return
    carriers = [event.who for event in frame.events if isinstance(event, e.Moved)]
    carriers += (
        id for event in frame.events if isinstance(event, e.Learned) and event.fact in state.news for id in event.who
    )
    for place in dict.fromkeys(state.get(id, Subject).place for id in carriers if id not in state.players):
        if len(company := listeners(state, place)) > 1 and not state.fight_at(place):
            for teller in (id for id in company if state.minds[id].permits.get(SHARE_NEWS)):
                _tell(frame, teller, company)


def latest_news(state: State, who: Id) -> list[Id]:
    """What they have heard, the latest first."""
    return [id for id in reversed(state.certainties.get(who, ())) if id in state.news and id not in state.withheld]


def _tell(frame: Frame, teller: Id, company: list[Id]) -> None:
    state = frame.state
    known = (each for each in state.news.values() if each.fact in state.knowledge[teller])
    fresh = {each.fact: ears for each in known if (ears := _ears_for(state, each, company))}
    if fresh:
        with suppress(Refused):
            perform(telling := Frame(state.draft()), Act(actor=teller, verb=SHARE_NEWS))
            frame.emit(*telling.events)
            for fact, ears in fresh.items():
                teach(frame, ears, fact, _HEARSAY)


def _ears_for(state: State, news: News, company: list[Id]) -> list[Id]:
    trusted = state.get(news.among, Subject).members if news.among else company
    return [id for id in company if news.fact not in state.knowledge[id] and id in trusted]
