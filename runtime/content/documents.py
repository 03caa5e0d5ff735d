"""A pack's files as data that remembers its lines, so that every complaint can name a file and a line."""

import json
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import yaml
from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from tablestage.config.errors import UserError

MAX_BYTES = 1_000_000
MAX_DEPTH = 32

M = TypeVar("M", bound=BaseModel)
Where = tuple[str | int, ...]

_UNPRINTABLE = re.compile(r"\x1b\[[0-9;]*m|[\x00-\x08\x0b-\x1f\x7f-\x9f\ufffe\uffff]")
_NUMBER = re.compile(r"[-+]?(?:(?:0|[1-9][0-9]{0,29})(?:\.[0-9]+)?|\.[0-9]+)")
_WORDS = ("on", "off", "yes", "no")
_FENCED = re.compile(r"\A(\s*---[ \t]*\n)(.*?)^---[ \t]*$(.*)", re.DOTALL | re.MULTILINE)


class PackError(UserError):
    def __init__(self, file: Path, line: int, problem: str) -> None:
        super().__init__(f"{file}:{line}: {problem}")
        self.file, self.line, self.problem = file, line, problem

    def __reduce__(self) -> tuple[Any, ...]:
        return PackError, (self.file, self.line, self.problem)


@dataclass(frozen=True)
class Spot:
    """A value in a file."""

    file: Path
    root: yaml.Node | None
    first_line: int
    where: Where = ()

    def at(self, *steps: str | int) -> "Spot":
        return Spot(self.file, self.root, self.first_line, (*self.where, *steps))

    def error(self, problem: str) -> PackError:
        node, line = self.root, 0
        for step in self.where:
            if isinstance(node, yaml.MappingNode):
                for key, value in node.value:
                    if spelt(key.value) == spelt(step):
                        node, line = value, key.start_mark.line
            elif isinstance(node, yaml.SequenceNode) and isinstance(step, int) and step < len(node.value):
                node = node.value[step]
                line = node.start_mark.line
        return PackError(self.file, self.first_line + line, problem)

    def parse(self, model: type[M], data: Any, context: Any = None) -> M:
        result = validated(model, data, context)
        if isinstance(result, list):
            raise self.complaint(result[0])
        return result

    def complaint(self, mistake: ErrorDetails) -> PackError:
        keys = (step for step in mistake["loc"] if isinstance(step, str) and step not in ("bool", "int", "str"))
        key = ["value", *keys][-1]
        quote = "Give only one, or put" if isinstance(mistake["input"], list | dict) else "Put"
        problem = {
            "missing": f"`{key}` is missing. Add it.",
            "extra_forbidden": f"`{key}` is not a key that belongs here. See docs/packs.md.",
            "string_type": f"`{key}` must be one piece of text. {quote} it in quotes.",
            "model_type": f"`{key}` must hold keys with values. See docs/packs.md.",
        }.get(mistake["type"], f"`{key}`: {mistake['msg'].removeprefix('Value error, ')}.")
        return self.at(*mistake["loc"]).error(problem)


def mappings_in(spot: Spot, data: Any) -> Iterator[tuple[Spot, dict[str, Any]]]:
    if isinstance(data, dict):
        yield spot, data
    for step, each in data.items() if isinstance(data, dict) else enumerate(data) if isinstance(data, list) else ():
        yield from mappings_in(spot.at(step), each)


def spelt(key: object) -> str:
    """The same for `Side Quest`, `side-quest` and `side_quest`."""
    return re.sub(r"[- ]", "_", str(key).lower())


def validated(model: type[M], data: Any, context: Any = None) -> M | list[ErrorDetails]:
    """The model, or its mistakes. A key or a choice in another letter case is none, and is put right in `data`."""
    while True:
        try:
            return model.model_validate(data, context=context)
        except ValidationError as error:
            mistakes = error.errors()
        if not sum(_respell(data, each) for each in mistakes):
            # A misspelt key is also a missing one, and the misspelling is the thing to point at.
            return sorted(mistakes, key=lambda each: each["type"] != "extra_forbidden")


def holder_of(data: Any, where: Where) -> tuple[Any, Any]:
    """The innermost mapping or list on the way there, and the key in it. Short forms skip some steps."""
    holder, key = [data], 0
    for step in where:
        if (isinstance(data, dict) and step in data) or (isinstance(data, list) and step in range(len(data))):
            holder, key, data = data, step, data[step]  # type: ignore[assignment,index]
    return holder, key


def _respell(data: Any, mistake: ErrorDetails) -> bool:
    holder, key = holder_of(data, mistake["loc"])
    value = holder[key]
    if value is not mistake["input"] and value != mistake["input"]:
        return False
    if isinstance(holder, dict) and value is None:
        del holder[key]
    elif mistake["type"] == "extra_forbidden" and isinstance(holder, dict) and spelt(key) not in holder:
        holder[spelt(key)] = holder.pop(key)
    elif mistake["type"] == "literal_error" and isinstance(value, str) and spelt(value) != value:
        holder[key] = spelt(value)
    elif mistake["type"] == "vocabulary" and isinstance(value, dict) and any(spelt(each) != each for each in value):
        holder[key] = {spelt(name): each for name, each in value.items()}
    else:
        return False
    return True


