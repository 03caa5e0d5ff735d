"""Turns a draft into kernel commands. What a note supports is seeded in its name; the rest is the operator's."""

import re
from collections import defaultdict
from typing import Any

from tablestage.config.errors import UserError
from tablestage.runtime.kernel import commands as c
from tablestage.runtime.kernel import things as t
from tablestage.runtime.kernel import vocabulary as v
from tablestage.runtime.kernel.apply import apply
from tablestage.runtime.kernel.decide import decide
from tablestage.runtime.kernel.frame import capitalised
from tablestage.runtime.kernel.names import definite, name_words, singular
from tablestage.runtime.kernel.state import State
from tablestage.runtime.play.reading import words as w
from tablestage.runtime.play.recall import terms
from tablestage.runtime.vault.draft import RUMOUR, Claim, Draft, Kind
from tablestage.runtime.vault.wording import as_told

PACK = "vault"
TRUST = 3  # The regard at which someone gives up a secret.


class Raising:
    """The commands run on a scratch state as they are made, which is how their ids are known."""

    def __init__(self, draft: Draft) -> None:
        self.commands: list[c.Command] = []
        self._draft, self._state = draft, State()
        self._ids: dict[int, t.Id] = {}
        self._under = defaultdict[tuple[int, Kind], list[Claim]](list)
        for claim in filter(draft.stands, draft.claims):
            self._under[claim.of, claim.kind].append(claim)
        for claim in self._under[0, "place"]:
            self._introduce(claim, t.Place(**self._named(claim)))
        for claim in self._under[0, "thing"]:
            self._thing(claim)
        for claim in draft.standing("way"):
            self._way(claim)
        for claim in (*self._under[0, "player"], *self._under[0, "person"]):
            self._subject(claim)
        for claim in draft.standing("knows", "secret", "clue"):
            self._fact(claim)
        for claim in draft.standing("holds", "sells"):
            self._goods(claim)

    def campaign(self, governance: t.Governance) -> t.Campaign:
        """`governance` is the draft world's own, which the operator may have changed."""
        state, topics = self._state, dict[str, tuple[str, ...]]()
        player = state.get(state.players[0], t.Subject)
        for kind in ("line", "veil"):
            topics[f"{kind}s"] = (*getattr(governance, f"{kind}s"), *(each.text for each in self._under[1, kind]))
        held = state.holdings.get(player.id, {})
        outfit = t.Outfit(
            start=player.place,
            role=player.role,
            stat_block_ref=player.stat_block_ref,
            goods={id: count for id, count in held.items() if state.get(id, t.Resource).value is not None},
            goals=tuple(state.commitments[id].text for id in state.minds[player.id].commitments),
        )
        return t.Campaign(
            pack=PACK,
            title=self._draft[1].text,
            brief=self._prose(1, "brief"),
            opening=self._prose(1, "opening"),
            tone=self._prose(1, "tone").rstrip("."),
            governance=governance.model_copy(update=topics),
            outfit=outfit,
        )

    def _run(self, claim: Claim, kind: type[c.Authored], **fields: Any) -> t.Id:
        made = self._state.next_id()
        command: Any = kind(**authority(claim), **fields)
        if isinstance(events := decide(self._state, command), c.Refusal):
            raise UserError(f"Entry {claim.number} of the draft can't stand: {events} Mend it or drop it.")
        for event in events:
            apply(self._state, event)
        self.commands.append(command)
        return made

    def _introduce(self, claim: Claim, thing: t.Thing) -> None:
        same = self._state.named(thing.kind, thing.name)
        if same and claim.kind != "thing":
            name = self._state.things[same].name
            raise UserError(f"Entry {claim.number} of the draft has a name that {name} goes by. Mend it or drop it.")
        self._ids[claim.number] = same or self._run(claim, c.Introduce, thing=thing)

    def _prose(self, of: int, kind: Kind) -> str:
        return " ".join(_sentence(each.text) for each in self._under[of, kind] if each.text)

    def _first(self, of: int, kind: Kind) -> str:
        return next((each.text for each in self._under[of, kind]), "")

    def _named(self, claim: Claim) -> dict[str, Any]:
        name = claim.text
        has_article = name.lower().startswith("the ") and claim.kind not in ("person", "player")
        is_common = claim.kind == "thing" or (claim.kind == "place" and name_words(name)[-1] in w.PLACES)
        is_owned = name[0].isupper() and any(word.endswith(("'s", "’s")) for word in name.split())
        return {
            "name": name[4:] if has_article else name,
            "proper": not has_article and (is_owned or not (is_common or (name.islower() and claim.kind == "place"))),
            "aliases": tuple(each.text for each in self._under[claim.number, "alias"]),
            "description": self._prose(claim.number, "description"),
            "notes": self._prose(claim.number, "note"),
        }

    def _thing(self, claim: Claim) -> None:
        """Money and wares have a value. Anything else may be what a story turns on, so no ruling makes more."""
        fields, is_money = self._named(claim), claim.about == "money"
        prices = [each.price for each in self._draft.standing("sells") if each.to == claim.number]
        is_key = any(each.key == claim.number for each in self._draft.standing("way"))
        head = fields["name"].partition(" of ")[0].split()[-1]
        fields |= {"plural": fields["name"] if singular(head) != head else "", "concealed": is_money or bool(prices)}
        fields["aliases"] += ("money", "coin") * is_money
        self._introduce(
            claim, t.Resource(value=1 if is_money else None if is_key else min(prices, default=None), **fields)
        )

    def _way(self, claim: Claim) -> None:
        key = self._ids.get(claim.key)
        hint = f"It takes {definite(self._state.things[key])}." if key else ""
        route = t.Route(
            name=claim.text or "door",
            ends=(self._ids[claim.of], self._ids[claim.to]),
            latch="locked" if claim.locked else "shut" if claim.text else None,
            key=key,
            locked_hint=hint,
            minutes=claim.minutes,
            direction=claim.direction,
        )
        self._run(claim, c.Introduce, thing=route)

    def _told(self, claim: Claim, lead: str = "") -> str:
        """As its subject is told it. `lead` opens what is no sentence about them."""
        who = self._draft[claim.of].text
        names = [who, *who.split(), *(each.text for each in self._under[claim.of, "alias"])]
        own_note = claim.kind != "knows" or not claim.about
        names = [name for name in names if name.lower() not in ("the", "old", "of")] if own_note else [who]
        text = re.sub(r"(?i)^to ", "Wants to ", claim.text) if claim.kind == "goal" else claim.text
        text = as_told(text, names, self._first(claim.of, "pronoun") if own_note else "")
        return _sentence(text if text.startswith("You") or not lead else f"{lead} {text}")

    def _subject(self, claim: Claim) -> None:
        number, is_player = claim.number, claim.kind == "player"
        quotes = (each.text.strip('"“”').replace('"', "'") for each in self._under[number, "sample"])
        personality = t.Personality(
            character=" ".join(self._told(each, "Your nature:") for each in self._under[number, "character"]),
            voice=" ".join(self._told(each, "How you speak:") for each in self._under[number, "voice"]),
            samples=tuple(t.Exchange(heard="How are things?", reply=f'*looks up* "{each}"') for each in quotes),
        )
        role = self._first(number, "role").rstrip(".")
        role = "" if {*name_words(role)} <= {*name_words(claim.text)} else role  # Not "Constable Dray the constable".
        subject = t.Subject(
            **self._named(claim),
            controller="human" if is_player else "persona",
            role=role.lower() if role[1:].islower() else role,
            pronoun=self._first(number, "pronoun") or "they",
            stat_block_ref=self._first(number, "stats"),
            personality=t.Personality() if is_player else personality,
            place=self._ids[self._under[number, "at"][0].to],
        )
        self._introduce(claim, subject)
        for goal in self._under[number, "goal"]:
            text = self._told(goal, "" if is_player else "Your aim:")
            self._run(goal, c.Bind, commitment=t.Commitment(kind="goal", who=self._ids[number], text=text))

    def _fact(self, claim: Claim) -> None:
        of = self._ids[claim.of]
        if claim.kind == "clue":
            fact = t.Fact(text=_sentence(claim.text), found_at=of, about=tuple(sorted(terms(claim.text))))
            self._run(claim, c.Establish, fact=fact)
        else:
            secret = t.Secret(trust=TRUST) if claim.kind == "secret" else None
            text = self._told(claim)
            if claim.about == RUMOUR:
                text = f"There is a rumour: {text}"
            elif claim.about and terms(claim.about).isdisjoint(terms(text)):  # "It meets monthly" needs its subject.
                text = f"Speaking of {claim.about}: {text}"
            fact = t.Fact(text=text, secret=secret, about=(claim.about,) if claim.about else ())
            self._run(claim, c.Establish, fact=fact, known_by=(of,))

    def _goods(self, claim: Claim) -> None:
        holder, thing = self._ids[claim.of], self._ids[claim.to]
        self._run(claim, c.Decree, effects=(v.Mint(mint=thing, to=holder, count=claim.count),))
        if claim.kind == "sells":
            offer = t.Offer(by=holder, gives=thing, wants=self._ids[claim.coin], price=claim.price)
            self._run(claim, c.Stock, offer=offer)


def authority(claim: Claim) -> dict[str, Any]:
    if claim.cite and claim.origin != "owner":
        return {"by": "seed", "source": str(claim.cite)}
    return {"by": "operator", "source": "mended in the draft" if claim.origin == "owner" else "accepted in the draft"}


def _sentence(text: str) -> str:
    return capitalised(text if text.rstrip("\"”’')").endswith((*".!?…。！？",)) else f"{text}.")
