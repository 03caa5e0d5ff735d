"""Reads a card (V1 to V3, as JSON or in a PNG) or a lorebook (a card's, a V3 export, or a world-info file)."""

import base64
import json
import struct
import unicodedata
from pathlib import Path
from typing import Annotated, Any

import regex
from pydantic import AfterValidator, AliasChoices, BaseModel, BeforeValidator, Field, ValidationError, model_validator

from tablestage.runtime.content.documents import PackError

MAX_BYTES = 16_000_000  # Of the JSON. The picture around it can be any size.
MAX_ENTRIES = 5000
LONGEST_NAME = 80
SUFFIXES = (".png", ".json")

_PNG = b"\x89PNG\r\n\x1a\n"


def _clean(text: Any) -> Any:
    if isinstance(text, list) and all(isinstance(line, str) for line in text):
        text = "\n".join(text)
    if not isinstance(text, str | int | float):
        return text
    text = regex.sub(r"\r\n?", "\n", str(text)).replace("\xa0", " ")
    return unicodedata.normalize("NFC", regex.sub(r"[^\P{Cc}\n\t]|\p{Cs}", "", text)).strip()


def _keys(keys: Any) -> Any:
    return (
        keys.split(",") if isinstance(keys, str) else [key for key in keys if key] if isinstance(keys, list) else keys
    )


def _entries(entries: Any) -> Any:
    entries = list(entries.values()) if isinstance(entries, dict) else entries
    return [entry for entry in entries if entry] if isinstance(entries, list) else entries


Text = Annotated[str, BeforeValidator(_clean)]


class _Loose(BaseModel, defer_build=True):
    """Editors write null, or leave a field out, where the specifications ask for an empty one."""

    @model_validator(mode="before")
    @classmethod
    def _without_empties(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        return {key.lower(): value for key, value in data.items() if value not in (None, "", [], {})}


class LoreEntry(_Loose):
    keys: Annotated[list[Text], BeforeValidator(_keys)] = Field([], validation_alias=AliasChoices("keys", "key"))
    content: Text = ""
    enabled: bool = True
    disable: bool = False
    constant: bool = False


class Lorebook(_Loose):
    entries: Annotated[list[LoreEntry], BeforeValidator(_entries), Field(max_length=MAX_ENTRIES)] = []


class Card(_Loose):
    name: Text = Field("", validation_alias=AliasChoices("name", "char_name"))
    nickname: Annotated[Text, AfterValidator(lambda name: name[:LONGEST_NAME])] = ""
    description: Text = Field("", validation_alias=AliasChoices("description", "char_persona"))
    personality: Text = ""
    scenario: Text = Field("", validation_alias=AliasChoices("scenario", "world_scenario"))
    first_mes: Text = Field("", validation_alias=AliasChoices("first_mes", "char_greeting"))
    mes_example: Text = Field("", validation_alias=AliasChoices("mes_example", "example_dialogue"))
    character_book: Lorebook = Field(default_factory=Lorebook)


def read_card(file: Path) -> Card | Lorebook | None:
    """None for a picture or some JSON that is neither."""
    if file.suffix.lower() not in SUFFIXES:
        return None
    try:
        raw = _embedded(file) if file.suffix.lower() == ".png" else _whole(file)
        data = json.loads(raw.decode("utf-8-sig"), strict=False) if raw else None
    except OSError as error:
        raise PackError(file, 1, f"it can't be read ({error.strerror}).") from None
    except json.JSONDecodeError as error:
        raise PackError(file, error.lineno, f"the JSON can't be read ({error.msg}). Export it again.") from None
    except UnicodeDecodeError:
        raise PackError(file, 1, "it is not UTF-8. Save it as UTF-8.") from None
    except (ValueError, RecursionError):
        raise PackError(file, 1, "the card in it is damaged. Export it again.") from None
    if not isinstance(data, dict):
        return None
    inner = data["data"] if isinstance(data.get("data"), dict) else {}
    # SillyTavern writes V1's fields beside `data`, which has the last word on any that it fills.
    fields = data | {key: value for key, value in inner.items() if value}
    keys = {key.lower() for key in (*data, *inner)}
    is_card = str(data.get("spec")).startswith("chara_card") or keys & {"first_mes", "personality", "char_name"}
    if not is_card and "entries" not in keys and not {"name", "description"} <= keys:
        return None
    try:
        return (Lorebook if "entries" in keys and not is_card else Card).model_validate(fields)
    except ValidationError as error:
        first = error.errors()[0]
        raise PackError(file, 1, f"`{'.'.join(map(str, first['loc']))}`: {first['msg']}. Correct it.") from None


def _must_fit(file: Path, size: int) -> None:
    if size > MAX_BYTES:
        raise PackError(file, 1, f"its JSON is over {MAX_BYTES:,} bytes. Split its lorebook.")


def _whole(file: Path) -> bytes:
    _must_fit(file, file.stat().st_size)
    return file.read_bytes()


def _embedded(file: Path) -> bytes:
    """The text chunks may follow the picture, which this steps over without decoding."""
    found: dict[bytes, bytes] = {}
    with file.open("rb") as stream:
        is_png = stream.read(len(_PNG)) == _PNG
        while is_png and len(head := stream.read(8)) == 8:
            length, kind = struct.unpack(">I4s", head)
            end = stream.tell() + length + 4
            if kind == b"tEXt" and (keyword := stream.read(min(6, length)).partition(b"\0")[0].lower()) in (
                b"chara",
                b"ccv3",
            ):
                _must_fit(file, length * 3 // 4)
                stream.seek(end - 4 - length + len(keyword) + 1)
                found[keyword] = stream.read(max(0, length - len(keyword) - 1))
            is_png = kind != b"IEND"
            stream.seek(end)
    return base64.b64decode((found.get(b"ccv3") or found.get(b"chara", b"")) + b"==")
