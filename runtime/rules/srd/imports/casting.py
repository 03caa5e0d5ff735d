"""A stat block's spellcasting, from its lines: "1st level (3 slots): bless", "At will: light", "2/day each: sleep"."""

import re

from tablestage.runtime.rules.srd.prose import tidy
from tablestage.runtime.rules.srd.sheet import Pool, Sheet, Slots, Spellcasting
from tablestage.runtime.rules.srd.spells import spell
from tablestage.runtime.rules.srd.terms import ABILITIES

_MOST_SPELLS = 200
_HEADING = re.compile(r"(at will\)?|cantrips|(\d)/day(?: each)?|([1-9])\w\w level \(([0-9]) slots?\)) ?:")


def spelt(name: str) -> str:
    found = spell(name)
    return found.name if found else " ".join(word.capitalize() for word in name.split())[:80]


def read(sheet: Sheet, text: str) -> bool:
    """False if the text lists no spells."""
    lines = [_HEADING.split(tidy(line)) for line in text.splitlines()]
    lists = [parts[start : start + 5] for parts in lines for start in range(1, len(parts), 5)]
    if not lists:
        return False
    text = tidy(text)
    ability = min(ABILITIES, key=lambda each: text.find(each) if each in text else len(text) + (each != "charisma"))
    dc, to_hit = re.search(r"save dc (\d\d?)", text), re.search(r"([+-]\d\d?) to hit", text)
    casting = sheet.spellcasting = sheet.spellcasting or Spellcasting(
        ability=ability, save_dc=int(dc[1]) if dc else None, attack_bonus=int(to_hit[1]) if to_hit else None
    )
    for _, daily, level, slots, listed in lists:
        if len(casting.spells) > _MOST_SPELLS:  # The sheet will be refused, so there is no use in reading on.
            break
        parts = [part.strip(" .-•") for part in re.sub(r"\([^()]*\)", "", listed).split(",")]
        names = [name for name in dict.fromkeys(map(spelt, filter(None, parts))) if name not in casting.spells]
        casting.spells += names
        if daily:
            sheet.uses += [Pool(name=name, left=int(daily), most=int(daily)) for name in names]
        elif level:
            casting.slots.append(Slots(level=int(level), left=int(slots), most=int(slots)))
        else:
            casting.at_will += names
    return True
