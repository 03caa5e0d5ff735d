"""The closed set of conditions and effects that verbs, triggers, endings and rulings are written in.

Each is a mapping whose first field says what it is, as in `{holds: brass-key}`. A reference is a role (`actor`,
`here`, one of the verb's own) or an id. A pack writes its own keys instead, and passes a `Linker` as the validation
context to turn them into ids.
"""

from collections.abc import Callable
from typing import Annotated, Any, Literal, get_args

from pydantic import AfterValidator, Field, GetCoreSchemaHandler, ValidationInfo
from pydantic_core import CoreSchema, core_schema

from tablestage.runtime.kernel.sheets import Build, Goods
from tablestage.runtime.kernel.things import FlagValue, Frozen, Latch, Opaque, Pronoun, Status

Linker = Callable[[str, tuple[str, ...]], str]
Tone = Literal["plain", "insult", "threat", "thanks", "promise"]


def _to(*kinds: str) -> AfterValidator:
    def link(reference: str, info: ValidationInfo) -> str:
        linker: Linker | None = info.context
        return linker(reference, kinds) if linker else reference

    return AfterValidator(link)


PlaceRef = Annotated[str, _to("place")]
SubjectRef = Annotated[str, _to("subject")]
ResourceRef = Annotated[str, _to("resource")]
HolderRef = Annotated[str, _to("subject", "place", "resource")]
LatchRef = Annotated[str, _to("route", "resource")]
ThingRef = Annotated[str, _to("subject", "place", "resource", "route")]
FactRef = Annotated[str, _to("fact")]
CommitmentRef = Annotated[str, _to("commitment")]
OfficeRef = Annotated[str, _to("office")]
VerbRef = Annotated[str, _to("verb")]
AudienceRef = Annotated[str, _to("subject", "place", "audience")]
Count = Annotated[int, Field(ge=1, le=10**9)]


class _ByFirstField:
    """Tells a union's members apart by the name of the first field that each adds."""

    def __get_pydantic_core_schema__(self, union: Any, handler: GetCoreSchemaHandler) -> CoreSchema:
        tags = {
            member: next(f for f in member.model_fields if f not in Test.model_fields) for member in get_args(union)
        }

        def tag_of(value: Any) -> str | None:
            if isinstance(value, dict):
                return next((tag for tag in tags.values() if tag in value), None)
            return tags.get(type(value))

        return core_schema.tagged_union_schema(
            {tag: handler.generate_schema(member) for member, tag in tags.items()},
            tag_of,
            custom_error_type="vocabulary",
            custom_error_message=f"expected a mapping with one of: {', '.join(tags.values())}",
        )


class Test(Frozen):
    negated: bool = Field(default=False, alias="not")
    otherwise: str = Field(default="", alias="else")  # The refusal, when this is a precondition and fails.


class At(Test):
    at: PlaceRef  # There, or in a place nested inside it.
    who: SubjectRef = "actor"


class Holds(Test):
    holds: ResourceRef
    who: HolderRef = "actor"
    count: Count | None = None


class FlagIs(Test):
    flag: str
    value: FlagValue = Field(default=True, alias="is")


class Knows(Test):
    knows: FactRef
    who: SubjectRef = "actor"


class StatusIs(Test):
    status: SubjectRef
    value: Status = Field(alias="is")


class LatchIs(Test):
    latch: LatchRef
    value: Latch | None = Field(alias="is")


class Unlockable(Test):
    unlockable: LatchRef  # Not locked, or the actor carries its key.


class Portable(Test):
    portable: ResourceRef


class Same(Test):
    same: ThingRef
    other: ThingRef = Field(alias="as")


class Given(Test):
    given: ThingRef  # The role is bound.


class After(Test):
    after: int  # Minutes since the world opened.


class Offered(Test):
    offered: SubjectRef  # They have agreed to give the act's `goods` for its `payment`.


class ToneIs(Test):
    tone: Tone


class Regards(Test):
    regards: SubjectRef  # How they feel about the actor.
    at_least: int


class Fighting(Test):
    fighting: SubjectRef


class Following(Test):
    following: SubjectRef


