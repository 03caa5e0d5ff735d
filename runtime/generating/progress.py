"""What the generator keeps in a pack's folder: how it was asked for, and the work that is not yet in its files."""

from pathlib import Path

from pydantic import BaseModel, ValidationError

from tablestage.config.errors import UserError

FILE = ".generated.json"


class Progress(BaseModel):
    premise: str
    seed: int
    tier: str
    chapters: int = 0
    homes: dict[str, str] = {}  # By each part that has been written, the id of its first place.
    part: str = ""  # The one in hand, with its idea.
    title: str = ""
    answers: dict[str, str] = {}  # Empty where the model wrote nothing usable.
    failures: int = 0
    missing: list[str] = []  # What the latest part lacks.
    unwritten: dict[str, str] = {}  # Checked files, by path.

    @classmethod
    def read(cls, folder: Path) -> "Progress | None":
        try:
            return cls.model_validate_json((folder / FILE).read_text(encoding="utf-8-sig"))
        except FileNotFoundError:
            return None
        except (ValidationError, UnicodeDecodeError):
            raise UserError(
                f"{folder / FILE} is damaged. Restore it from a copy. Playing the pack doesn't need it."
            ) from None

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        _replace(folder / FILE, self.model_dump_json(indent=1))

    def write_out(self, folder: Path) -> None:
        """Safe to repeat. A file that is there stays as it is."""
        for path, text in self.unwritten.items():
            file = folder / path
            if not file.resolve().is_relative_to(folder.resolve()):
                raise UserError(f"{folder / FILE} names a file outside the pack. Restore it from a copy.")
            if not file.exists():
                file.parent.mkdir(parents=True, exist_ok=True)
                _replace(file, text)
        self.part, self.answers, self.unwritten = "", {}, {}
        self.save(folder)


def _replace(file: Path, text: str) -> None:
    """An interruption leaves no half of a file."""
    draft = file.with_name(f".{file.name}.part")
    draft.write_text(text, encoding="utf-8")
    draft.replace(file)
