"""Fills a verb's roles from what a clause names. Nothing is ever bound that the prose doesn't point at."""

from dataclasses import dataclass, field
from math import inf

from tablestage.runtime.kernel.acts import fits
from tablestage.runtime.kernel.affordances import Affordance, Role
from tablestage.runtime.kernel.commands import Act
from tablestage.runtime.kernel.percepts import Scene, Seen
from tablestage.runtime.kernel.things import Id
from tablestage.runtime.play.reading import words as w
from tablestage.runtime.play.reading.clauses import Clause
from tablestage.runtime.play.reading.durations import minutes_in
from tablestage.runtime.play.reading.mentions import Phrase, is_person
from tablestage.runtime.play.reading.results import Ask

_SIDES = {"goods": "payment", "payment": "goods"}


@dataclass
class Binding:
    affordance: Affordance
    roles: dict[str, Seen] = field(default_factory=dict)
    counts: dict[str, int] = field(default_factory=dict)
    unsure: dict[str, list[Seen]] = field(default_factory=dict)  # Roles whose phrase fits several things.
    left: list[Phrase] = field(default_factory=list)
    miscounted: bool = False

    @property
    def open_roles(self) -> list[str]:
        return [name for name, role in self.affordance.roles.items() if not role.optional and name not in self.roles]

    @property
    def has_main(self) -> bool:
        """Whether the clause names what the first role takes. Either side of a trade will do."""
        named = self.roles.keys() | self.unsure.keys()
        return bool(
            named - {"partner"} if self.affordance.verb == "trade" else named & {*list(self.affordance.roles)[:1]}
        )

    @property
    def main(self) -> Seen:
        return next(iter((*self.roles.values(), *(each[0] for each in self.unsure.values()))))

    @property
    def is_usual(self) -> bool:
        """Whether each thing is where the verb would want it: in hand to give, on the ground to take."""
        return all(
            not set(seen.groups).isdisjoint(self.affordance.roles[name].among) for name, seen in self.roles.items()
        )

    def wanting(self, phrase: Phrase) -> list[str]:
        """The unfilled roles that a phrase in this position could be meant for."""
        free = {name: role for name, role in self.affordance.roles.items() if name not in self.roles | self.unsure}
        main = next(iter(self.affordance.roles))
        marked = [
            name
            for name, role in free.items()
            if phrase.after in role.after and (not role.optional or name == main or phrase.determiner == "my")
        ]
        if marked or (
            phrase.after and phrase.after not in w.PARTICLES and not (self.affordance.verb == "go" and main in free)
        ):
            return marked
        return [
            name
            for name, role in free.items()
            if not role.optional
            or name == main
            or (phrase.determiner == "my" and "carried" in role.among and "people" not in role.among)
        ]

    def unknown(self, phrases: list[Phrase]) -> Phrase | None:
        """The first phrase that the verb needs, and that names nothing in the scene."""
        for phrase in (each for each in self.left if each.is_missing and not each.owner):
            # In "take the ring from the chest", the chest has been bound for want of the ring.
            displaced = (
                phrase is phrases[0]
                and not phrase.after
                and phrase.determiner
                and self.affordance.verb != "attack"
                and len(self.affordance.roles) == 1
                and any(p.after in ("from", "in", "inside", "of", "off", "on") for p in phrases if p not in self.left)
                and not any(p.determiner == "its" for p in phrases)
                # To look at the mark on a ring is to look at the ring.
                and (self.affordance.verb != "look" or phrase.head in w.THINGS)
            )
            if displaced or (self.wanting(phrase) and (phrase.determiner or phrase.after or phrase is phrases[0])):
                return phrase
        return None

    def act(self, scene: Scene) -> Act:
        roles = {name: self.roles[name].id for name in self.affordance.roles if name in self.roles}
        return Act(actor=scene.actor.id, verb=self.affordance.verb, roles=roles, counts=self.counts)


