"""A draft as its owner reads it, on the command line or in the panel."""

from collections import defaultdict

from tablestage.runtime.kernel.things import Frozen
from tablestage.runtime.vault.draft import Claim, Draft
from tablestage.runtime.vault.revising import mendable, reached

_ORDER = ("campaign", "player", "place", "person", "thing")


class Line(Frozen):
    number: int
    kind: str
    says: str
    source: str
    span: str
    dropped: bool
    stands: bool
    mendable: dict[str, str | int | bool]  # With their present values.


class Section(Frozen):
    head: Line
    lines: tuple[Line, ...]


class Review(Frozen):
    is_draft: bool
    summary: str
    warnings: tuple[str, ...]
    sections: tuple[Section, ...]


def review_of(draft: Draft, *, is_draft: bool) -> Review:
    under = defaultdict[int, list[Line]](list)
    for claim in draft.claims:
        under[claim.of].append(_line(draft, claim))
    heads = sorted(under[0], key=lambda each: _ORDER.index(each.kind))
    counts = [
        _counted(len(draft.standing("place")), "place", "places"),
        _counted(len(draft.standing("way")), "way", "ways"),
        _counted(len(draft.standing("person")), "person", "people"),
        _counted(len(draft.standing("thing")), "thing", "things"),
    ]
    facts = _counted(len(draft.standing("knows", "secret", "clue")), "fact", "facts")
    notes = _counted(draft.notes, "note", "notes")
    return Review(
        is_draft=is_draft,
        summary=f"{draft[1].text}: {', '.join(counts)} and {facts}, from {notes} in {draft.vault}.",
        warnings=(*draft.warnings, *_locked_out(draft)),
        sections=tuple(Section(head=head, lines=tuple(under[head.number])) for head in heads),
    )


def _counted(count: int, one: str, several: str) -> str:
    return f"{count:,} {one if count == 1 else several}"


def _line(draft: Draft, claim: Claim) -> Line:
    cite = claim.cite
    where = "" if cite is None else f"{cite.note}:{cite.line}" if cite.line else cite.note
    source = {
        "note": where,
        "model": f"{where}, sorted by the model" if where else "in no note: the model's choice",
        "default": "in no note: a default",
        "owner": f"mended by you; it was from {where}" if where else "written by you",
    }[claim.origin]
    values = {field: getattr(claim, field) for field in mendable(claim)}
    values |= {field: draft[values[field]].text if values[field] else "" for field in ("to", "key") if field in values}
    return Line(
        number=claim.number,
        kind=claim.kind,
        says=_says(draft, claim),
        source=source,
        span=cite.span if cite else "",
        dropped=claim.dropped,
        stands=draft.stands(claim),
        mendable=values,
    )


def _says(draft: Draft, claim: Claim) -> str:
    other = draft[claim.to].text if claim.to else ""
    match claim.kind:
        case "at":
            return other
        case "holds":
            return f"{claim.count} × {other}"
        case "sells":
            return f"{claim.count} × {other}, each for {claim.price} × {draft[claim.coin].text}"
        case "way":
            key = f" (key: {draft[claim.key].text})" if claim.key else ""
            minutes = f"{claim.minutes} minutes" * (claim.minutes != 1)
            details = (f"to {other}", claim.direction, minutes, claim.text, f"locked{key}" * claim.locked)
            return ", ".join(filter(None, details))
    return claim.text or "(none)"


def _locked_out(draft: Draft) -> list[str]:
    """The doors whose keys are nowhere, or behind those very doors."""
    ways, goods = draft.standing("way"), draft.standing("holds", "sells")
    place_of = {each.of: each.to for each in draft.standing("at")}
    keys: set[int] = set()
    while True:
        seen = reached(draft.start, (each for each in ways if not each.locked or each.key in keys))
        if (found := {each.to for each in goods if place_of.get(each.of, each.of) in seen}) <= keys:
            break
        keys = found
    shut = (each for each in ways if each.locked and (each.of in seen) != (each.to in seen))
    return [f"No key within reach opens way {each.number}, so players must force it or pick it." for each in shut]
