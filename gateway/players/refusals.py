"""Turning a frame away, before anything of it is stored."""

from tablestage.proto import messages as m


class TurnedAway(Exception):
    def __init__(self, code: str, text: str, input_id: str | None = None) -> None:
        self.code, self.text, self.input_id = code, text, input_id


def refusal(code: str, text: str, input_id: str | None) -> list[m.Payload]:
    """Whoever waits for this input's turn must not hang, so the turn is closed too."""
    error = m.Error(code=code, text=text, input_id=input_id)
    return [error, m.Closed(input_id=input_id, status="refused")] if input_id else [error]
