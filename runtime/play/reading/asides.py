"""Slash commands and out-of-character questions. They are answered from the player's slice, with no model."""

import regex

from tablestage.runtime.kernel.names import fold
from tablestage.runtime.play.reading.results import Aside, Topic

_COMMANDS: dict[str, Topic] = {
    "help": "help", "h": "help", "?": "help", "look": "look", "l": "look", "inventory": "inventory", "inv": "inventory",
    "i": "inventory", "me": "self", "time": "time", "know": "knowledge", "recap": "recap", "options": "options",
    "map": "look",
}  # fmt: skip
_QUESTIONS: dict[Topic, str] = {
    "help": r"help|commands|undo|quit|restart|(?:save|load)(?: game)?|how do i play|how does this (?:game )?work",
    "options": r"what (?:else )?(?:can|could|should|do) i do(?: here| now| next)?"
    r"|what are my options|options|hint|what now",
    "inventory": r"i|inv|inventory|(?:i )?(?:check|show|open|look (?:at|in)) (?:my )?(?:inventory|pockets|belongings)"
    r"|what (?:am i (?:carrying|holding)|do i (?:have|carry)(?: on me| with me)?|have i got|is in my \w+|'s in my \w+)",
    "look": r"where am i|who(?: i|')s (?:here|around)|who else is here"
    r"|exits|map|where can i go|what (?:can|do) i see(?: here| from here| around me)?"
    r"|what(?: i|')s (?:here|around(?: me| here)?|in (?:here|th(?:e|is) room))|what are the exits",
    "self": r"who am i|what(?: i|')s my (?:name|goal|quest|job)|why am i here|(?:x|examine|look at) (?:me|myself)",
    "time": r"time|what time is it",
    "recap": r"recap|what(?: has|'s)? happened so far|where was i|where were we",
    "knowledge": r"clues|notes|what (?:do|did|have) i (?:know|remember|learn|learned|learnt|found out|heard)"
    r"(?: so far)?(?: (?:about|of) (?P<about>.+))?",
}
_PATTERNS = {topic: regex.compile(pattern) for topic, pattern in _QUESTIONS.items()}
_MARKED = regex.compile(r"\(\((.*)\)\)|\(?ooc\b[:,]?(.*?)\)?", regex.DOTALL)


def aside_in(line: str) -> Aside | None:
    text = fold(line).strip()
    if text.startswith("/"):
        command, _, about = text[1:].partition(" ")
        return Aside(topic=_COMMANDS.get(command, "unknown"), about=about.strip() if command in _COMMANDS else command)
    if marked := _MARKED.fullmatch(text):
        text = marked[1] or marked[2] or ""
    for topic, pattern in _PATTERNS.items():
        if found := pattern.fullmatch(" ".join(text.strip(" ?.!").split())):
            return Aside(topic=topic, about=found.groupdict().get("about") or "")
    return Aside(topic="help") if marked or text == "?" else None
