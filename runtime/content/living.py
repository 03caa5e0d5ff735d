"""Turns the pack keys that make a world move into seeding commands."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from tablestage.runtime.content import living_specs as ls
from tablestage.runtime.content import specs as s
from tablestage.runtime.content.documents import PackError, Spot
from tablestage.runtime.content.pursuits import Pursuits
from tablestage.runtime.content.rides import rides
from tablestage.runtime.content.seeding import Seeding
from tablestage.runtime.kernel import commands as c
from tablestage.runtime.kernel import life as k
from tablestage.runtime.kernel.affordances import Affordance, Wording
from tablestage.runtime.kernel.living import next_time
from tablestage.runtime.kernel.things import Fact, Id, Subject
from tablestage.runtime.kernel.vocabulary import Grant

_SHARING = Affordance(
    verb=k.SHARE_NEWS,
    restricted=True,
    provokes="nobody",
    wording=Wording(others="{actor} passes on some news in a low voice."),
)


class Livening:
    """Made before the verbs are read, which may name offices and news. `finish` comes after, for steps name verbs."""

    def __init__(
        self, seeding: Seeding, top: Spot, campaign: s.CampaignSpec, people: Sequence[tuple[Spot, s.PlayerSpec, str]]
    ) -> None:
        self._seeding, self._top, self._campaign = seeding, top, campaign
        self._pursuits = Pursuits(seeding, campaign.opens_at)
        self._npcs = [(spot, each) for spot, each, _ in people if isinstance(each, s.NpcSpec)]
        self._offices: list[tuple[Spot, ls.OfficeSpec]] = []
        for index, raw in enumerate(campaign.news):
            with self._going_on():
                self._news(top.at("news", index), raw)
        for spot, npc in self._npcs:
            for index, raw in enumerate(npc.offices):
                with self._going_on():
                    office = (where := spot.at("offices", index)).parse(ls.OfficeSpec, raw)
                    seeding.name(where, office.id, "office", Id(office.id))
                    self._offices.append((where, office))

    def finish(self) -> None:
        seeding, top, ids = self._seeding, self._top, self._seeding.ids
        for index, goal in enumerate(self._campaign.player.goals):
            if goal.steps:
                where = top.at("player", "goals", index, "steps")
                seeding.errors.append(where.error("a player takes their own steps. Remove these."))
        with self._going_on():
            rides(seeding, top, self._campaign.rides)
        if seeding.state.news:
            seeding.run(top.at("news"), c.Define, affordance=_SHARING)
        for spot, office in self._offices:
            with self._going_on():
                self._office(spot, office)
        for spot, npc in self._npcs:
            if (id := ids.get(("subject", npc.id.casefold()))) is None:
                continue  # The mistake that kept them out has been noted.
            with self._going_on():
                self._person(spot, npc, seeding.state.get(id, Subject))
                if npc.council is not None:
                    self._council(spot.at("council"), npc, seeding.state.get(id, Subject))

    @contextmanager
    def _going_on(self) -> Iterator[None]:
        try:
            yield
        except PackError as error:
            self._seeding.errors.append(error)

    def _news(self, spot: Spot, raw: Any) -> None:
        seeding, spec = self._seeding, spot.parse(ls.NewsSpec, raw)
        among = seeding.id(spot.at("among"), spec.among, "subject") if spec.among else None
        if among and not seeding.state.get(among, Subject).members:
            raise spot.at("among").error(f"`{spec.among}` is no institution with `members`.")
        known_by = [seeding.id(spot.at("known_by", index), key, "subject") for index, key in enumerate(spec.known_by)]
        fact = seeding.run(spot, c.Establish, fact=Fact(text=spec.text, about=tuple(spec.about)), known_by=known_by)
        assert fact is not None
        seeding.name(spot, spec.id, "fact", fact)
        seeding.run(spot, c.Enliven, spring=k.News(fact=fact, among=among))

    def _office(self, spot: Spot, spec: ls.OfficeSpec) -> None:
        named = [(spot.at("holder"), spec.holder)] if spec.holder else []
        named += ((spot.at("heirs", index), key) for index, key in enumerate(spec.heirs))
        if spec.heirs and not spec.holder:
            raise spot.at("heirs").error("an office with heirs needs a `holder`.")
        line = {self._seeding.id(where, key, "subject"): where for where, key in named}
        for id, where in line.items():
            if self._seeding.state.get(id, Subject).nature != "person":
                raise where.error("only a person can hold an office.")
        grants = self._verbs(spot.at("grants"), spec.grants)
        office = k.Office(name=spec.id, title=spec.title or spec.id.replace("-", " "), line=tuple(line), grants=grants)
        self._seeding.run(spot, c.Enliven, spring=office)
        for index, each in enumerate(spec.routines):
            self._pursuits.routine(
                spot.at("routines", index), each, name=f"{spec.id}, duty {index + 1}", office=spec.id
            )

    def _verbs(self, spot: Spot, names: list[str]) -> tuple[str, ...]:
        for index, name in enumerate(names):
            if not ((verb := self._seeding.state.verbs.get(name)) and verb.restricted):
                raise spot.at(index).error(f"there is no verb `{name}` with `restricted: true`. Add it to `verbs`.")
        return tuple(names)

    def _person(self, spot: Spot, npc: s.NpcSpec, subject: Subject) -> None:
        state, verbs = self._seeding.state, self._verbs(spot.at("can"), npc.can)
        if subject.members and (npc.routines or npc.can or any(goal.steps for goal in npc.goals)):
            raise spot.error("an institution acts through its members. Give it a `council` with tasks for them.")
        if state.news and npc.gossips and subject.controller == "persona":
            verbs = (*verbs, k.SHARE_NEWS)
        if verbs:
            self._seeding.run(spot, c.Decree, effects=[Grant(grant=verb, to=subject.id) for verb in verbs])
        for index, raw in enumerate(npc.routines):
            where, name = spot.at("routines", index), f"{npc.id}, routine {index + 1}"
            self._pursuits.routine(where, where.parse(ls.RoutineSpec, raw), name=name, who=subject.id)
        for index, (goal, id) in enumerate(zip(npc.goals, state.minds[subject.id].commitments, strict=False)):
            if goal.steps:
                self._pursuits.goal(spot.at("goals", index), goal, state.commitments[id], f"{npc.id}, goal {index + 1}")

    def _council(self, spot: Spot, npc: s.NpcSpec, institution: Subject) -> None:
        seeding, spec = self._seeding, spot.parse(ls.CouncilSpec, npc.council)
        if not institution.members:
            raise spot.error("only an institution with `members` has a council.")
        priorities: list[k.Priority] = []
        for index, each in enumerate(spec.priorities):
            where = spot.at("priorities", index)
            if any(each.id == other.name or each.text == other.text for other in priorities):
                raise where.error("an earlier priority has the same `id` or `text`. Change one.")
            priorities.append(
                k.Priority(name=each.id, text=each.text, when=self._pursuits.conditions(where, each.when))
            )
            for number, task in enumerate(each.tasks):
                self._pursuits.routine(
                    where.at("tasks", number),
                    task,
                    name=f"{npc.id}, {each.id} {number + 1}",
                    council=institution.id,
                    priority=each.id,
                    **self._doer(where.at("tasks", number, "who"), task.who, institution),
                )
        council = k.Council(
            institution=institution.id,
            leader=seeding.id(spot.at("leader"), spec.leader, "office"),
            first=next_time((spec.at,), self._campaign.opens_at + 1),
            at_once=spec.at_once,
            priorities=tuple(priorities),
        )
        seeding.run(spot, c.Enliven, spring=council)

    def _doer(self, spot: Spot, key: str, institution: Subject) -> dict[str, Id]:
        found = self._seeding.id(spot, key, "subject", "office")
        if found in self._seeding.state.offices:
            return {"office": found}
        if found not in institution.members:
            raise spot.error(f"`{key}` is not a member. Add them to `members`.")
        return {"who": found}