class PartySize(Test):
    players: int  # At least this many are in the story.


class InOffice(Test):
    office: OfficeRef
    who: SubjectRef = "actor"


Condition = Annotated[
    At | Holds | FlagIs | Knows | StatusIs | LatchIs | Unlockable | Portable | Same | Given | After | Offered | ToneIs
    | Regards | Fighting | Following | PartySize | InOffice,
    _ByFirstField(),
]  # fmt: skip


class Move(Frozen):
    move: SubjectRef
    to: PlaceRef


class Transfer(Frozen):
    transfer: ResourceRef
    source: HolderRef = Field(alias="from")
    to: HolderRef
    count: Count | None = None


class Mint(Frozen):
    mint: ResourceRef
    to: HolderRef = "actor"
    count: Count | None = None


class Consume(Frozen):
    consume: ResourceRef
    source: HolderRef = Field(default="actor", alias="from")
    count: Count | None = None


class SetLatch(Frozen):
    latch: LatchRef
    to: Latch


class SetFlag(Frozen):
    flag: str
    to: FlagValue = True


class Reveal(Frozen):
    reveal: FactRef
    to: SubjectRef = "actor"


class StateFact(Frozen):
    state: str
    to: SubjectRef = "actor"


class Declare(Frozen):
    """Something new, here. A place comes with a route to it. Later effects call it `new`."""

    declare: Literal["place", "person", "thing", "creature"]
    name: str
    description: str = ""
    pronoun: Pronoun = "they"
    hostile: bool = False
    stat_block_ref: str = ""
    build: Build | None = None  # From a tool, in place of that.


class Supply(Frozen):
    """Goods that a tool has named, for the actor."""

    supply: Goods


class Afflict(Frozen):
    """Something in the rules' own terms, such as a trap's damage."""

    rules: Opaque
    to: SubjectRef = "actor"


class Report(Frozen):
    report: str
    tool: str
    to: AudienceRef = "actor"


class Retire(Frozen):
    retire: SubjectRef
    dead: bool = False


class Advance(Frozen):
    advance: Annotated[int, Field(ge=0)] | Literal["travel", "chosen"]


class Grant(Frozen):
    grant: VerbRef
    to: SubjectRef = "actor"


class Revoke(Frozen):
    revoke: VerbRef
    source: SubjectRef = Field(default="actor", alias="from")


class Appoint(Frozen):
    appoint: SubjectRef
    to: OfficeRef


class Vacate(Frozen):
    vacate: OfficeRef  # It passes to the next in its line.


class Commit(Frozen):
    commit: str
    who: SubjectRef = "actor"
    to: SubjectRef | None = None
    kind: Literal["routine", "obligation", "goal"] = "obligation"
    within: int | None = None  # Minutes until it is due.


class Discharge(Frozen):
    discharge: CommitmentRef


class Sway(Frozen):
    """Changes how a subject feels about the actor."""

    sway: AudienceRef
    by: int
    because: str
    over: SubjectRef | None = None  # Nobody minds what is done to a hostile creature.


class Tell(Frozen):
    tell: str
    to: AudienceRef = "here"  # A subject, everyone in a place, `others` (here, but for the actor) or `party` (here).


class Describe(Frozen):
    describe: ThingRef


class Voice(Frozen):
    voice: Literal["speech", "gesture"]  # The act's own text.


class Propose(Frozen):
    propose: SubjectRef  # The act's `payment` for its `goods`.


class Swap(Frozen):
    swap: SubjectRef


class Follow(Frozen):
    follow: SubjectRef


class End(Frozen):
    end: str
    text: str


Effect = Annotated[
    Move | Transfer | Mint | Consume | SetLatch | SetFlag | Reveal | StateFact | Declare | Retire | Advance | Grant
    | Revoke | Commit | Discharge | Sway | Tell | Describe | Voice | Propose | Swap | Follow | End
    | Supply | Afflict | Report | Appoint | Vacate,
    _ByFirstField(),
]  # fmt: skip

# What only a subject's own act can do: these speak or choose for the actor.
OWN_CHOICES = (Voice, Propose, Swap, Follow)
