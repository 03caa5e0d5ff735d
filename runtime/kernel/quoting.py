"""Nobody is misquoted: speech is a piece of what its speaker wrote, cut at Unicode word boundaries (UAX #29)."""

import regex

_BOUNDARY = regex.compile(r"(?w)\b")


def is_quoted_from(speech: str, written: str) -> bool:
    if not speech.strip():
        return False
    start = written.find(speech)
    while start >= 0:
        if _is_boundary(written, start) and _is_boundary(written, start + len(speech)):
            return True
        start = written.find(speech, start + 1)
    return False


def _is_boundary(text: str, at: int) -> bool:
    if at in (0, len(text)):
        return True
    # `regex` tailors the standard for French and Italian, and keeps an apostrophe with a vowel after it. By the
    # standard an apostrophe joins only when it has letters on both sides, so an opening quote mark never does.
    if text[at - 1] in "'’" and not text[max(at - 2, 0) : at - 1].isalnum():
        return True
    return _BOUNDARY.match(text, at) is not None
