"""Plain text from HTML, from Foundry's links and rolls, and from 5e.tools' tags."""

import re
from html.parser import HTMLParser

from tablestage.runtime.rules.srd.terms import ABILITIES

_BLOCKS = {"p", "div", "br", "li", "tr", "h1", "h2", "h3", "h4", "h5", "h6", "section", "blockquote"}
_LINK = re.compile(
    r"@\w{1,20}\[[^][]*\]\{([^{}]*)\}|\[\[[^][]*\]\]\{([^{}]*)\}|&reference\[(\w{1,30})[^][]{0,80}\]", re.IGNORECASE
)
_BRACKET = re.compile(r"<(/?[a-zA-Z]\w{0,20})[^<>]*>|<![^<>]*>|<")
_TAG = re.compile(r"\{@(\w{1,30})(?: ([^{}]*))?\}")
_DEEPEST_TAG = 5
_WORDS = {
    "h": "Hit: ",
    "actSaveFail": "Failure:",
    "actSaveSuccess": "Success:",
    "actSaveFailBy": "Failure by 5 or more:",
}


class _Text(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.parts: list[str] = []

    def handle_starttag(self, tag: str, attrs: object) -> None:
        self.handle_endtag(tag)

    def handle_endtag(self, tag: str) -> None:
        self.parts.append("\n" if tag in _BLOCKS else " " if tag in ("td", "th") else "")

    def handle_data(self, data: str) -> None:
        if not self.cdata_elem:  # A script or a style.
            self.parts.append(data)


def from_html(html: str) -> str:
    parser = _Text()
    # The parser takes quadratic time over tags that never close, so it gets only bare, whole ones.
    parser.feed(_BRACKET.sub(lambda found: f"<{found[1]}>" if found[1] else "&lt;" * (found[0] == "<"), html))
    parser.close()
    text = _LINK.sub(r"\1\2\3", "".join(parser.parts))
    return "\n".join(" ".join(line.split()) for line in text.splitlines() if line.strip())


def untagged(text: str) -> str:
    for _ in range(_DEEPEST_TAG):
        text = _TAG.sub(_said, text)
    return text


def _said(found: re.Match[str]) -> str:
    tag, parts = found[1], (found[2] or "").split("|")
    match tag:
        case "atk" | "atkr":
            return "Melee attack:" if "m" in parts[0] else "Ranged attack:"
        case "hit":
            return parts[0] if parts[0].startswith(("+", "-")) else f"+{parts[0]}"
        case "dc":
            return f"DC {parts[0]}"
        case "recharge":
            return f"(Recharge {parts[0] or 6})"
        case "actSave":
            return f"{next((each for each in ABILITIES if each[:3] == parts[0]), parts[0])} saving throw:"
        case "actSaveFail" if parts[0] == "2":
            return "Second failure:"
    return _WORDS.get(tag) or (parts[2] if len(parts) > 2 and parts[2] else parts[0])
