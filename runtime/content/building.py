"""Turns a pack's files into seeding commands: first everything that has an id, then whatever refers to one."""

from collections.abc import Iterator
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter
from typing import Any, TypeVar

from tablestage.runtime.content import specs as s
from tablestage.runtime.content.documents import Document, Spot
from tablestage.runtime.content.institutions import charter
from tablestage.runtime.content.living import Livening
from tablestage.runtime.content.seeding import Seeding, goes_on
from tablestage.runtime.content.verbs import built_in_verbs
from tablestage.runtime.kernel import commands as c
from tablestage.runtime.kernel import things as t
from tablestage.runtime.kernel import vocabulary as v
from tablestage.runtime.kernel.affordances import Affordance, Case, Trigger
from tablestage.runtime.kernel.gauges import Gauge
from tablestage.runtime.kernel.names import numbered

S = TypeVar("S", bound=s.Spec)
Read = tuple[Spot, S, str]


@dataclass(frozen=True)
class Sources:
    campaign: Document
    locations: list[Document]
    npcs: list[Document]
    encounters: list[Document]
    state: Document | None


def _read(documents: list[Document], spec: type[S]) -> list[Read[S]]:
    return [(each.spot, each.spot.parse(spec, each.data), each.body) for each in documents]


def _shared(spec: s.Spec, kind: type[t.Frozen]) -> dict[str, Any]:
    """The keys that mean the same in the pack and in the kernel."""
    return {key: value for key, value in spec if key in kind.model_fields and key not in ("id", "key")}


def _nested(
    spot: Spot, holder: str | None, things: list[s.ThingSpec]
) -> Iterator[tuple[Spot, str | None, s.ThingSpec]]:
    for index, thing in enumerate(things):
        yield spot.at("things", index), holder, thing
        yield from _nested(spot.at("things", index), thing.id, thing.things)


