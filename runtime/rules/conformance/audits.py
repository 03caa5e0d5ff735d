"""What must hold for every answer, whichever check drew it out."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

from tablestage.proto import system_engine_pb2 as pb
from tablestage.runtime.kernel.things import MINUTES_A_DAY
from tablestage.runtime.rules.conformance.characters import SheetSchema
from tablestage.runtime.rules.conformance.trial import Exchange, Failure, Trial, demand
from tablestage.runtime.rules.engine import EngineError
from tablestage.runtime.rules.remote import MOST_TOLD
from tablestage.runtime.rules.translating import goods_of, rolls_of, standing_of


@contextmanager
def blaming(exchange: Exchange) -> Iterator[None]:
    try:
        yield
    except (Failure, EngineError) as error:
        raise Failure(f"{exchange}: {error}") from None


def _present(exchange: Exchange) -> dict[str, pb.Actor]:
    stage = exchange.request.stage
    return {each.id: each for each in (stage.actor, *stage.others)}


async def receipts(trial: Trial) -> None:
    for each in trial.exchanges:
        with blaming(each):
            if isinstance(each.reply, pb.Outcome):
                rolls_of(each.reply.rolls, each.request.stage.draws)
            elif isinstance(each.reply, pb.CreationStep):
                rolls_of(each.reply.rolls, each.request.draws)


async def sheets(trial: Trial) -> None:
    schema = await SheetSchema.of(trial)
    sources = {sheet: each for each in trial.exchanges for sheet in _sheets(each.reply)}
    for sheet, source in sources.items():
        with blaming(source):
            demand(not (fault := schema.fault(sheet)), f"a sheet breaks the schema at {fault}")


def _sheets(reply: object) -> list[str]:
    match reply:
        case pb.Outcome():
            return [each.sheet_json for each in reply.changes]
        case pb.Description():
            return [each.sheet_json for each in reply.ready_made]
        case pb.Characters() | pb.ToolResult():
            return [each.sheet_json for each in reply.characters]
        case pb.CreationStep() if reply.HasField("character"):
            return [reply.character.sheet_json]
        case pb.Character():
            return [reply.sheet_json]
    return []


async def names(trial: Trial) -> None:
    for each in trial.outcomes():
        with blaming(each):
            outcome, changed = each.reply, [change.id for change in each.reply.changes]
            named = {
                "a change": changed,
                "a roll": [roll.roller for roll in outcome.rolls],
                "an item": [item.holder for item in outcome.items],
                "an event": [event.subject for event in outcome.events if event.subject],
            }
            for what, ids in named.items():
                for id in ids:
                    demand(id in _present(each), f"{what} names {id!r}, who is not on the stage")
            demand(len(set(changed)) == len(changed), "there are two changes to one sheet")
            for change in outcome.changes:
                standing_of(change.status)


async def bystanders(trial: Trial) -> None:
    for each in list(trial.outcomes()):
        if not isinstance(request := each.request, pb.ActionRequest):
            continue
        for change in each.reply.changes:
            actor = _present(each).get(change.id)
            if actor and change.id not in (request.stage.actor.id, *request.targets):
                # How someone fares may hang on the others there, such as one who holds them.
                others = [other for id, other in _present(each).items() if id != actor.id]
                theirs = pb.Stage(actor=actor, others=others, minute=request.stage.minute, round=request.stage.round)
                before = await trial.send("GetStatus", theirs)
                demand(not _worse(before, change.status), f"{each} harmed {actor.name}, who was no target")


def _worse(before: pb.Status, after: pb.Status) -> bool:
    """A sheet can't be read from outside, so harm is what shows in a status. Its first bar stands for health."""
    bar = next((each for each in before.figures if each.HasField("most")), None)
    fell = bar is not None and any(each.label == bar.label and each.value < bar.value for each in after.figures)
    hindered = after.cannot_act > before.cannot_act or after.cannot_move > before.cannot_move
    return fell or hindered or after.standing > before.standing


async def goods(trial: Trial) -> None:
    for each in trial.outcomes():
        carried = Counter({(id, item.id): item.count for id, actor in _present(each).items() for item in actor.items})
        with blaming(each):
            for moved in each.reply.items:
                if moved.gained:
                    goods_of(moved.item)
                    continue
                carried[key := (moved.holder, moved.item.id)] -= moved.item.count
                demand(moved.item.count, f"a loss of {moved.item.name or moved.item.id!r} has no count")
                demand(carried[key] >= 0, f"more of {moved.item.name or moved.item.id!r} was lost than was carried")


async def refusals(trial: Trial) -> None:
    for each in trial.exchanges:
        if getattr(each.reply, "refusal", ""):
            # A refused step of creation may put its question again.
            harmless = ("state_json", "question", "options") if isinstance(each.reply, pb.CreationStep) else ()
            extra = [field.name for field, _ in each.reply.ListFields() if field.name not in ("refusal", *harmless)]
            demand(not extra, f"{each} refused, yet set {' and '.join(extra)}")


async def limits(trial: Trial) -> None:
    for each in trial.outcomes():
        most = 0 if each.request.stage.round else MINUTES_A_DAY
        demand(each.reply.minutes <= most, f"{each} took {each.reply.minutes} minutes, where {most} is the most")
        told = sum(len(event.text) for event in each.reply.events)
        demand(told <= MOST_TOLD, f"the events of {each} have {told:,} characters, where {MOST_TOLD:,} is the most")
