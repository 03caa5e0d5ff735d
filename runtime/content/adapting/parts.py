"""Chapters and side quests. Each is a flag, such as `chapter:two`, which its encounters and people wait for."""

from collections import defaultdict

from tablestage.runtime.content.adapting.draft import Draft
from tablestage.runtime.content.adapting.entries import Entry, PartSpec, slug
from tablestage.runtime.content.notes import cues
from tablestage.runtime.content.notes.sentences import finished
from tablestage.runtime.content.seeding import no_such
from tablestage.runtime.kernel.frame import capitalised
from tablestage.runtime.kernel.names import fold


def part_of(entry: Entry) -> str:
    """Its part's flag, if it is in one."""
    quest, chapter = entry.extras.side_quest, entry.extras.chapter
    return _flag("side_quest", quest) if quest else _flag("chapter", chapter) if chapter else ""


def first_chapter(draft: Draft) -> str:
    return next(iter(_outline(draft, "chapter")), "")


def party_size(encounter: Entry) -> list[object]:
    least, most = encounter.extras.min_players, encounter.extras.max_players
    return [*[{"players": least}] * (least > 1), *[{"players": most + 1, "not": True}] * (most > 0)]


def stage(draft: Draft) -> None:
    """Arms the triggers that open each part, and holds its contents back until then."""
    members: defaultdict[str, list[Entry]] = defaultdict(list)
    for entry in _entries(draft):
        members[part_of(entry)].append(entry)
    _check_outline(draft)
    first, before = first_chapter(draft), list[object]()
    for number, (flag, part) in enumerate(_outline(draft, "chapter").items(), 1):
        scenes = [each for each in members[flag] if draft.encounters.get(each.id) is each]
        is_fit = part.title and not cues.SECRET.search(part.title)
        title = f"Chapter {number}: {finished(part.title)}" if is_fit else f"Chapter {number}."
        if flag == first:
            _open(draft, flag, title, {"at the start": [{"after": 0}]})
        elif members[flag] or part.when:
            places = [each for each in members[flag] if draft.places.get(each.id) is each]
            _open(draft, flag, title, _causes(part, {place.id: [] for place in places}) or {"in its turn": before})
            _hold_back(draft, flag, members[flag])
        else:
            continue  # It is outlined, and not yet written.
        for scene in scenes:
            scene.add("effects", {"flag": f"encounter:{scene.id}"})
        before = [{"flag": flag}, *({"flag": f"encounter:{each.id}"} for each in scenes if not party_size(each))]
    for flag, part in _outline(draft, "side_quest").items():
        ways_in: dict[str, list[object]] = {each.id: [] for each in members[flag] if draft.places.get(each.id) is each}
        for scene in (each for each in members[flag] if draft.encounters.get(each.id) is each):
            if place := draft.place_of(scene):
                chapter = [{"flag": _flag("chapter", scene.extras.chapter)}] if scene.extras.chapter else []
                ways_in[place.id] = [*party_size(scene), *chapter]
        ways_in = ways_in or {place.id: [] for each in members[flag] if (place := draft.place_of(each))}
        title = finished(f"Side quest: {part.title or capitalised(part.id.replace('-', ' ').replace('_', ' '))}")
        _open(draft, flag, title, _causes(part, {} if part.when else ways_in))
        _hold_back(draft, flag, members[flag])


def _causes(part: PartSpec, ways_in: dict[str, list[object]]) -> dict[str, list[object]]:
    """The conditions of each way in which a part can open, by name."""
    reached = {f"at {place}": [{"at": place}, *conditions] for place, conditions in ways_in.items()}
    return ({"when": part.when} if part.when else {}) | reached


def _open(draft: Draft, flag: str, title: str, causes: dict[str, list[object]]) -> None:
    """Each cause tells the title itself. A trigger that waited for the flag would come after the place's encounter."""
    announced = {"flag": f"{flag} announced"}
    announce = [{"tell": title, "to": "party"}, announced]
    for name, when in causes.items():
        draft.arm(draft.campaign, f"{flag} {name}", [*when, {"flag": flag, "not": True}], [{"flag": flag}, *announce])
    draft.arm(draft.campaign, flag, [{"flag": flag}, announced | {"not": True}], [*announce])  # An effect opened it.


def _hold_back(draft: Draft, flag: str, members: list[Entry]) -> None:
    for entry in members:
        home = draft.place_of(entry)
        if draft.encounters.get(entry.id) is entry:
            entry.add("when", {"flag": flag})
        elif home and flag.startswith("chapter:") and part_of(home) != flag:
            del entry.data["location"]
            draft.arm(entry, f"{flag} brings {entry.id}", [{"flag": flag}], [{"move": entry.id, "to": home.id}])


def _flag(kind: str, id: str) -> str:
    return f"{kind}:{id.casefold() if fold(id) == slug(id) or '_' in id else slug(id)}"


def _entries(draft: Draft) -> list[Entry]:
    return [*draft.places, *draft.people, *draft.encounters]


def _outline(draft: Draft, kind: str) -> dict[str, PartSpec]:
    """The campaign's own in its order, then any that only files name."""
    outline = {_flag(kind, part.id): part for part in getattr(draft.campaign.extras, f"{kind}s")}
    named = {id for entry in _entries(draft) if (id := getattr(entry.extras, kind))}
    for id in sorted(named, key=lambda id: (len(id), id) if id[-1].isdigit() else (0, id)):
        outline.setdefault(_flag(kind, id), PartSpec(id=id))
    return outline


def _check_outline(draft: Draft) -> None:
    for kind in ("chapter", "side_quest"):
        outlined = {_flag(kind, part.id): part.id for part in getattr(draft.campaign.extras, f"{kind}s")}
        for entry in _entries(draft) if outlined else ():
            if (id := getattr(entry.extras, kind)) and _flag(kind, id) not in outlined:
                missing = no_such(id, f"{kind.replace('_', ' ')} in campaign.md", outlined.values())
                draft.problems.doubt(entry.spot.at(kind).error(f"{missing}."), "Until then it comes last.")
