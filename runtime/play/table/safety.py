"""A safety flag. Nothing here is told who raised it, so nothing can store that."""

from collections.abc import Iterable

from tablestage.proto import messages as m
from tablestage.runtime.kernel import events as e
from tablestage.runtime.kernel.commands import Govern, Withhold
from tablestage.runtime.kernel.names import fold
from tablestage.runtime.play.table.passages import Passage, with_second_goes
from tablestage.runtime.play.table.table import Batch

MOST_TOPICS = 40  # They are in every prompt.

_INTERRUPTED = m.Interrupted(text="Someone has asked to stop this scene. The passage is hidden. Go on another way.")
_FULL = m.Notice(text=f"The table already has {MOST_TOPICS} flagged topics, so no more was added. Tell the operator.")
_SOURCE = "safety flag"


def raise_flag(batch: Batch, turns: Iterable[int], topic: str | None) -> None:
    table, turns = batch.table, with_second_goes(batch.table, turns)
    passage, governance = Passage.of(table, *turns), table.state.campaign.governance
    events = passage.events()
    # Answers to /recap and /know may have quoted it since.
    words = {event.percept.text for event in events if isinstance(event, e.Perceived) and len(event.percept.text) > 3}
    later = table.store.entries("message", key=m.Notice.type, newest_first=True, limit=200) if words else []
    quoting = (
        entry
        for entry in later
        if entry.turn > turns[0]
        and any(text[:80] in m.Frame.model_validate_json(entry.body).payload["text"] for text in words)
    )
    batch.hide([*passage.lines, *passage.story, *passage.notices, *quoting], "flagged")
    batch.announce(_INTERRUPTED)
    batch.run(
        Withhold(
            by="operator",
            source=_SOURCE,
            percepts=tuple(event.percept for event in events if isinstance(event, e.Perceived)),
            witnesses=tuple(sorted({id for each in events if isinstance(each, e.Perceived) for id in each.witnesses})),
            facts=tuple(dict.fromkeys(event.fact for event in events if isinstance(event, e.Learned))),
            commitments=tuple(event.commitment.id for event in events if isinstance(event, e.Committed)),
            reasons=tuple((event.who, event.toward) for event in events if isinstance(event, e.Swayed)),
            things=tuple(event.thing.id for event in events if isinstance(event, e.Declared)),
        )
    )
    if topic and fold(topic) not in map(fold, (*governance.lines, *governance.flagged)):
        if len(governance.flagged) >= MOST_TOPICS:
            batch.announce(_FULL)
        else:
            limited = governance.model_copy(update={"flagged": (*governance.flagged, topic)})
            batch.run(Govern(by="operator", source=_SOURCE, governance=limited))
    batch.audit("anonymous", "safety.flag", {"topic": topic, "turns": turns}, "", "committed")