class Builder(Seeding):
    def build(self, sources: Sources) -> t.Campaign:
        ((top, campaign, notes),) = _read([sources.campaign], s.CampaignSpec)
        places = _read(sources.locations, s.LocationSpec)
        encounters = _read(sources.encounters, s.EncounterSpec)
        people: list[Read[s.PlayerSpec]] = [(top.at("player"), campaign.player, ""), *_read(sources.npcs, s.NpcSpec)]
        goods = [*_nested(top, None, campaign.things)]
        holders: list[Read[s.LocationSpec | s.PlayerSpec]] = [*places, *people]
        goods += (each for spot, holder, _ in holders for each in _nested(spot, holder.id, holder.things))

        self._places(places, encounters)
        start = self.id(top.at("start"), campaign.start, "place")
        for spot, _, thing in sorted(goods, key=lambda each: each[2].key is not None):  # Keys before their locks.
            self._resource(spot, thing)
        # A plain connection gives way to one that describes the same route from its other end.
        links = [
            (spot.at("connections", i), at.id, link) for spot, at, _ in places for i, link in enumerate(at.connections)
        ]
        for spot, place, link in sorted(links, key=lambda each: each[2].model_fields_set == {"to"}):
            self._route(spot, place, link)
        for spot, person, body in sorted(people, key=lambda each: bool(getattr(each[1], "members", ()))):
            self._subject(spot, person, body, start, campaign.opens_at)
        self._facts(top.at("facts"), campaign.facts)
        for spot, location, _ in places:
            self._facts(spot.at("findable"), location.findable, found_at=self.id(spot, location.id, "place"))
        for spot, holder, thing in goods:
            self._stock(spot, holder, thing)
        livening = Livening(self, top, campaign, people)
        self._verbs(top, campaign.verbs)
        livening.finish()
        self._gauges(top, campaign.observations)
        named: list[tuple[Spot, s.NamedSpec]] = [(spot, spec) for spot, spec, _ in holders]
        for spot, spec in named + [(spot, thing) for spot, _, thing in goods]:
            self._cases(spot, spec)
        for spot, encounter, _ in encounters:
            self._encounter(spot, encounter)
        if sources.state:
            self._state(sources.state.spot, sources.state.spot.parse(s.StateSpec, sources.state.data))
        self.must_be_sound()
        fields = _shared(campaign, t.Campaign) | {"title": campaign.title or campaign.id}
        fields["ids"] = {key: id for key, (_, id) in self._ids.items()}
        governance = t.Governance(**_shared(campaign, t.Governance))
        return t.Campaign(pack=campaign.id, notes=notes, governance=governance, outfit=self._outfit(), **fields)

    def _outfit(self) -> t.Outfit:
        state = self.state
        player = state.get(state.players[0], t.Subject)
        held = [(state.get(id, t.Resource), count) for id, count in state.holdings.get(player.id, {}).items()]
        return t.Outfit(
            start=player.place,
            role=player.role,
            stat_block_ref=player.stat_block_ref,
            sheet=player.sheet,
            goods={thing.id: count for thing, count in held if thing.value is not None and not thing.latch},
            knows=tuple(state.knowledge[player.id]),
            goals=tuple(state.commitments[id].text for id in state.minds[player.id].commitments),
        )

    def _introduce(self, spot: Spot, key: str | None, thing: t.Thing) -> t.Id:
        id = self.run(spot, c.Introduce, thing=thing)
        if id is None:
            twin = self.state.things[self.state.named(thing.kind, thing.name) or t.UNDECLARED]
            raise spot.at("name").error(f"`{thing.name}` can't be told from `{twin.name}`. Rename one of them.")
        self.name(spot, key, thing.kind, id)
        return id

    def _places(self, places: list[Read[s.LocationSpec]], encounters: list[Read[s.EncounterSpec]]) -> None:
        index = {place.id: number for number, (_, place, _) in enumerate(places)}
        parents = {n: [index[place.within]] if place.within in index else [] for n, (_, place, _) in enumerate(places)}
        try:
            order = list(TopologicalSorter(parents).static_order())
        except CycleError as error:
            raise places[error.args[1][0]][0].at("within").error("this place ends up inside itself.") from None
        scenes: dict[str | None, list[str]] = {}
        for _, encounter, body in encounters:
            scenes.setdefault(encounter.location, []).append(body)
        for spot, place, body in (places[number] for number in order):
            fields = _shared(place, t.Place) | {"name": place.name or place.id.replace("-", " ").replace("_", " ")}
            parent = self.id(spot.at("within"), place.within, "place") if place.within else None
            notes = "\n\n".join([body, *scenes.get(place.id, ())]).strip()
            self._introduce(spot, place.id, t.Place(notes=notes, parent=parent, **fields))

    def _lock(self, spot: Spot, spec: s.LatchedSpec, has_latch: bool) -> dict[str, Any]:
        key = self.id(spot.at("key"), spec.key, "resource") if spec.key else None
        return {"key": key, "latch": spec.latch or ("locked" if key else "shut" if has_latch else None)}

    @goes_on
    def _resource(self, spot: Spot, thing: s.ThingSpec) -> None:
        if thing.name:
            fields = _shared(thing, t.Resource) | self._lock(spot, thing, bool(thing.things))
            self._introduce(spot, thing.id, t.Resource(**fields))
        elif not thing.model_fields_set <= {"id", "count"}:
            raise spot.error(f"`{thing.id}` needs a `name`. Without one it can only have a `count`.")

    @goes_on
    def _stock(self, spot: Spot, holder: str | None, thing: s.ThingSpec) -> None:
        resource = self.id(spot, thing.id, "resource")
        if holder and thing.count:
            to = self.id(spot, holder, "place", "subject", "resource")
            to = owner.store or to if isinstance(owner := self.state.things[to], t.Subject) else to
            self.run(spot, c.Decree, effects=[v.Mint(mint=resource, to=to, count=thing.count)])

    @goes_on
    def _route(self, spot: Spot, place: str, link: s.ConnectionSpec) -> None:
        ends = self.id(spot, place, "place"), self.id(spot.at("to"), link.to, "place")
        if self.state.route(*ends):
            if link.model_fields_set != {"to"}:
                raise spot.error(f"the way to `{link.to}` is described twice. Describe it at one end only.")
            return
        fields = _shared(link, t.Route) | self._lock(spot, link, bool(link.door))
        self._introduce(spot, link.id, t.Route(name=link.door or "door", ends=ends, **fields))

    @goes_on
    def _subject(self, spot: Spot, person: s.PlayerSpec, notes: str, start: t.Id, opens_at: int) -> None:
        npc = person if isinstance(person, s.NpcSpec) else None
        fields = _shared(person, t.Subject) | {"name": person.name or person.id.replace("-", " ").title()}
        if npc:
            place = self.id(spot.at("location"), npc.location, "place") if npc.location else None
            fields |= {"place": place, "personality": t.Personality(**_shared(npc, t.Personality))}
            fields |= charter(self, spot, npc)
        else:
            fields |= {"place": start, "controller": "human"}
        subject = t.Subject(notes=notes, **fields)
        if npc and (npc.nameless or npc.count > 1):
            id = self._creatures(spot, npc, subject)
        else:
            id = self._introduce(spot, person.id, subject)
        self._facts(spot.at("knows"), person.knows, id)
        for index, goal in enumerate(person.goals):
            due = None if goal.within is None else opens_at + goal.within
            made = self.run(spot, c.Bind, commitment=t.Commitment(who=id, due=due, **_shared(goal, t.Commitment)))
            self.name(spot.at("goals", index), goal.id, "commitment", made or t.UNDECLARED)
        if npc:
            self._facts(spot.at("secrets"), npc.secrets, id)
            self._facts(spot.at("findable"), npc.findable, found_at=id)
            for index, offer in enumerate(npc.offers):
                where = spot.at("offers", index)
                gives, wants = (self.id(where, key, "resource") for key in (offer.gives, offer.wants))
                stocked = t.Offer(by=id, gives=gives, wants=wants, count=offer.count, price=offer.price)
                self.run(where, c.Stock, offer=stocked)

    def _creatures(self, spot: Spot, npc: s.NpcSpec, subject: t.Subject) -> t.Id:
        """The first has the file's id and its things. The next have that id with `-2`, `-3` and so on."""
        kind, ids = npc.name or npc.id.replace("-", " "), list[t.Id]()
        plain = {"controller": "rule", "proper": False} | (
            {} if "pronoun" in npc.model_fields_set else {"pronoun": "it"}
        )
        for number in range(1, npc.count + 1):
            named = subject.model_copy(update=plain | {"name": numbered(kind, number) if npc.count > 1 else kind})
            ids.append(self._introduce(spot, f"{npc.id}-{number}" if ids else npc.id, named))
        return ids[0]

    @goes_on
    def _facts(self, spot: Spot, facts: list[Any], *known_by: t.Id, found_at: t.Id | None = None) -> None:
        for index, spec in enumerate(facts):
            secret = t.Secret(**_shared(spec, t.Secret)) if isinstance(spec, s.SecretSpec) else None
            fact = t.Fact(secret=secret, found_at=found_at, **_shared(spec, t.Fact))
            made = self.run(spot, c.Establish, fact=fact, known_by=known_by)
            self.name(spot.at(index), spec.id, "fact", made or t.UNDECLARED)

    @goes_on
    def _verbs(self, top: Spot, verbs: list[dict[str, Any]]) -> None:
        self.verbs = [*(each.verb for each in built_in_verbs()), *(str(raw.get("verb")) for raw in verbs)]
        for affordance in built_in_verbs():
            self.run(top, c.Define, affordance=affordance)
        for index, raw in enumerate(verbs):
            spot, roles = top.at("verbs", index), raw.get("roles")
            affordance = spot.parse(Affordance, raw, self.linker(roles if isinstance(roles, dict) else ()))
            if affordance.verb in self.state.verbs:
                raise spot.error(f"there is already a verb `{affordance.verb}`. Add to it with `cases` on a thing.")
            self.run(spot, c.Define, affordance=affordance)

    @goes_on
    def _gauges(self, top: Spot, observations: list[dict[str, Any]]) -> None:
        for index, raw in enumerate(observations):
            spot = top.at("observations", index)
            if (gauge := spot.parse(Gauge, raw, self.linker(()))).name in self.state.gauges:
                raise spot.error(f"there is already an observation `{gauge.name}`.")
            self.run(spot, c.Install, gauge=gauge)

    @goes_on
    def _cases(self, spot: Spot, spec: s.NamedSpec) -> None:
        for verb, raws in spec.cases.items():
            where = spot.at("cases", verb)
            if verb not in self.state.verbs:
                raise where.error(f"there is no verb `{verb}`. The verbs are: {', '.join(self.state.verbs)}.")
            linker = self.linker(self.state.verbs[verb].roles)
            cases = [where.at(index).parse(Case, raw, linker) for index, raw in enumerate(raws)]
            thing = self.id(spot, spec.id, "place", "subject", "resource")
            self.run(where, c.Specialise, thing=thing, verb=verb, cases=cases)

    @goes_on
    def _encounter(self, spot: Spot, encounter: s.EncounterSpec) -> None:
        when, effects = list(encounter.when), list(encounter.effects)
        if encounter.location:
            self.id(spot.at("location"), encounter.location, "place")
            when.append({"at": encounter.location})
        if not when:
            raise spot.error("an encounter needs a `location` or a `when`.")
        trigger = spot.parse(Trigger, {"name": encounter.id, "when": when, "effects": effects}, self.linker(()))
        told: tuple[v.Effect, ...] = trigger.effects
        if encounter.ending:
            told = (*told, v.End(end=encounter.ending, text=encounter.text))
        elif encounter.text:
            told = (v.Tell(tell=encounter.text, to="party"), *told)
        self.run(spot.at("id"), c.Arm, trigger=trigger.model_copy(update={"effects": told}))

    @goes_on
    def _state(self, spot: Spot, state: s.StateSpec) -> None:
        effects: list[v.Effect] = [v.SetFlag(flag=flag, to=value) for flag, value in state.flags.items()]
        for key, status in state.statuses.items():
            who = self.id(spot.at("statuses", key), key, "subject")
            effects += [] if status == "alive" else [v.Retire(retire=who, dead=status == "dead")]
        self.run(spot, c.Decree, effects=effects)
