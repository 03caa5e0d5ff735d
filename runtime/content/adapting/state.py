"""`state.json` as other hosts write it."""

import json
from typing import Any
from unicodedata import normalize

import regex

from tablestage.runtime.content.adapting.draft import Draft
from tablestage.runtime.content.adapting.entries import Entry, listed
from tablestage.runtime.content.documents import Document, Spot, spelt

_STATUSES = ("statuses", "status", "npc_status", "npc_statuses", "npcs")
_STARTS = ("start", "party_location", "current_location", "starting_location", "location")
_BOOKKEEPING = ("campaign_pack_id", "campaign_id", "id", "note", "notes", "comment", "_comment", "discovered_locations")
_MEANINGS = {"dead": "dead", "deceased": "dead", "killed": "dead", "slain": "dead", "destroyed": "dead"} | {
    "retired": "retired",
    "gone": "retired",
    "alive": "alive",
    "active": "alive",
}


def stated_start(draft: Draft, state: Document) -> Entry | None:
    for key in _STARTS:
        if state.data.get(key):
            return draft.places.find(state.spot.at(key), state.data[key], "It is ignored.")
    return next(filter(None, map(draft.places.get, listed(state.data.get("discovered_locations")))), None)


def restated(draft: Draft, state: Document) -> Document:
    flags: dict[str, Any] = {}
    statuses: dict[str, Any] = {}
    for key, values in state.data.items():
        spot = state.spot.at(key)
        if key == "flags":
            flags |= _flags(draft, spot, values)
        elif key in _STATUSES and (isinstance(values, dict) or values == []):
            for id, value in dict(values).items():
                _status(draft, spot.at(id), id, value, flags, statuses)
        elif key in _STATUSES:
            draft.problems.errors.append(spot.error(f'`{key}` must give each id a status, as in {{"ada": "dead"}}.'))
        elif key not in (*_STARTS, *_BOOKKEEPING):
            draft.problems.doubt(
                spot.error(f"`{key}` is not a key that belongs here. See docs/packs.md."), "It is ignored."
            )
    return Document(state.spot, {"flags": dict(sorted(flags.items())), "statuses": dict(sorted(statuses.items()))})


def _flags(draft: Draft, spot: Spot, given: Any) -> dict[str, Any]:
    named = given if isinstance(given, dict) else {str(name): True for name in listed(given)}
    flags = {name: _value(value, is_loose=draft.problems.forgiving) for name, value in named.items()}
    for name in [name for name, value in flags.items() if not isinstance(value, bool | int | str)]:
        if flags.pop(name) is not None:
            wrong = spot.at(name).error(f"`{name}` must be true, false, a whole number or text.")
            draft.problems.doubt(wrong, "It is ignored.")
    return flags


def _value(value: Any, *, is_loose: bool) -> Any:
    """9.0 is 9. In another host's pack, so is "9", and "false" is false."""
    if is_loose and isinstance(value, str) and regex.fullmatch(r"(?i)true|false|0|-?[1-9][0-9]{0,8}", value.strip()):
        return json.loads(value.lower())
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _status(draft: Draft, spot: Spot, id: str, value: Any, flags: dict[str, Any], statuses: dict[str, Any]) -> None:
    given = (value.get("status") if isinstance(value, dict) else value) or "alive"
    word = spelt(normalize("NFKC", str(given)).strip(" ."))
    if not draft.problems.forgiving:
        statuses[id] = _MEANINGS.get(word, value)
    elif person := draft.people.find(spot, id, "It is ignored."):
        if word in _MEANINGS:
            statuses[person.id] = _MEANINGS[word]
        else:  # Such as "captive" or "wary", which the kernel has no meaning for.
            flags[f"status:{person.id}"] = word
            person.body += f"\n\nAs the story opens: {word.replace('_', ' ')}."
