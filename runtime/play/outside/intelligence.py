"""What an institution knows: its members, what they see now, what they last saw, and how its directives stand."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import get_args

from tablestage.proto import directors as d
from tablestage.runtime.kernel.acts import verbs_known
from tablestage.runtime.kernel.affordances import Affordance
from tablestage.runtime.kernel.commands import Refused
from tablestage.runtime.kernel.conditions import all_hold
from tablestage.runtime.kernel.frame import Frame
from tablestage.runtime.kernel.glimpses import glimpse_of
from tablestage.runtime.kernel.life import SHARE_NEWS, Policy, Priority
from tablestage.runtime.kernel.names import name_key
from tablestage.runtime.kernel.state import State
from tablestage.runtime.kernel.things import Commitment, Glimpse, Id, Subject
from tablestage.runtime.play.outside.choosing import WITH_TEXT
from tablestage.runtime.play.projector import clock_time, listed

KINDS: tuple[d.Kind, ...] = get_args(d.Kind)


def plain_verbs(state: State, member: Id) -> list[Affordance]:
    """Those that a member does when asked, by rule. Words, feats and violence are for them to choose."""

    def is_violent(verb: Affordance) -> bool:
        return any(case.check and case.check.kind != "skill" for case in (verb, *verb.cases))

    return [
        each
        for each in verbs_known(state, member)
        if each.verb not in (*WITH_TEXT, "wait", SHARE_NEWS) and not is_violent(each)
    ]


@dataclass(frozen=True)
class Intelligence:
    state: State
    institution: Subject

    @cached_property
    def members(self) -> list[Subject]:
        return [self.state.get(id, Subject) for id in self.institution.members]

    @cached_property
    def watched(self) -> dict[Id, Glimpse]:
        places = (each.place for each in self.members if each.place and each.status == "able")
        return {place: glimpse_of(self.state, place) for place in places}

    @cached_property
    def places(self) -> dict[Id, Glimpse]:
        return self.state.glimpses.get(self.institution.id, {}) | self.watched

    @cached_property
    def priorities(self) -> list[Priority]:
        """Those of its council's that can be pursued now."""
        if (council := self.state.councils.get(self.institution.id)) is None:
            return []
        leader = self.state.holders.get(council.leader)
        frame = Frame(self.state, {"actor": leader} if leader else {})
        return [each for each in council.priorities if all_hold(frame, each.when)]

    def priority(self, words: str) -> tuple[str, str]:
        """The name and text of the one that the words mean. Other words are a priority with no name."""
        meant = (each for each in self.priorities if name_key(words) in (name_key(each.name), name_key(each.text)))
        return next(((each.name, each.text) for each in meant), ("", words))

    def member(self, name: str) -> Subject:
        if found := self._named(name, self.institution.members):
            return self.state.get(found, Subject)
        # The same words for an outsider as for nobody at all.
        raise Refused(f"“{name}” is not a member. You can direct only {listed(each.name for each in self.members)}.")

    def place(self, name: str) -> Id:
        return self._known(name, (*self.places, *(id for each in self.places.values() for id in each.exits)), "place")

    def person(self, name: str) -> Id:
        return self._known(name, (id for each in self.places.values() for id in each.people), "one")

    def goods(self, name: str) -> Id:
        state, ids = self.state, self.institution.members
        known = [id for each in self.places.values() for id in each.things]
        known += (id for member in ids for id in state.holdings.get(member, {}))
        known += (id for each in ids for offer in state.offers.get(each, ()) for id in (offer.gives, offer.wants))
        return self._known(name, known, "goods")

    def report(self) -> d.Report:
        state, store = self.state, self.institution.store
        duties = (state.commitments[id] for id in state.directives.get(self.institution.id, ()))
        return d.Report(
            store=self._name(store) if store else None,
            holdings=self._counted(self.places[store].things) if store in self.places else {},
            members=[self._of_member(each) for each in self.members],
            places=[
                d.Sighting(
                    place=self._name(place),
                    stale=place not in self.watched,
                    time=clock_time(seen.at),
                    people=[*map(self._name, seen.people)],
                    things=self._counted(seen.things),
                    exits=[*map(self._name, seen.exits)],
                )
                for place, seen in self.places.items()
            ],
            directives=[self._progress(each) for each in duties],
            priorities={each.name: each.text for each in self.priorities},
            in_force=list(state.policies.get(self.institution.id, Policy()).in_force),
        )

    def _of_member(self, member: Subject) -> d.MemberReport:
        if member.status == "retired" or member.dead or member.place is None:
            return d.MemberReport(name=member.name, status="gone")
        return d.MemberReport(
            name=member.name,
            status="able" if member.status == "able" else "down",
            place=self._name(member.place),
            carries=self._counted(self.state.holdings.get(member.id, {})),
            offers=[
                d.Terms(gives=self._name(each.gives), count=each.count, wants=self._name(each.wants), price=each.price)
                for each in self.state.offers.get(member.id, ())
                if each.to is None
            ],
            verbs={each.verb: list(each.roles) for each in plain_verbs(self.state, member.id)},
        )

    def _progress(self, duty: Commitment) -> d.Progress:
        assert duty.directive is not None
        member, kind = self.state.get(duty.who, Subject), next(each for each in KINDS if each == duty.directive.kind)
        progress = d.Progress(kind=kind, member=member.name, text=duty.text, status="standing")
        if duty.discharged:
            return progress.model_copy(update={"status": duty.outcome, "reason": duty.reason})
        reason = f"{member.name} is in no state to do that." if member.status != "able" else ""
        if kind == "offer" and not reason:
            terms = (each for each in self.state.offers[member.id] if each.gives == duty.directive.about)
            if not any(self.state.count(member.id, each.gives) >= each.count for each in terms):
                reason = f"{member.name} has run out."
        return progress.model_copy(update={"status": "failed", "reason": reason}) if reason else progress

    def _known(self, name: str, among: Iterable[Id], kind: str) -> Id:
        if found := self._named(name, among):
            return found
        raise Refused(f"Your members know of no {kind} called “{name}”.")

    def _named(self, name: str, among: Iterable[Id]) -> Id | None:
        things, key = (self.state.things[id] for id in among), name_key(name)
        return next((each.id for each in things if key in map(name_key, (each.name, *each.aliases))), None)

    def _name(self, id: Id) -> str:
        return self.state.things[id].name

    def _counted(self, things: dict[Id, int]) -> dict[str, int]:
        return {self._name(id): count for id, count in things.items()}


def report_prose(report: d.Report) -> str:
    def goods(things: dict[str, int]) -> str:
        return ", ".join(f"{name} ({count})" for name, count in things.items()) or "nothing"

    lines = [f"Your store, {report.store}, held when last seen: {goods(report.holdings)}."] if report.store else []
    for each in report.members:
        down = " (down)" * (each.status == "down")
        lines.append(
            f"{each.name}{down} is at {each.place}, with {goods(each.carries)}."
            if each.place
            else f"{each.name} is gone."
        )
    for seen in report.places:
        when = f"At {seen.time}" if seen.stale else "Now"
        lines.append(f"{when}, in {seen.place}: {', '.join(seen.people) or 'nobody'}; {goods(seen.things)}.")
    lines += (f"To {each.member}, {each.status}: {each.text} {each.reason}".strip() for each in report.directives[-8:])
    for name, text in report.priorities.items():
        lines.append(f"Priority “{name}”, {'in force' if name in report.in_force else 'open to you'}: {text}")
    return "\n".join(lines)
