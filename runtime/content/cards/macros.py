"""A card's `{{macros}}`, resolved once, so that none reaches a model or a player."""

import regex

_MACRO = regex.compile(r"(?s)\{\{((?:(?!\{\{|\}\}).){0,2000})\}\}")
_NAMES = regex.compile(r"(?i)\{\{\s*(char|user)\s*\}\}|<(char|bot|user)>")
_SENTENCE_START = regex.compile(r"(?:\A|[.!?]\s|\n)[\s\"“*]*\Z")
_DEEPEST = 4


def mentions_char(text: str) -> bool:
    return any((found[1] or found[2]).lower() != "user" for found in _NAMES.finditer(text))


def resolved(text: str, char: str, user: str) -> str:
    """Of a random choice, the first is taken, so that a pack always builds the same world."""

    def name(found: regex.Match[str]) -> str:
        if (found[1] or found[2]).lower() != "user":
            return char
        opens = _SENTENCE_START.search(found.string[max(0, found.start() - 6) : found.start()])
        return user[:1].upper() + user[1:] if opens else user

    text = _NAMES.sub(name, text)
    for _ in range(_DEEPEST):
        text = _MACRO.sub(_other, text)
    return text.strip()


def _other(macro: regex.Match[str]) -> str:
    kind, _, argument = macro[1].strip().partition(":")
    match kind.lower():
        case "random" | "pick" if argument.startswith(":") and "::" in argument:
            return argument[1:].split("::")[0].strip()
        case "random" | "pick":
            return regex.split(r"(?<!\\),", argument.lstrip(":"))[0].replace("\\,", ",").strip()
        case "reverse":
            return argument[::-1]
        case "roll":
            return "1"
        case "newline":
            return "\n"
        case _:
            return ""
