"""The map: which places join, where the story starts, and what can't be reached from there."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import regex

from tablestage.runtime.content.adapting.draft import Draft
from tablestage.runtime.content.adapting.entries import Entry, listed, slug
from tablestage.runtime.content.adapting.parts import first_chapter, part_of
from tablestage.runtime.content.notes import cues

_HAVEN = regex.compile(r"\b(?:inn|tavern|village|town|keep|square|market|green|harbou?r|landing|outpost|hamlet)\b")
_BEGINS = regex.compile(r"(?i)\b(?:starts?|starting|begins?|opens|arrives?|arrival)\b")


def connect(draft: Draft) -> None:
    """Leaves only the connections that lead somewhere."""
    for place in draft.places:
        given = place.data.pop("connections", None)
        if isinstance(given, str) and not draft.places.get(given):
            given = [each.strip() for each in regex.split("[,;]", given) if each.strip()]
        for index, link in enumerate(listed(given)):
            spot = place.spot.at("connections", index, "to")
            other = draft.places.find(spot, _end(link), "The connection is left out.")
            if other is place:
                draft.problems.doubt(spot.error("a place can't lead to itself. Remove this."), "It is ignored.")
            elif other:
                place.add("connections", link | {"to": other.id} if isinstance(link, dict) else other.id)
        within = place.data.pop("within", None)
        if within and (outer := draft.places.find(place.spot.at("within"), within, "It is ignored.")):
            place.data["within"] = outer.id


def likeliest_start(draft: Draft) -> Entry:
    """In the first chapter: where the campaign says that it begins, or somewhere safe that it mentions early."""
    campaign, first = draft.campaign, first_chapter(draft)
    summaries = [each.summary for each in campaign.extras.chapters[:1]]
    begins = [each.text for each in campaign.sentences if _BEGINS.search(each.text)] + summaries
    said, overview = (f"-{slug(' '.join(texts))}-" for texts in (begins, [each.text for each in campaign.sentences]))
    fights = {draft.place_of(each) for each in draft.encounters if cues.FIGHT.search(each.body)}
    homes = {draft.place_of(each) for each in draft.people}

    def doubts(place: Entry) -> tuple[int, ...]:
        names = [f"-{slug(str(name))}-" for name in (place.id, place.data.get("name", place.id))]
        told, mentioned = (
            min((text.index(n) for n in names if n in text), default=len(text)) for text in (said, overview)
        )
        is_haven = bool(_HAVEN.search(" ".join(names)))
        return part_of(place) not in ("", first), place in fights, told, not is_haven, place not in homes, mentioned

    return min(draft.places, key=doubts)


def neighbours(draft: Draft) -> defaultdict[Entry, list[Entry]]:
    ways: defaultdict[Entry, list[Entry]] = defaultdict(list)
    for place in draft.places:
        for other in filter(None, (draft.places.get(_end(link)) for link in listed(place.data.get("connections")))):
            ways[place].append(other)
            ways[other].append(place)
    return ways


def survey(draft: Draft, start: Entry) -> None:
    """Warns of each place that no way leads to. A part that has no way in at all is given one."""
    ways = neighbours(draft)
    is_mapped = bool(ways)
    reached: dict[Entry, None] = {}

    def spread(*sources: Entry) -> None:
        waiting = list(sources)
        while waiting:
            if (place := waiting.pop()) not in reached:
                reached[place] = None
                waiting += ways[place]

    everything = [each.data for each in (draft.campaign, *draft.places, *draft.people, *draft.encounters)]
    spread(start, *filter(None, map(draft.places.get, _destinations(everything))))
    outer = {draft.places.get(place.data.get("within")) for place in draft.places}
    lost = [place for place in draft.places if place not in reached and place not in outer]
    entered = {part_of(place) for place in reached} | {""}
    for place in lost:
        problem = f"no way leads from `{start.id}`, where the story starts, to `{place.id}`. Add it to `connections`."
        if draft.problems.forgiving and place not in reached and (not is_mapped or part_of(place) not in entered):
            problem += f" Until then it is joined to `{start.id}`."
            place.add("connections", start.id)
            entered.add(part_of(place))
            spread(place)
        draft.problems.warnings.append(place.spot.at("connections").error(problem))


def _end(link: Any) -> Any:
    return link["to"] if isinstance(link, dict) else link


def _destinations(data: Any) -> Iterator[Any]:
    """Wherever an effect moves the player."""
    if isinstance(data, dict) and data.get("move") == "actor":
        yield data.get("to")
    for each in data.values() if isinstance(data, dict) else data if isinstance(data, list) else ():
        yield from _destinations(each)
