"""Checks of what makes, reads and writes characters."""

import json
from collections.abc import Iterator

from jsonschema import Draft202012Validator, SchemaError
from referencing import Registry
from referencing.exceptions import Unresolvable

from tablestage.proto import system_engine_pb2 as pb
from tablestage.runtime.rules.conformance.trial import Failure, Trial, demand
from tablestage.runtime.rules.translating import build_of, goods_of, object_of

BROKEN_SHEETS = ('{"a_field_of_another_game": 3}', "[]", "not JSON")
MOST_QUESTIONS = 100
DIALECT = "https://json-schema.org/draft/2020-12/schema"


class SheetSchema:
    def __init__(self, text: str) -> None:
        schema = object_of(text)
        demand(schema.get("$schema", DIALECT) == DIALECT, f"the schema's dialect is {schema.get('$schema')!r}")
        try:
            Draft202012Validator.check_schema(schema)
        except SchemaError as error:
            raise Failure(f"the schema is invalid at {error.json_path}: {error.message}") from None
        # An empty registry, so that a `$ref` fetches nothing.
        self._validator = Draft202012Validator(schema, registry=Registry())

    @classmethod
    async def of(cls, trial: Trial) -> "SheetSchema":
        return cls((await trial.ask("GetSchema", pb.SchemaRequest())).schema_json)

    def fault(self, sheet: str) -> str:
        try:
            error = next(self._validator.iter_errors(object_of(sheet)), None)
        except (Unresolvable, RecursionError):
            raise Failure("the schema has a $ref that leads outside it, nowhere, or only to itself") from None
        return f"{error.json_path}: {error.message}" if error else ""


async def accept(trial: Trial, character: pb.Character, who: str) -> None:
    build_of(trial.description.name, character)
    for error in (await trial.ask("Validate", character)).errors:
        raise Failure(f"Validate rejects {who} ({error.field}: {error.text})")


async def description(trial: Trial) -> None:
    told = trial.description
    demand(told.name, "the engine has no name")
    version = (await trial.ask("GetSchema", pb.SchemaRequest())).schema_version
    demand(version == told.schema_version, f"the schema's version is {told.schema_version} here and {version} there")
    for word in (*told.reserved, *(cue for tool in told.tools for cue in tool.cues)):
        demand(word and word == word.lower(), f"{word!r} is empty or not in lower case")
    for character in told.ready_made:
        demand(character.name and not character.creature, "a ready-made character is nameless, or a creature")
        await accept(trial, character, character.name)


async def creatures(trial: Trial) -> None:
    for player in (False, True):
        character = await trial.bystander(player=player)
        await accept(trial, character, "an ordinary person")
        demand(character.status.standing == pb.Status.ABLE, "an ordinary person isn't ABLE")
    for request in (
        pb.CreatureRequest(reference="Zzyzx qwv (of no game at all)"),
        pb.CreatureRequest(overrides_json=BROKEN_SHEETS[0]),
    ):
        character = await trial.ask("MakeCreature", request)
        await accept(trial, character, "an unknown creature")
        demand(character.warnings, f"{request.reference or request.overrides_json} got no warning")


async def creation(trial: Trial) -> None:
    for _ in range(3):
        step = await trial.ask("CreateCharacter", pb.CreationRequest(draws=trial.draws()))
        for _ in range(MOST_QUESTIONS):
            demand(not step.refusal, f"a fair request was refused: {step.refusal}")
            if step.HasField("character"):
                break
            demand(step.question and step.options and step.state_json, "a step lacks its question, options or state")
            wrong = pb.CreationRequest(state_json=step.state_json, answer="not an option", draws=trial.draws())
            demand((await trial.ask("CreateCharacter", wrong)).refusal, f"{step.question!r} takes any answer")
            answer = trial.random.choice(step.options).id
            request = pb.CreationRequest(state_json=step.state_json, answer=answer, draws=trial.draws())
            step = await trial.ask("CreateCharacter", request)
        demand(step.HasField("character"), f"there is no character after {MOST_QUESTIONS} questions")
        demand(not step.character.creature, "the character is marked as a creature")
        await accept(trial, step.character, "the character")
        trial.made.append(step.character)


async def validation(trial: Trial) -> None:
    schema, sheet = await SheetSchema.of(trial), object_of((await trial.heroes())[0].sheet_json)
    broken = dict(zip(BROKEN_SHEETS, BROKEN_SHEETS, strict=True))
    for field in sheet:
        if schema.fault(text := json.dumps(sheet | {field: [[["wrong"]]]})):
            broken[text] = f"whose {field!r} breaks the schema"
    for text, which in broken.items():
        findings = await trial.ask("Validate", pb.Character(name="Ash", sheet_json=text))
        demand(findings.errors, f"no error for the sheet {which}")


async def round_trip(trial: Trial) -> None:
    for original in (*await trial.heroes(), *await trial.creatures()):
        character = pb.Character()
        character.CopyFrom(original)
        character.name, character.backstory = "Zoë “Ash” 灰", 'Said "no".\nLeft <home> & went \\ north.'
        document = await trial.ask("ToJson", character)
        version = object_of(document.text).get("schema_version")
        demand(version == trial.description.schema_version, f"the document's schema_version is {version!r}")
        read = await trial.ask("FromJson", document)
        for error in read.errors:
            raise Failure(f"FromJson rejects what ToJson wrote ({error.field}: {error.text})")
        demand(len(read.characters) == 1, f"one character came back as {len(read.characters)}")
        for (field, before), (_, after) in zip(_parts(character), _parts(read.characters[0]), strict=True):
            demand(before == after, f"the {field} of {original.name or 'a new character'} came back changed")


def _parts(character: pb.Character) -> Iterator[tuple[str, object]]:
    for field in ("name", "description", "backstory", "creature"):
        yield field, getattr(character, field)
    yield "sheet", object_of(character.sheet_json)
    yield "items", sorted(map(goods_of, character.items), key=lambda goods: goods.name)


async def malformed_documents(trial: Trial) -> None:
    whole = (await trial.ask("ToJson", (await trial.heroes())[0])).text
    documents = {
        "an empty document": "",
        "half a document": whole[: len(whole) // 2],
        "a bare number": "7",
        "a document with only a version": json.dumps({"schema_version": trial.description.schema_version}),
        "a document of a later version": json.dumps(object_of(whole) | {"schema_version": 999_999}),
        "a list nested 5,000 deep": "[" * 5000 + "]" * 5000,
    }
    for which, text in documents.items():
        read = await trial.ask("FromJson", pb.Document(text=text))
        demand(read.errors and not read.characters, f"{which} gave a character, or no error")
