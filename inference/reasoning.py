"""Drops the reasoning that some models write into their reply, between tags, while the reply streams."""

import regex

# Square brackets are Mistral's alone, in capitals: "[thinking]" is a stage direction.
_TAG = regex.compile(r"(?|(?i:<(/?)(?:think|thinking|reasoning)>)|\[(/?)THINK\])")


class ReasoningFilter:
    def __init__(self) -> None:
        self.found = False
        self._held = ""
        self._inside = False

    def feed(self, text: str) -> str:
        """What of the reply so far can be shown. The start of a possible tag is held back."""
        shown, rest, self._held = "", self._held + text, ""
        while ("<" in rest or "[" in rest) and (tag := _TAG.search(rest, partial=True)):
            # A closing tag alone ends reasoning whose opening tag was in the chat template.
            if not self._inside and (tag.partial or not tag[1]):
                shown += rest[: tag.start()]
            if tag.partial:
                self._held = tag[0]
                return shown
            self.found, self._inside, rest = True, not tag[1], rest[tag.end() :]
        return shown if self._inside else shown + rest

    def finish(self) -> str:
        """What was held back, and turned out to be no tag."""
        return "" if self._inside else self._held
