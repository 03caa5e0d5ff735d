"""The owner's changes to a draft. After each, the map is still connected and everyone is somewhere."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from pydantic import BaseModel, ConfigDict, Field

from tablestage.config.errors import UserError
from tablestage.runtime.kernel.names import name_key
from tablestage.runtime.vault.draft import Claim, Draft

_MENDABLE = {
    "at": ("to",),
    "way": ("to", "text", "locked", "key"),
    "holds": ("count",),
    "sells": ("count", "price"),
}


class Revision(BaseModel):
    """Whatever is left out stays as it is. Claims are given by number or by name."""

    model_config = ConfigDict(extra="forbid")

    claims: tuple[str, ...] = Field(min_length=1, max_length=1000)
    dropped: bool | None = None
    text: str | None = Field(None, max_length=2000)
    to: str | None = None
    key: str | None = None
    count: int | None = Field(None, ge=1, le=10**9)
    price: int | None = Field(None, ge=1, le=10**9)
    locked: bool | None = None


def mendable(claim: Claim) -> tuple[str, ...]:
    return _MENDABLE.get(claim.kind, ("text",))


def find(draft: Draft, given: str, kind: str = "") -> Claim:
    if (digits := given.strip().lstrip("#")).isdecimal():
        found = [each for each in draft.claims if str(each.number) == digits]
    else:
        named = (each for each in draft.claims if not each.of or each.kind == "alias")
        found = [draft[each.of or each.number] for each in named if name_key(each.text) == name_key(given)]
    found = [*{each.number: each for each in found if kind in ("", each.kind)}.values()]
    if len(found) > 1:
        raise UserError(f"{given!r} could be {' or '.join(str(each.number) for each in found)}. Give its number.")
    if not found:
        raise UserError(f"The draft has no {kind or 'entry'} {given!r}. Give a name or a number from its review.")
    return found[0]


def revised(draft: Draft, revision: Revision) -> Draft:
    changes = revision.model_dump(exclude_none=True, exclude={"claims", "dropped"})
    if not changes and revision.dropped is None:
        raise UserError("Say what to change: --text, --to, --count, --price, --key, --locked or --unlocked.")
    for given in revision.claims:
        claim = find(draft, given)
        if revision.dropped:
            _must_be_spare(draft, claim)
        claim = _mended(draft, claim, dict(changes)) if changes else claim
        dropped = claim.dropped if revision.dropped is None else revision.dropped
        draft = _with(draft, claim.model_copy(update={"dropped": dropped}))
        if claim.kind == "way" and _cut_off(draft):
            raise UserError(f"Without way {claim.number} as it is, nothing would lead to {_cut_off(draft)[0].text}.")
    names = [(each.kind.replace("player", "person"), name_key(each.text)) for each in _named(draft)]
    if len({*names}) < len(names):
        raise UserError("Two entries would go by the same name. Rename or drop one of them first.")
    ways = [frozenset((each.of, each.to)) for each in draft.standing("way")]
    if len({*ways}) < len(ways):
        raise UserError("Two ways would join the same places. Mend or drop the other one.")
    for at in draft.claims:
        if at.kind == "at" and draft[at.to].dropped:
            draft = _with(draft, at.model_copy(update={"to": draft.start, "cite": None, "origin": "default"}))
    return joined_up(draft)


def joined_up(draft: Draft) -> Draft:
    """Adds a way from the start to each part of the map that the notes leave apart."""
    while apart := _cut_off(draft):
        way = Claim(number=len(draft.claims) + 1, kind="way", of=draft.start, to=apart[0].number, origin="default")
        draft = draft.model_copy(update={"claims": (*draft.claims, way)})
    return draft


def reached(start: int, ways: Iterable[Claim]) -> set[int]:
    near = defaultdict[int, set[int]](set)
    for way in ways:
        near[way.of].add(way.to)
        near[way.to].add(way.of)
    seen, edge = {start}, {start}
    while edge := {end for place in edge for end in near[place]} - seen:
        seen |= edge
    return seen


def _cut_off(draft: Draft) -> list[Claim]:
    seen = reached(draft.start, draft.standing("way"))
    return [each for each in draft.standing("place") if each.number not in seen]


def _named(draft: Draft) -> list[Claim]:
    return draft.standing("player", "place", "person", "thing")


def _with(draft: Draft, claim: Claim) -> Draft:
    claims = (*draft.claims[: claim.number - 1], claim, *draft.claims[claim.number :])
    return draft.model_copy(update={"claims": claims})


def _must_be_spare(draft: Draft, claim: Claim) -> None:
    if claim.kind in ("campaign", "player", "at"):
        raise UserError(f"A world can't do without {claim.number}. Mend it instead.")
    if claim.number == draft.start:
        raise UserError(f"The story starts at {claim.text}. Mend where the player is first.")


def _mended(draft: Draft, claim: Claim, changes: dict[str, Any]) -> Claim:
    if wrong := sorted(changes.keys() - {*mendable(claim)}):
        raise UserError(f"{claim.number} has no {wrong[0]} to mend. It has: {', '.join(mendable(claim))}.")
    for field, kind in (("to", "place"), ("key", "thing")):
        if field in changes:
            target = changes[field] = find(draft, changes[field], kind).number
            if draft[target].dropped or target == claim.of:
                raise UserError(f"{draft[target].text} {'is dropped' if target != claim.of else 'is its other end'}.")
    if "text" in changes:
        text = changes["text"] = " ".join(changes["text"].split())
        if claim.kind == "pronoun" and text not in ("she", "he", "they", "it"):
            raise UserError("A pronoun is she, he, they or it.")
        if not name_key(text) and claim.kind != "way":
            raise UserError("The text needs a word in it. To be rid of an entry, drop it.")
    mended = claim.model_copy(update=changes)
    return claim if mended == claim else mended.model_copy(update={"origin": "owner"})
