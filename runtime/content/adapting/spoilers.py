"""Warns where a name or a description that was taken from notes may give away what they call secret."""

import regex

from tablestage.runtime.content.adapting.draft import Draft
from tablestage.runtime.content.adapting.entries import Entry
from tablestage.runtime.content.adapting.geography import neighbours
from tablestage.runtime.kernel.names import name_words

_KEPT = "(?:secret|hidden|concealed)"
_IN_A_NAME = regex.compile(rf"(?i)\b{_KEPT} (?:\w+ )*(\w+)")
_IN_NOTES = regex.compile(rf"(?i)\b(?:an?|the) {_KEPT} (\w{{4,}})")
_COMMONPLACE = ("door", "room", "that")  # A place may well have a plain one too.


def warn(draft: Draft, unnamed: list[Entry], undescribed: list[Entry]) -> None:
    """The lists hold the places whose files gave no `name`, and no `description`."""
    ways, warnings = neighbours(draft), draft.problems.warnings
    for place in unnamed:
        if ways[place] and _IN_A_NAME.search(name := str(place.data.get("name"))):
            problem = f"every way out is listed, so players will see `{name}` from `{ways[place][0].id}`."
            warnings.append(
                place.spot.at("id").error(f"{problem} Add a plainer `name`, and a locked `door` if need be.")
            )
    for place in undescribed:
        beyond = (word for other in ways[place] for word in _IN_A_NAME.findall(str(other.data.get("name"))))
        kept = name_words(
            " ".join((*beyond, *(word for each in place.sentences for word in _IN_NOTES.findall(each.text))))
        )
        shown = {*name_words(place.data["description"])} - {*name_words(str(place.data.get("name"))), *_COMMONPLACE}
        if word := next((each for each in kept if each in shown), None):
            problem = f"players are shown “{place.data['description']}”, and the notes call a {word} secret."
            warnings.append(place.spot.error(f"{problem} If that gives it away, add a `description`."))
