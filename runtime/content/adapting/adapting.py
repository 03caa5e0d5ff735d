"""The order of the rewriting. A pack that gives every key comes out as it went in."""

from dataclasses import dataclass

import regex

from tablestage.runtime.content import specs as s
from tablestage.runtime.content.adapting import casting, geography, naming, parts, scenes, spoilers, state
from tablestage.runtime.content.adapting.draft import Draft
from tablestage.runtime.content.adapting.entries import Entries, Entry, Problems, vetted
from tablestage.runtime.content.building import Sources
from tablestage.runtime.content.documents import Document
from tablestage.runtime.content.notes.showing import Showing
from tablestage.runtime.content.seeding import RESERVED
from tablestage.runtime.kernel.frame import capitalised
from tablestage.runtime.kernel.names import name_key

PLAYER = "Traveller"


@dataclass(frozen=True)
class Adapted:
    sources: Sources
    places: int
    people: int
    encounters: int
    is_derived: bool  # Whether any description was cut from notes.


def drafted(sources: Sources, problems: Problems) -> Draft:
    def entries(kind: str, documents: list[Document], spec: type[s.Spec]) -> Entries:
        found = Entries(kind, problems)
        for document in documents:
            found.add(vetted(document, spec, problems))
        return found

    return Draft(
        problems,
        vetted(sources.campaign, s.CampaignSpec, problems),
        entries("place", sources.locations, s.LocationSpec),
        entries("person", sources.npcs, s.NpcSpec),
        entries("encounter", sources.encounters, s.EncounterSpec),
    )


def adapted(draft: Draft, given_state: Document | None) -> Adapted:
    campaign, forgiving = draft.campaign, draft.problems.forgiving
    if not draft.places:
        scene = {"id": "meeting-place", "name": "meeting place", "description": "This is where the story starts."}
        draft.places.add(Entry(campaign.spot, scene))
    unnamed = [each for each in draft.places if each.is_derived and "name" not in each.data]
    undescribed = [each for each in draft.places if each.is_derived and "description" not in each.data]
    naming.christen(draft.places, set(), people=False)
    naming.christen(draft.people, {name_key(str(campaign.data.get("player", {}).get("name", PLAYER)))}, people=True)
    if forgiving:
        _part_ids(draft)
    geography.connect(draft)
    casting.lodge(draft)
    if "start" in campaign.data:
        start = draft.places.find(campaign.spot.at("start"), campaign.data["start"], "It is ignored.")
    else:
        start = state.stated_start(draft, given_state) if given_state else None
    start = start or geography.likeliest_start(draft)
    campaign.data["start"] = start.id
    geography.survey(draft, start)
    if forgiving:
        casting.house(draft, start)
        _introduce(draft)
    scenes.situate(draft)
    casting.embody(draft)
    scenes.furnish(draft, start)
    spoilers.warn(draft, [each for each in unnamed if each is not start], undescribed)
    scenes.direct(draft, start)
    others, draft.triggers = draft.triggers, []
    parts.stage(draft)  # Its triggers go first, so that a chapter's title comes before what happens in it.
    restated = given_state and state.restated(draft, given_state)
    places, people, encounters = (
        [entry.document() for entry in each]
        for each in (draft.places, draft.people, (*draft.triggers, *draft.encounters, *others))
    )
    sources = Sources(campaign.document(), places, people, encounters, restated)
    return Adapted(
        sources, len(draft.places), len(draft.people), len(draft.encounters), any(each.body for each in undescribed)
    )


def _part_ids(draft: Draft) -> None:
    """Other hosts keep places' ids apart from people's, and reserve no words."""
    taken = {*RESERVED, "player"}
    for kind, entries in (("place", draft.places), ("person", draft.people)):
        for entry in entries:
            if entry.id.casefold() in taken or entry.id.startswith("#"):
                entries.rename(entry, f"{kind}:{entry.id}")
            taken.add(entry.id.casefold())


def _introduce(draft: Draft) -> None:
    """A title, an opening and someone to play."""
    campaign, data = draft.campaign, draft.campaign.data
    title = data.setdefault("title", naming.title(campaign) or capitalised(regex.sub("[-_]", " ", campaign.id)))
    opening = Showing((draft.anyone,), is_story=True).of(campaign.sentences)
    data.setdefault("opening", " ".join(opening.values()) or f"{title}.")
    ranges = [*campaign.extras.level_range, *(each.level_range for each in campaign.extras.chapters[:1])]
    level = regex.search(r"\b(?:20|1\d|[1-9])\b", " ".join(ranges))
    data.setdefault("player", {"name": PLAYER, "stat_block_ref": f"Level {level[0] if level else 1} fighter"})