def bind(affordance: Affordance, phrases: list[Phrase], scene: Scene) -> Binding:
    binding = Binding(affordance, left=list(phrases))
    # First the roles that a preposition marks, then the rest in order.
    for marked in (True, False):
        for name, role in affordance.roles.items():
            for phrase in binding.left if name not in binding.roles | binding.unsure else ():
                if not (phrase.after in role.after if marked else _takes_unmarked(affordance, name, phrase)):
                    continue
                if best := _best(phrase, role, scene, binding):
                    binding.left.remove(phrase)
                    if len(best) > 1:
                        binding.unsure[name] = best
                    else:
                        binding.roles[name] = best[0]
                        if (count := _count(phrase, best[0], affordance)) is None:
                            binding.miscounted = True
                        elif count != 1:
                            binding.counts[name] = count
                    break
    if affordance.verb == "trade":
        singles = (each for each in phrases if each.count == 1 or (not each.amount and each.determiner in ("a", "an")))
        _price(binding, scene, {seen.id for each in singles if not each.plural for seen in each.candidates[:1]})
    return binding


def settle(binding: Binding, clause: Clause, scene: Scene) -> Act | Ask:
    """The act, or the question about a role that is still open."""
    affordance = binding.affordance
    if binding.miscounted:
        return Ask(text="How many? Write it again with one whole number.")
    if affordance.verb in ("give", "trade") and any(each.listed and each.candidates for each in binding.left):
        return Ask(text="One at a time: which thing, how many, and who with?")
    for name in binding.open_roles if not binding.unsure else ():
        # Someone who is being dealt with needs no naming, and neither does the only thing that it could be.
        choices = scene.group(*affordance.roles[name].among)
        in_focus = [seen for seen in choices if is_person(seen) and seen.id in scene.focus[:2]]
        foes = [seen for seen in choices if seen.id in (scene.foes or ())] if affordance.verb == "attack" else []
        if foe := likeliest(foes, scene):
            binding.roles[name] = foe
        elif len(in_focus) == 1 and binding.roles:
            binding.roles[name] = in_focus[0]
        elif len(choices) == 1 and not affordance.grave:
            binding.roles[name] = choices[0]
    act = binding.act(scene)
    if affordance.verb == "wait":
        act = act.model_copy(update={"minutes": minutes_in(clause.text, scene.clock)})
    if role := next(iter((*binding.unsure, *binding.open_roles)), None):
        return question(affordance, act, role, binding.unsure.get(role, []), scene)
    return act


def confirmation(binding: Binding, scene: Scene) -> Ask:
    roles, words = binding.affordance.roles, [binding.affordance.verb]
    for name, seen in ((name, binding.roles[name]) for name in roles if name in binding.roles):
        words += [*(roles[name].after[:1] if len(words) > 1 else ()), seen.the]
    return Ask(text=f"Do you mean to {' '.join(words)}? Say yes, or put it another way.", act=binding.act(scene))


def question(affordance: Affordance, act: Act, role: str, options: list[Seen], scene: Scene) -> Ask:
    options = list({seen.id: seen for seen in options or scene.group(*affordance.roles[role].among)}.values())
    text = affordance.roles[role].ask or f"What do you {affordance.verb}?"
    if 0 < len(options) <= 8:
        *others, last = (seen.the for seen in options)
        text = f"{text[:-1]}: {', '.join(others)}{' or ' if others else ''}{last}?"
    return Ask(text=text, act=act, role=role, options=tuple(seen.id for seen in options))


def _takes_unmarked(affordance: Affordance, name: str, phrase: Phrase) -> bool:
    role = affordance.roles[name]
    if "people" in role.among:
        return True
    claimed = any(phrase.after in other.after for other in affordance.roles.values() if other is not role)
    return not claimed and (not role.optional or "carried" in role.among)


