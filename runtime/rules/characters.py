"""What the host asks a rules engine about whole characters: ready-made ones, guided creation, import and export."""

import json
from collections.abc import Sequence

from pydantic import Field, TypeAdapter

from tablestage.config.errors import UserError
from tablestage.proto import system_engine_pb2 as pb
from tablestage.runtime.kernel.percepts import Roll
from tablestage.runtime.kernel.sheets import Build
from tablestage.runtime.kernel.things import Frozen, Opaque, Pronoun
from tablestage.runtime.rules.engine import Engine, nonsense
from tablestage.runtime.rules.translating import LARGEST_SHEET, build_of, checked, item_of, object_of, rolls_of

LONGEST_TRAIT = 200
_MOST_ERRORS_SHOWN = 5


class Finding(Frozen):
    field: str
    text: str


class Manner(Frozen):
    """The part of a character that is the host's own. No engine sees it."""

    pronoun: Pronoun = "they"
    voice: str = Field("", max_length=LONGEST_TRAIT)
    mannerisms: str = Field("", max_length=LONGEST_TRAIT)


class Dossier(Frozen):
    """A whole character, outside any world."""

    name: str
    description: str = ""
    backstory: str = ""
    manner: Manner = Manner()
    summary: str = ""
    creature: bool = False
    build: Build
    warnings: tuple[Finding, ...] = ()


class Option(Frozen):
    id: str
    label: str
    detail: str = ""


class Step(Frozen):
    """Of guided creation: a question, or the finished character."""

    state: str = Field(max_length=LARGEST_SHEET)
    question: str = ""
    options: tuple[Option, ...] = ()
    rolls: tuple[Roll, ...] = ()
    character: Dossier | None = None


class Characters:
    """One engine's, by the name that it gave when it was asked. Get one with `Characters.of`."""

    def __init__(self, engine: Engine, description: pb.Description) -> None:
        self._engine, self._description = engine, description
        self.engine_name, self.title = description.name, description.title or description.name

    @classmethod
    async def of(cls, engine: Engine) -> "Characters":
        return cls(engine, await engine.describe())

    def ready_made(self) -> list[Dossier]:
        return [self._dossier(each) for each in self._description.ready_made]

    def must_know(self, character: Dossier) -> None:
        if character.build.engine != self.engine_name:
            raise UserError(
                f"{character.name} was made for the rules {character.build.engine!r}, "
                f"and this host now runs {self.engine_name!r}."
            )

    async def schema(self) -> Opaque:
        return object_of((await self._engine.call(self._engine.stub.GetSchema, pb.SchemaRequest())).schema_json)

    async def step(self, state: str, answer: str, draws: Sequence[int]) -> Step:
        request = pb.CreationRequest(state_json=state, answer=answer, draws=draws)
        step = await self._engine.call(self._engine.stub.CreateCharacter, request)
        if step.refusal:
            raise UserError(step.refusal)
        if not (step.HasField("character") or step.options):
            raise nonsense("a step of creation has neither options nor a character")
        with checked():
            return Step(
                state=step.state_json,
                question=step.question,
                options=tuple(Option(id=each.id, label=each.label, detail=each.detail) for each in step.options),
                rolls=tuple(rolls_of(step.rolls, draws)),
                character=self._dossier(step.character) if step.HasField("character") else None,
            )

    async def read(self, text: str) -> tuple[str, list[Dossier]]:
        """The name of the format, and whoever is in the text."""
        read = await self._engine.call(self._engine.stub.FromJson, pb.Document(text=text))
        if read.errors:
            shown = [f"{each.field}: {each.text}".removeprefix(": ") for each in read.errors[:_MOST_ERRORS_SHOWN]]
            more = len(read.errors) - len(shown)
            raise UserError("\n".join([*(each[:400] for each in shown), *([f"And {more} more."] if more else [])]))
        if not read.characters:
            raise UserError("The file has no character or creature in it.")
        return read.format or "a file", [self._dossier(each) for each in read.characters]

    async def write(self, character: Dossier) -> Opaque:
        self.must_know(character)
        message = pb.Character(
            name=character.name,
            description=character.description,
            backstory=character.backstory,
            sheet_json=json.dumps(character.build.sheet),
            items=map(item_of, character.build.goods),
            creature=character.creature,
        )
        with checked():  # Not `object_of`: a document is a sheet and more, so it may be larger.
            return TypeAdapter(Opaque).validate_json((await self._engine.call(self._engine.stub.ToJson, message)).text)

    def _dossier(self, character: pb.Character) -> Dossier:
        return Dossier(
            name=character.name,
            description=character.description,
            backstory=character.backstory,
            summary=character.summary,
            creature=character.creature,
            build=build_of(self.engine_name, character),
            warnings=tuple(Finding(field=each.field, text=each.text) for each in character.warnings),
        )
