"""What a pack came to, for its author: who is shown what. It gives away every secret."""

import re
from collections import defaultdict
from collections.abc import Iterator

from tablestage.runtime.content.packs import Pack
from tablestage.runtime.kernel import commands as c
from tablestage.runtime.kernel import vocabulary as v
from tablestage.runtime.kernel.things import Id, Place, Route, Subject

_OPENS_A_PART = re.compile(r"(?:chapter|side_quest):\S+ ")  # It tells the same title as the part's own trigger.


def preview(pack: Pack) -> Iterator[str]:
    lines: defaultdict[Id, list[str]] = defaultdict(list)
    things = [each.thing for each in pack.commands if isinstance(each, c.Introduce)]
    ids = (id for (kind, _), id in pack.ids.items() if kind in ("place", "subject"))
    shown = dict(zip(ids, (each for each in things if isinstance(each, Place | Subject)), strict=True))
    for thing in things:
        if isinstance(thing, Route):
            for end in thing.ends:
                lines[end].append(
                    f"Leads to: {shown[thing.far_end(end)].name}{' (locked)' * (thing.latch == 'locked')}"
                )
        elif isinstance(thing, Subject) and thing.place:
            lines[thing.place].append(f"Starts here: {thing.name}")
    for command in pack.commands:
        if isinstance(command, c.Establish):
            fact = command.fact
            if fact.found_at:
                lines[fact.found_at].append(
                    f"Can be found{f' ({fact.difficulty})' if fact.difficulty else ''}: {fact.text}"
                )
            for who in command.known_by:
                lines[who].append(f"{'Keeps secret' if fact.secret else 'Knows'}: {fact.text}")
        elif isinstance(command, c.Bind):
            lines[command.commitment.who].append(f"Wants: {command.commitment.text}")
    yield f"Opening: {pack.campaign.opening}"
    for id, thing in shown.items():
        yield f"\n{thing.name}\n  Shown: {thing.description}"
        if isinstance(thing, Subject) and thing.personality.character:
            yield f"  Is: {thing.personality.character}"
        yield from (f"  {line}" for line in lines[id])
    for trigger in (each.trigger for each in pack.commands if isinstance(each, c.Arm)):
        told = [
            each.tell if isinstance(each, v.Tell) else each.text
            for each in trigger.effects
            if isinstance(each, v.Tell | v.End)
        ]
        if told and not _OPENS_A_PART.match(trigger.name):
            yield f"\n{trigger.name}\n  Shown: {' '.join(told)}"
