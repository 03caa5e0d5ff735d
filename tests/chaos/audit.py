"""Holds what the players were told against what is stored."""

import json
import re
from collections import Counter
from contextlib import closing

from tablestage.runtime.store.journal import Journal


def faults_in(shelf, world, players):
    with closing(shelf.open(world)) as store:
        Journal(store).verify()
        yield from (f"turn {each.turn} never finished" for each in store.unfinished())
        for kind in ("input", "closed", "finished"):
            yield from (f"turn {n} has two entries of {kind}" for n in _twice(e.turn for e in store.entries(kind)))
        yield from (f"the step {key} ran twice" for key in _twice((e.turn, e.key) for e in store.entries("step")))
        inputs = Counter(each.key for each in store.entries("input"))
        turns = {each.key: each for each in store.entries("input")}
        events = [json.loads(record.body) for record in store.records()]
        spoken = Counter(mark for event in events if event["type"] == "perceived" for mark in _marks(event["percept"]))
        messages = store.entries("message")
        stored = {(each.subject, each.number): json.loads(each.body) for each in messages}
        rolls = Counter((each.subject, each.turn) for each in messages if each.key == "roll.result")
        yield from (f"turn {turn} rolled {count} times" for (_, turn), count in rolls.items() if count > 1)
        for player in players:
            for line in player.lines.values():
                if inputs[line.id] != 1 and line.status != "refused":
                    yield f"the line {line.mark} is stored {inputs[line.id]} times"
                if spoken[line.mark] > 1 or (line.status == "completed" and not spoken[line.mark]):
                    yield f"the line {line.mark} closed as {line.status}, and was spoken {spoken[line.mark]} times"
            subject = next(turns[id].subject for id in player.lines if id in turns)
            numbered = [frame for frame in player.frames if frame.sequence]
            if [frame.sequence for frame in numbered] != list(range(1, len(numbered) + 1)):
                yield "a player missed a message, or had one twice"
            for frame in numbered:
                if stored.get((subject, frame.sequence), {}).get("message_id") != frame.message_id:
                    yield f"message {frame.sequence} was shown, and is not stored"


def _twice(items):
    return [item for item, count in Counter(items).items() if count > 1]


def _marks(percept):
    return re.findall(r"[Mm]ark (\w\d+x)", percept["text"]) if percept["kind"] == "speech" else []
