"""The words by which people commonly sort a vault: in properties, tags, folders, headings and callouts."""

import re
from enum import IntEnum
from functools import lru_cache

from tablestage.runtime.kernel.names import name_words

_JOINT = re.compile(r"_|(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")


class Secrecy(IntEnum):
    OPEN = 0
    SECRET = 1  # Its keeper may know it, or a search find it.
    GM = 2  # Only rulings see it.


@lru_cache(maxsize=8192)
def label(words: str) -> str:
    """The same for "02 - NPCs", "npc" and "🧙 NPC", and for "GMOnly" and "gm_only"."""
    return " ".join(word for word in name_words(_JOINT.sub(" ", words)) if not word.isdigit())


def _table(**lists: str) -> dict[str, str]:
    return {label(words): name for name, listed in lists.items() for words in listed.split(",")}


SHOPS = "tavern, inn, shop, temple, shrine, mill, market"
KINDS = _table(
    place=f"place, location, room, site, building, settlement, town, village, city, dungeon, landmark, atlas, {SHOPS}",
    person="person, people, npc, character, cast, villain, ally, dramatis personae, townsfolk, non player character",
    thing="thing, item, object, artifact, artefact, treasure, equipment, weapon, magic item, prop",
    player="pc, player, player character, party, protagonist",
    campaign="campaign overview, overview, home, start here, premise, pitch",
    quest="quest, hook, mission, job",
    rumour="rumour, rumor, gossip",
    lore="lore, history, faction, organisation, organization, religion, deity, god, event, culture, custom, region, "
    "kingdom, nation, continent, creature, monster, bestiary",
    aside="session, session note, session log, journal, daily, daily note, log, rule, house rule, "
    "meta, index, moc, todo",
)
# What a property, a field, a heading or a callout says that its text is.
SLOTS = _table(
    kind="type, kind, category, note type",
    tags="tag",
    name="name, full name",
    title="title",
    alias="alias, aliases, aka, also known as, nickname, known as",
    description="description, appearance, look, read aloud, readaloud, boxed text, first impression",
    character="personality, character, trait, temperament, demeanour, demeanor, manner",
    voice="voice, speech, accent, mannerism",
    sample="quote, cite, saying, catchphrase",
    goal="goal, want, motivation, motive, objective, desire, agenda",
    knows="know, knowledge, rumour, rumor, what she knows, what he knows, what they know, gossip",
    role="role, occupation, job, profession",
    pronoun="pronoun, gender, sex",
    status="status",
    stats="statblock, stat block, stat block ref",
    at="location, located in, found at, found in, home, residence, lives at, lives in, where, within, parent, part of",
    owner="owner, held by, carried by, holder",
    people="npc, people, resident, inhabitant, staff, who is here, regular",
    ways="connection, exit, way out, connects to, leads to, nearby, neighbour, neighbor, adjacent, route, "
    "north, south, east, west, up, down",
    has="item, inventory, carries, carrying, possession, equipment, gear, loot, content, thing, belonging, purse",
    sells="sell, ware, stock, for sale, menu, price, price list, good",
    start="start, starting location, starts at, starting point",
    brief="premise, brief, pitch, summary, overview, setting",
    opening="opening, opening scene, intro, introduction, hook",
    tone="tone",
    line="line",
    veil="veil",
)
LISTS = frozenset(("kind", "tags", "alias", "people", "ways", "has", "sells", "line", "veil"))
# Any other callout is taken for the author's aside: one may be named anything, and styled as hidden.
OPEN_CALLOUTS = frozenset(("note", "info", "infobox", "abstract", "summary", "tldr", "example"))

_GM = re.compile(
    r"\b(?:gm|dm|(?:game|dungeon) ?master|referee|spoiler|twist|behind (?:scene|screen)|not for player|keeper note)\b"
    r"|^(?:private|truth|todo|to do)$"
)
_SECRET = re.compile(r"\bsecret\b|^(?:hidden|clue)$")


@lru_cache(maxsize=8192)
def secrecy_of(words: str) -> Secrecy:
    plain = label(words)
    return Secrecy.GM if _GM.search(plain) else Secrecy.SECRET if _SECRET.search(plain) else Secrecy.OPEN
