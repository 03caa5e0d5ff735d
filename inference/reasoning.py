"""Drops the reasoning that some models write into their reply, between tags, while the reply streams."""

import regex

_TAG = regex.compile(r"[<\[](/?)(?:think|thinking|reasoning)[>\]]", regex.IGNORECASE)


class ReasoningFilter:
    def __init__(self) -> None:
        self._held = ""
        self._inside = False

    def feed(self, text: str) -> str:
        """What of the reply so far can be shown. The start of a possible tag is held back."""
        shown, rest, self._held = "", self._held + text, ""
        while tag := _TAG.search(rest, partial=True):
            # A closing tag alone ends reasoning whose opening tag was in the chat template.
            if not self._inside and (tag.partial or not tag[1]):
                shown += rest[: tag.start()]
            if tag.partial:
                self._held = tag[0]
                return shown
            self._inside, rest = not tag[1], rest[tag.end() :]
        return shown if self._inside else shown + rest
