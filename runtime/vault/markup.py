"""Obsidian's inline syntax: what is hidden, what links where, and the words that are left."""

import html
import re
from dataclasses import dataclass
from urllib.parse import unquote

BLANK = "\0"  # Stands in for each character of a comment or of code, so that offsets stay true.

# One pass from the left, so that %% in code is code and ``` in a comment is comment. What is never closed runs on.
_HIDDEN = re.compile(
    r"(?P<lead>^[ \t>]*)(?P<fence>`{3,}+(?![^\n]*`)|~{3,}+)(?P<language>[^\n]*)(?P<code>.*?)(?:\n[ \t>]*(?P=fence)|\Z)"
    r"|(?P<inline>(?<!`)(?P<ticks>`{1,2})[^`\n][^\n]{0,500}?(?P=ticks))"
    r"|%%(?P<a>.*?)(?:%%|\Z)|<!--(?P<b>.*?)(?:-->|\Z)|<details\b(?P<c>.*?)(?:</details>|\Z)"
    r"|<(?P<tag>span|div|p|section)\b[^<>\n]{0,200}?(?:secret|spoiler|hidden|\b[gd]m\b|display: ?none)[^<>\n]{0,200}>"
    r"(?P<d>.*?)(?:</(?P=tag)>|\Z)"
    r"|\|\|(?P<e>[^|\n]{1,1000})\|\||~~[^~\n]{1,1000}~~|<%.*?(?:%>|\Z)|\$\$.*?(?:\$\$|\Z)",
    re.DOTALL | re.MULTILINE,
)
LINK = (
    r"(?P<embed>!?)(?<!\\)(?:\[\[(?P<wiki>[^\[\]\n]{1,500})\]\]"
    r"|\[(?P<shown>[^\[\]\n]{0,500})\]\((?P<url><[^<>\n]{1,500}>|(?:[^()\n]|\([^()\n]{0,100}\)){1,500})\))"
)
_LINK = re.compile(LINK)
TAG = re.compile(r"(?<!\S)#(?!\d+\b(?![/-]))([\w/-]+)")
BLOCK_ID = re.compile(r"(?<!\S)\^([A-Za-z0-9-]+)\s*$")
_FOOTNOTE = re.compile(r"\^\[[^\[\]]{0,500}\]|\[\^[^\[\]]{1,50}\]")
_DECOR = re.compile(
    r"\\(\W)|</?[A-Za-z][^<>]{0,200}>|\{\{[^{}]{0,100}\}\}|\n[ \t>]*|\*+|==|`|(?<!\w)_+|(?<!_)_++(?!\w)"
    r"|&#\d{8,};?"  # No character has such a number.
)
_MARKED = re.compile(r"[\[\\<{*=`_#^&\n\0]")
_CONTROL = re.compile(r"\x1b\[[\d;]{0,40}[A-Za-z]|[\0-\x08\x0b-\x1f\x7f-\x9f\u200b\ufeff\u202a-\u202e]")


@dataclass(frozen=True, slots=True)
class Link:
    target: str  # Empty for a link within the note.
    part: str = ""  # A heading, or ^ and a block's id.
    shown: str = ""
    embed: bool = False


def masked(text: str) -> tuple[str, list[tuple[int, int]]]:
    """The text as a reader sees it, at its own length, and where the comments are."""
    comments: list[tuple[int, int]] = []

    def blank(found: re.Match[str]) -> str:
        if found["inline"] and not found["inline"].lstrip("`").startswith(("=", "$=", "dice:")):
            return re.sub(r"[\[\]#%]", BLANK, found[0])
        prose = ("code",) if (found["language"] or "").strip().startswith("ad-") else "abcde"
        comments.extend(found.span(group) for group in prose if found[group])
        lead = found["lead"] or ""
        return lead + BLANK * (len(found[0]) - len(lead))

    return _HIDDEN.sub(blank, text), comments


def _link(found: re.Match[str]) -> Link:
    if found["wiki"]:
        address, _, shown = found["wiki"].replace("\\|", "|").partition("|")  # In a table the bar is escaped.
    else:
        address, shown = unquote(re.sub(r' "[^"]*"$', "", found["url"]).strip("<>")), found["shown"]
    target, *parts = address.split("#")
    return Link(target.strip(), parts[-1].strip() if parts else "", shown.strip(), bool(found["embed"]))


def links_in(text: str) -> tuple[Link, ...]:
    found = _LINK.finditer(text) if "[" in text else ()
    return tuple(_link(each) for each in found if not re.match(r"<?[A-Za-z][\w+.-]*:", each["url"] or ""))


def _shown(found: re.Match[str]) -> str:
    link = _link(found)
    return "" if link.embed else link.shown or link.target.rpartition("/")[2].removesuffix(".md") or link.part


def plain(text: str) -> str:
    """For text that has been masked."""
    if _MARKED.search(text):
        text = _FOOTNOTE.sub("", _LINK.sub(_shown, text.replace(BLANK, "")))
        text = _DECOR.sub(lambda found: found[1] or " " * found[0].startswith(("\n", "<br")), text)
        text = html.unescape(TAG.sub("", BLOCK_ID.sub("", text)))
        text = re.sub(r" (?=[.,;](?: |$))", "", " ".join(text.split()))
    return " ".join(_CONTROL.sub("", text).split())
