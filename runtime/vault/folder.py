"""Reads a vault. It writes nothing there, opens no excluded note, and follows no symbolic link."""

import json
import os
import posixpath
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from tablestage.config.errors import UserError
from tablestage.runtime.vault.conventions import Secrecy, label
from tablestage.runtime.vault.markup import Link
from tablestage.runtime.vault.notes import Note, Passage, read_note

MOST_NOTES = 50_000
MOST_BYTES = 100_000_000
LARGEST_NOTE = 1_000_000
MOST_EMBEDS = 50  # In one note.
MOST_EMBEDDED = 200  # Passages, in one note.

_TEMPLATE_SETTINGS = {"templates.json": "folder", "plugins/templater-obsidian/data.json": "templates_folder"}


def _key(path: str) -> str:
    """Links ignore case, and macOS stores accents apart from their letters."""
    folded = unicodedata.normalize("NFC", path).casefold().replace("\xa0", " ").removesuffix(".md")
    return "/".join(part.strip() for part in folded.split("/"))


class Vault:
    def __init__(self, root: Path, only: Sequence[str] = (), exclude: Sequence[str] = ()) -> None:
        self.root = root.expanduser().resolve()
        if not self.root.is_dir():
            raise UserError(f"There is no folder {root}. Give the vault's own folder, the one that holds its notes.")
        self.notes: dict[str, Note] = {}
        self.warnings: list[str] = []
        files = dict(sorted(self._files()))
        wanted, unwanted = ([self._folder(each, files) for each in given] for given in (only, exclude))
        templates = [*self._template_folders()]
        self._by_name = defaultdict[str, list[str]](list)
        self._by_path = {_key(path): path for path in files}
        self.excluded: set[str] = set()
        chosen: dict[str, Path] = {}
        for path, file in files.items():
            self._by_name[_key(path).rpartition("/")[2]].append(path)
            if _is_in(path, unwanted) or (wanted and not _is_in(path, wanted)):
                self.excluded.add(path)
            elif not (_is_in(path, templates) or "template" in map(label, path.split("/")[:-1])):
                chosen[path] = file
        self._read(chosen)
        if not self.notes:
            raise UserError(f"There are no notes to read in {root}. Check the folder, --only and --exclude.")
        own = {note.path: [*self._kept(note)] for note in self.notes.values()}
        for note in self.notes.values():
            note.passages = [*self._with_embeds(own, note.path)]

    def resolve(self, link: Link, source: str) -> str | None:
        """The path of the note that a link means. It is looked up among those listed, and never on the disk."""
        if not link.target:
            return source
        target, folder = _key(link.target), _key(source).rpartition("/")[0]
        tries = [posixpath.normpath(posixpath.join(folder, target)), target.lstrip("/")]
        if found := next((self._by_path[each] for each in tries if each in self._by_path), None):
            return found
        namesakes = self._by_name.get(target.rpartition("/")[2], [])
        return min((each for each in namesakes[:50] if _key(each).endswith(f"/{target}")), key=len, default=None)

    def _files(self) -> Iterator[tuple[str, Path]]:
        folders, count = [self.root], 0
        while folders:
            try:
                entries = [*os.scandir(folder := folders.pop())]
            except OSError as error:
                self.warnings.append(f"{folder} can't be read ({error.strerror}), so it was left out.")
                continue
            for entry in (each for each in entries if not each.name.startswith(".")):
                path = os.fsencode(entry.path[len(str(self.root)) :]).decode(errors="replace")
                path = unicodedata.normalize("NFC", path).replace(os.sep, "/").lstrip("/")
                if entry.is_symlink():
                    self.warnings.append(f"{path} is a symbolic link, so it was left out.")
                elif entry.is_dir():
                    folders.append(Path(entry.path))
                elif entry.is_file() and path.lower().endswith(".md") and not path.endswith(".excalidraw.md"):
                    if (count := count + 1) > MOST_NOTES:
                        raise UserError(f"{self.root} holds over {MOST_NOTES:,} notes. Give one of its folders.")
                    yield path, Path(entry.path)

    def _folder(self, given: str, files: dict[str, Path]) -> str:
        """A misspelt exclusion would let the spoilers in, so it is an error."""
        typed = Path(given.replace("\\", "/")).expanduser()
        paths = [typed, *(full.relative_to(self.root) for full in [typed.resolve()] if full.is_relative_to(self.root))]
        for folder in (_key(each.as_posix().strip("/")) for each in paths):
            if any(_is_in(path, [folder]) for path in files):
                return folder
        known = sorted({path.rpartition("/")[0] for path in files} - {""}, key=lambda each: (each.count("/"), each))
        raise UserError(f"The vault has no notes in {given!r}. Its folders include: {', '.join(known[:20]) or 'none'}.")

    def _template_folders(self) -> Iterator[str]:
        for name, setting in _TEMPLATE_SETTINGS.items():
            file = self.root / ".obsidian" / name
            if file.is_file() and file.resolve() == file:
                try:
                    yield _key(str(json.loads(file.read_text(encoding="utf-8-sig")).get(setting, "")).strip("/"))
                except (OSError, ValueError, AttributeError, RecursionError):
                    self.warnings.append(f".obsidian/{name} can't be read, so templates may be taken for notes.")

    def _read(self, files: dict[str, Path]) -> None:
        room = MOST_BYTES
        for path, file in files.items():
            try:
                if (size := file.stat().st_size) > LARGEST_NOTE:
                    self.warnings.append(f"{path} is over {LARGEST_NOTE:,} bytes, so it was left out. Split it.")
                    continue
                if (room := room - size) < 0:
                    raise UserError(f"The notes come to over {MOST_BYTES:,} bytes. Choose some with --only.")
                text = unicodedata.normalize("NFC", file.read_text(encoding="utf-8-sig")).replace("\xa0", " ")
            except UnicodeDecodeError:
                self.warnings.append(f"{path} is not UTF-8, so it was left out. Save it as UTF-8.")
            except OSError as error:
                self.warnings.append(f"{path} can't be read ({error.strerror}), so it was left out.")
            else:
                note = self.notes[path] = read_note(path, text)
                self.warnings += filter(None, [note.problem])

    def _kept(self, note: Note) -> Iterator[Passage]:
        """A title can give a story away, so a passage is as hidden as the notes that it links to."""
        for passage in note.passages:
            targets = [self.resolve(link, note.path) for link in passage.links]
            if self.excluded.isdisjoint(targets):
                hidden = note.secret or any(self.notes[each].secret for each in targets if each in self.notes)
                yield replace(passage, secrecy=Secrecy.GM) if hidden else passage

    def _with_embeds(self, own: dict[str, list[Passage]], path: str) -> Iterator[Passage]:
        room, embeds = MOST_EMBEDDED, MOST_EMBEDS
        for passage in own[path]:
            if passage.text:
                yield passage
            for link in (each for each in passage.links if each.embed and room and embeds):
                embeds -= 1
                part = link.part if link.part.startswith("^") else label(link.part)
                for each in own.get(self.resolve(link, path) or "", ()):
                    if room and each.text and not each.key and (not part or part in each.under):
                        room -= 1
                        yield replace(each, slot=passage.slot or each.slot, secrecy=max(each.secrecy, passage.secrecy))


def _is_in(path: str, folders: Sequence[str]) -> bool:
    return any(f"{_key(path)}/".startswith(f"{folder}/") for folder in folders)
