"""What the operator can ask of a world, whether a host has it open or not."""

import json
from typing import Literal

import regex

from tablestage.proto import messages as m
from tablestage.runtime.kernel.things import Id, Subject
from tablestage.runtime.store.interface import FORMAT_VERSION
from tablestage.runtime.store.journal import STATE, Journal

Report = Literal["summary", "verify", "json", "markdown"]

_MARKUP = regex.compile(r"[\\`*_\[\]<>&|~#]|^\s*[-+=]|(?<=^\s*\d+)[.)]", regex.MULTILINE)
_MANNERS = {
    "aloud": "",
    "whispered": " (whispering)",
    "asked": " (asking)",
    "told": " (telling)",
    "described": " (in short)",
}


def report(journal: Journal, kind: Report) -> str:
    state, store = journal.state, journal.store
    match kind:
        case "summary":
            turns = next((entry.turn for entry in store.entries("input", newest_first=True, limit=1)), 0)
            return f"{state.campaign.title}, {turns} turns, {state.phase}"
        case "verify":
            return journal.verify()
        case "json":
            head = {
                "format_version": FORMAT_VERSION,
                "world": store.name,
                "events": journal.seq,
                "digest": journal.digest,
            }
            return json.dumps(head | {"state": STATE.dump_python(state, mode="json")}, indent=2, ensure_ascii=False)
        case "markdown":
            paragraphs = [f"# {_text(state.campaign.title)}"]
            for player in state.players:
                paragraphs += [f"## {_text(state.get(player, Subject).name)}'s story", *_story(journal, player)]
            return "\n\n".join(paragraphs)


def _story(journal: Journal, player: Id) -> list[str]:
    paragraphs: list[str] = []
    speaking = None
    for entry in journal.store.entries("message", subject=player):
        payload = m.Frame.model_validate_json(entry.body).payload
        text = _text(payload.get("text", ""))
        if entry.key == m.Speech.type:
            if speaking == (entry.turn, payload["speaker"]):
                paragraphs[-1] += f" {text}"
            else:
                paragraphs.append(f"**{_text(payload['speaker'])}{_MANNERS[payload['manner']]}:** {text}")
            speaking = entry.turn, payload["speaker"]
        elif entry.key in (m.Happening.type, m.Prose.type, m.RollResult.type, m.Refused.type):
            paragraphs.append(f"*{text}*" if entry.key == m.Prose.type else text)
            speaking = None
    return paragraphs


def _text(text: str) -> str:
    """Players' and models' words stay words: none of them becomes a link, a heading or HTML."""
    escaped = _MARKUP.sub(lambda found: f"{found[0][:-1]}\\{found[0][-1]}", regex.sub(r"[^\P{Cc}\n]", "", text))
    return escaped.replace("\n", "  \n")
