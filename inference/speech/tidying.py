"""Removes what Whisper learnt from subtitles: marks that nobody said."""

import regex

_SOUND_TAG = regex.compile(r"\[[^\]]*\]?|\([^)]*\)|（[^）]*）|【[^】]*】|\*[^*]*\*|[♪♫][^♪♫]*[♪♫]|[*♪♫\ufffd]|>>")
_QUOTE = regex.compile(r'["“”„«»「」『』]')
# Not "um" or "er" alone, which are words in German and Portuguese.
_HESITATION = regex.compile(r"(?i),? ?\b(?:u+h+m*|erm|umm+|um(?=[,.])|er(?=[,.] ))\b(?:,|\.\.\.)?")
_SINGLY_QUOTED = regex.compile(r"^['‘](.*)['’]([.!?]?)$")


def tidied(text: str) -> str:
    """Quotation marks go wherever they stand, since they were not spoken and would pass for the player's."""
    text = " ".join(_QUOTE.sub("", _SOUND_TAG.sub(" ", text)).split()).lstrip("-–—.,… ")
    text = _HESITATION.sub("", text).lstrip(" ,.")
    text = regex.sub(r" (?=[.,](?: |$))", "", _SINGLY_QUOTED.sub(r"\1\2", text))
    return text if regex.search(r"[\p{L}\p{N}]", text) else ""
