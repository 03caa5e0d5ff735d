"""How messages look in a terminal."""

import regex
from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from tablestage.proto import messages as m

_STYLES = {
    m.Prose.type: "italic dim",
    m.Refused.type: "yellow",
    m.Question.type: "bold magenta",
    m.RollResult.type: "blue",
    m.Notice.type: "dim",
    m.Read.type: "dim",
    m.Wording.type: "italic",
    m.Interrupted.type: "bold yellow",
    m.Error.type: "bold red",
    "gesture": "italic",
    "discovery": "green",
    "ruling": "blue",
    "ending": "bold",
    "turn": "bold yellow",
    m.RollSeed.type: "dim",
    m.ToolResult.type: "blue",
}
_LABELS = {
    "discovery": "You learn: ",
    "ruling": "[ruling] ",
    m.RollResult.type: "[roll] ",
    m.Error.type: "Error: ",
    m.Read.type: "→ ",
}
_WIDEST = 100


def harmless(text: str) -> str:
    """Without the control characters that would let someone's words drive the terminal."""
    return regex.sub(r"[^\P{Cc}\n]", "", text.replace("\t", " "))


class Display:
    def __init__(self, *, echo: bool) -> None:
        """With `echo`, the player's lines are shown too, as they aren't when input is piped."""
        self._echo = echo
        self._console = Console(highlight=False)
        self._speaker: str | None = None

    def show(self, frame: m.Frame) -> None:
        payload, speaker = frame.payload, None
        if frame.type == m.Welcome.type:
            self._welcome(m.Welcome.model_validate(payload))
        elif frame.type == m.Note.type:
            self._print(Text(harmless(f"[ooc] {payload['author']}: {payload['text']}"), "dim"))
        elif frame.type == m.Hidden.type:
            return  # A terminal can't take back what it has printed. The notice that comes with this says so.
        elif frame.type == m.Accepted.type:
            if self._echo:
                self._print(Text(harmless(f"\n> {payload['text']}"), "bold"))
        elif frame.type == m.Speech.type:
            speaker = self._speech(m.Speech.model_validate(payload))
        elif frame.type == m.Waiting.type or (frame.type == m.Wording.type and payload["text"] == payload["plain"]):
            return
        elif "text" in payload:
            kind = payload.get("kind", frame.type)
            label = (f"[{frame.via}] " if frame.via else "") + _LABELS.get(kind, "")
            self._print(Text(harmless(label + payload["text"]), _STYLES.get(kind, "")))
        self._speaker = speaker

    def _welcome(self, welcome: m.Welcome) -> None:
        self._print(Text(harmless(welcome.title), "bold underline"))
        if warnings := welcome.card.content_warnings:
            self._print(Text(harmless(f"Content warnings: {', '.join(warnings)}."), "dim"))
        who = f"You are {welcome.character}. /help shows how to play." if welcome.character else "Name your character."
        self._print(Text(harmless("You are watching.\n" if welcome.role == "spectator" else f"{who}\n"), "dim"))
        if welcome.recap:
            self._print(Text(harmless(welcome.recap)))

    def _speech(self, speech: m.Speech) -> str | None:
        if speech.own:  # The line, and how it was read, have been shown.
            return None
        if speech.reported or speech.manner == "whispered":
            self._print(Text(harmless(speech.reported or f"{speech.speaker} whispers: {speech.text}"), "cyan"))
            return None
        if speech.speaker == self._speaker:  # The next sentence of the same reply.
            self._print(Text(harmless(speech.text), "cyan"), indent=cell_len(speech.speaker) + 2)
        else:
            self._print(Text.assemble((harmless(f"{speech.speaker}: "), "bold cyan"), (harmless(speech.text), "cyan")))
        return speech.speaker

    def _print(self, text: Text, indent: int = 0) -> None:
        """Rich's own wrapping leaves spaces at the ends of lines."""
        width = min(self._console.width, _WIDEST)
        indent = min(indent, width // 2)
        for line in text.wrap(self._console, width - indent):
            line.pad_left(indent)
            line.rstrip()
            self._console.print(line, soft_wrap=True)
