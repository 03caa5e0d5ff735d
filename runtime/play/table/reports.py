"""What the operator can ask of a world, whether a host has it open or not."""

import json
from typing import Literal

import regex

from tablestage.proto import messages as m
from tablestage.runtime.kernel.things import Id
from tablestage.runtime.play.living.chronicle import chronicle
from tablestage.runtime.play.table.mail import AUDIENCE
from tablestage.runtime.play.table.table import Table
from tablestage.runtime.store.interface import FORMAT_VERSION
from tablestage.runtime.store.snapshots import plain

Report = Literal["summary", "verify", "json", "markdown", "chronicle"]

_MARKUP = regex.compile(r"[\\`*_\[\]<>&|~#]|^\s*[-+=]|(?<=^\s*\d+)[.)]", regex.MULTILINE)


def report(table: Table, kind: Report) -> str:
    journal, state, store = table.journal, table.state, table.store
    match kind:
        case "summary":
            return f"{state.campaign.title}, {table.last_turn()} turns, {state.phase}"
        case "verify":
            return journal.verify()
        case "json":
            head = {
                "format_version": FORMAT_VERSION,
                "world": store.name,
                "events": journal.seq,
                "digest": journal.digest,
            }
            return json.dumps(head | {"state": plain(state)}, indent=2, ensure_ascii=False)
        case "markdown":
            return story(table, [id for id in table.everyone() if id != AUDIENCE])
        case "chronicle":
            return chronicle(journal)


def story(table: Table, readers: list[Id]) -> str:
    """As Markdown: what each reader was shown, less what has been hidden since."""
    paragraphs = [f"# {_text(table.state.campaign.title)}"]
    for reader in readers:
        whose = "A spectator" if reader == AUDIENCE else table.state.things[reader].name
        paragraphs += [f"## {_text(whose)}'s story", *_story(table, reader)]
    return "\n\n".join(paragraphs)


def _story(table: Table, reader: Id) -> list[str]:
    paragraphs: list[str] = []
    speaking = None
    for entry in table.mail.story(table.reader(reader)):
        payload = m.Frame.model_validate_json(entry.body).payload
        text = _text(payload.get("text", ""))
        if entry.key == m.Speech.type and payload["reported"]:
            paragraphs.append(_text(payload["reported"]))
            speaking = None
        elif entry.key == m.Speech.type:
            if speaking == (entry.turn, payload["speaker"], payload["manner"]):
                paragraphs[-1] += f" {text}"
            else:
                paragraphs.append(
                    f"**{_text(payload['speaker'])}{' (whispering)' * (payload['manner'] == 'whispered')}:** {text}"
                )
            speaking = entry.turn, payload["speaker"], payload["manner"]
        elif entry.key in (
            m.Happening.type,
            m.Prose.type,
            m.RollResult.type,
            m.Refused.type,
            m.ToolResult.type,
            m.RollSeed.type,
        ):
            paragraphs.append(f"*{text}*" if entry.key == m.Prose.type else text)
            speaking = None
    return paragraphs


def _text(text: str) -> str:
    """Players' and models' words stay words: none of them becomes a link, a heading or HTML."""
    escaped = _MARKUP.sub(lambda found: f"{found[0][:-1]}\\{found[0][-1]}", regex.sub(r"[^\P{Cc}\n]", "", text))
    return escaped.replace("\n", "  \n")
