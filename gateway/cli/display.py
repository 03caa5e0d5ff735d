"""How messages look in a terminal."""

import regex
from rich.console import Console
from rich.padding import Padding
from rich.text import Text

from tablestage.proto import messages as m

_STYLES = {
    m.Prose.type: "italic dim",
    m.Refused.type: "yellow",
    m.Question.type: "bold magenta",
    m.RollResult.type: "blue",
    m.Notice.type: "dim",
    m.Error.type: "bold red",
    "gesture": "italic",
    "discovery": "green",
    "ruling": "blue",
    "ending": "bold",
}
_LABELS = {"discovery": "You learn: ", "ruling": "[ruling] ", m.RollResult.type: "[roll] ", m.Error.type: "Error: "}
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
            self._print(Text(harmless(payload["title"]), "bold underline"))
            self._print(Text(harmless(f"You are {payload['character']}. /help shows how to play.\n"), "dim"))
            if payload["recap"]:
                self._print(Text(harmless(payload["recap"])))
        elif frame.type == m.Accepted.type:
            if self._echo:
                self._print(Text(harmless(f"\n> {payload['text']}"), "bold"))
        elif frame.type == m.Speech.type:
            speaker = self._speech(m.Speech.model_validate(payload))
        elif frame.type == m.Waiting.type:
            return
        elif "text" in payload:
            kind = payload.get("kind", frame.type)
            self._print(Text(harmless(_LABELS.get(kind, "") + payload["text"]), _STYLES.get(kind, "")))
        self._speaker = speaker

    def _speech(self, speech: m.Speech) -> str | None:
        if speech.own:
            if speech.listener:
                self._print(Text(harmless(f"(to {speech.listener})"), "dim"))
        elif speech.speaker == self._speaker:  # The next sentence of the same reply.
            self._print(Padding(Text(harmless(speech.text), "cyan"), (0, 0, 0, len(speech.speaker) + 2), expand=False))
        else:
            self._print(Text.assemble((harmless(f"{speech.speaker}: "), "bold cyan"), (harmless(speech.text), "cyan")))
        return None if speech.own else speech.speaker

    def _print(self, text: Text | Padding) -> None:
        self._console.print(text, width=min(self._console.width, _WIDEST))