def _best(phrase: Phrase, role: Role, scene: Scene, binding: Binding) -> list[Seen]:
    taken = {seen.id for seen in binding.roles.values()}
    if phrase.pronoun and phrase.text in ("it", "that", "this", "these", "those") and role.among == ("people",):
        return []
    scores = phrase.scores or tuple(range(len(phrase.candidates), 0, -1))
    ranked: dict[Id, tuple[tuple[int, bool, bool], Seen]] = {}
    for seen, score in zip(phrase.candidates, scores, strict=True):
        seen = _in_role(seen, role, scene)
        if fits(seen, role.among) and seen.id not in taken and not (phrase.owner and "people" not in role.among):
            usual = any(group in role.among for group in seen.groups)
            # "It" is the latest thing that the verb could usually take, not just the latest.
            rank = (usual * 100 + score if phrase.pronoun else score, usual, scene.focus[:1] == (seen.id,))
            if seen.id not in ranked or rank > ranked[seen.id][0]:
                ranked[seen.id] = rank, seen
    top = max((rank for rank, _ in ranked.values()), default=None)
    best = [seen for rank, seen in ranked.values() if rank == top]
    return [one] if all(seen.nameless for seen in best) and (one := likeliest(best, scene)) else best


def likeliest(people: list[Seen], scene: Scene) -> Seen | None:
    """Among foes, the one last dealt with. Nobody wants to be asked which of three nameless wolves they mean."""
    up = [seen for seen in people if not seen.down] or people
    if scene.feet and all(seen.nameless for seen in up):  # On a grid, that is among the nearest.
        nearest = min((scene.feet.get(seen.id, inf) for seen in up), default=0)
        up = [seen for seen in up if scene.feet.get(seen.id, inf) == nearest]
    latest = next((seen for id in scene.focus for seen in up if seen.id == id), None)
    if len(up) == 1 or all(seen.nameless for seen in up):
        return latest or next(iter(up), None)
    return latest if all(seen.id in (scene.foes or ()) for seen in up) else None


def _in_role(seen: Seen, role: Role, scene: Scene) -> Seen:
    """One goes through a door to the place behind it, and opens a place by its door."""
    if fits(seen, role.among):
        return seen
    for way in scene.group("exits"):
        if way.within and way.within.id == seen.id:
            return way
        if way.within and way.id == seen.id:
            return next(door for door in scene.things if door.id == way.within.id)
    return seen


def _count(phrase: Phrase, seen: Seen, affordance: Affordance) -> int | None:
    if phrase.amount:
        return phrase.amount.out_of(None if seen.groups == ("wares",) else seen.count)
    everything = phrase.determiner in ("all", "both") or (phrase.plural and phrase.determiner != "some")
    return seen.count if everything and affordance.verb != "trade" else 1


def _price(binding: Binding, scene: Scene, single: set[Id]) -> None:
    """ "Buy a candle" leaves out the seller and the price, which the offer on show supplies. "A coin" is a bid."""
    roles, counts = binding.roles, binding.counts
    counts.pop("partner", None)
    if "goods" in roles and "payment" in roles and "carried" not in roles["payment"].groups:
        roles["goods"], roles["payment"] = roles["payment"], roles["goods"]
        binding.counts = counts = {_SIDES[name]: n for name, n in counts.items()}
    elif "goods" in roles and "payment" not in roles and "carried" in roles["goods"].groups:
        roles["payment"] = roles.pop("goods")  # "Sell the ring."
        binding.counts = counts = {"payment": counts["goods"]} if counts else {}
    offers = [
        offer
        for offer in scene.offers
        if all(
            roles[name].id == seen.id
            for name, seen in (("goods", offer.gives), ("payment", offer.wants), ("partner", offer.by))
            if name in roles
        )
    ]
    if len(offers) == 1 and (roles or offers[0].personal):
        (offer,) = offers
        lots = -(-counts.get("goods", 1) // offer.gives.count)
        if "payment" not in counts and not (offer.wants.id in single and lots * offer.wants.count > 1):
            counts |= {"goods": lots * offer.gives.count, "payment": lots * offer.wants.count}
        roles |= {"goods": offer.gives, "payment": offer.wants, "partner": offer.by}
    elif "goods" in roles and (owner := roles["goods"].within):
        for seen in scene.group("people"):
            if seen.id == owner.id:
                roles.setdefault("partner", seen)