@dataclass(frozen=True)
class Document:
    spot: Spot
    data: dict[str, Any]
    body: str = ""


def read_markdown(file: Path) -> Document:
    fenced = _FENCED.match(_text(file))
    if fenced is None:
        raise PackError(file, 1, "it must open with YAML front matter between two lines of `---`.")
    first_line = fenced[1].count("\n") + 1
    try:
        loader = _Loader(fenced[2])
        root = loader.get_single_node()
        data = loader.construct_document(root) if root else {}
    except yaml.MarkedYAMLError as error:
        line = first_line + (error.problem_mark.line if error.problem_mark else 0)
        mend = "Check the indentation, and put quotes around text that holds a colon or starts with a symbol."
        raise PackError(file, line, f"the YAML can't be read ({error.problem}). {mend}") from None
    except (ValueError, OverflowError):
        raise PackError(file, first_line, "a backslash in quotes stands for no character. Double it.") from None
    return _document(
        Spot(file, root, first_line), data, "\n".join(line.rstrip() for line in fenced[3].strip().split("\n"))
    )


def read_json(file: Path) -> Document:
    text = _text(file).rstrip() or "{}"
    try:
        data = json.loads(text)
    except json.JSONDecodeError as error:
        mend = "JSON has double quotes, no comments, and no comma after a last item."
        raise PackError(file, error.lineno, f"the JSON can't be read ({error.msg}). {mend}") from None
    except RecursionError:
        raise PackError(file, 1, "it is nested too deeply.") from None
    except ValueError:
        raise PackError(file, 1, "a number in it has thousands of digits. Put it in quotes.") from None
    try:  # JSON is YAML, which knows its lines.
        root = _Loader(text.replace("\t", " ")).get_single_node()
    except yaml.MarkedYAMLError as error:
        raise PackError(file, error.problem_mark.line + 1 if error.problem_mark else 1, f"{error.problem}.") from None
    return _document(Spot(file, root, 1), data)


def _document(spot: Spot, data: Any, body: str = "") -> Document:
    if not isinstance(data, dict):
        raise spot.error("it must hold keys with values, such as `id: cellar`.")
    return Document(spot, {spelt(key): value for key, value in data.items() if value is not None}, body)


def _text(file: Path) -> str:
    try:
        if file.stat().st_size > MAX_BYTES:
            raise PackError(file, 1, f"it is over {MAX_BYTES:,} bytes. Split it.")
        # Word processors and macOS leave these, and they look the same as what the author meant.
        text = unicodedata.normalize("NFC", file.read_text(encoding="utf-8-sig")).replace("\xa0", " ")
        return _UNPRINTABLE.sub("", text)
    except UnicodeDecodeError as error:
        line = error.object[: error.start].count(b"\n") + 1
        raise PackError(file, line, "it is not UTF-8. Save it as UTF-8.") from None
    except OSError as error:
        raise PackError(file, 1, f"it can't be read ({error.strerror}).") from None


class _Loader(yaml.SafeLoader):
    """Refuses what would lose data without a word (a repeated key, a tag) or grow without bound (aliases, nesting)."""

    _depth = 0

    def resolve(self, kind: Any, value: Any, implicit: Any) -> Any:
        """What YAML would take for a date, or a number in base 8 or 60, stays as typed: 2024-05-01, 010, 6:30."""
        tag = super().resolve(kind, value, implicit)  # type: ignore[no-untyped-call]
        is_meant = kind is not yaml.ScalarNode or tag.endswith((":bool", ":null")) or _NUMBER.fullmatch(value)
        return tag if is_meant else self.DEFAULT_SCALAR_TAG

    def compose_node(self, parent: Any, index: Any) -> Any:
        event = self.peek_event()  # type: ignore[no-untyped-call]
        if event.anchor or event.tag:  # An alias has an anchor, and no tag.
            symbol = "*" if isinstance(event, yaml.AliasEvent) else "&" if event.anchor else "!"
            raise yaml.MarkedYAMLError(problem=f"a value starts with {symbol}", problem_mark=event.start_mark)
        if self._depth > MAX_DEPTH:
            raise yaml.MarkedYAMLError(problem=f"it nests over {MAX_DEPTH} deep", problem_mark=event.start_mark)
        self._depth += 1
        node = super().compose_node(parent, index)
        self._depth -= 1
        if isinstance(parent, yaml.SequenceNode) and isinstance(node, yaml.ScalarNode) and node.value.lower() in _WORDS:
            node.tag = self.DEFAULT_SCALAR_TAG  # In a list these are words, as in `after: [on]`.
        seen = set()
        for key, _ in node.value if isinstance(node, yaml.MappingNode) else ():
            if (name := str(key.value).lower() if self._depth else spelt(key.value)) in seen:
                raise yaml.MarkedYAMLError(problem=f"`{key.value}` is given twice", problem_mark=key.start_mark)
            seen.add(name)
        return node
