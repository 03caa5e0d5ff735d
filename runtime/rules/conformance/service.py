"""Checks of the service as a whole: its calls, its statuses, its tools and its stream."""

import asyncio
from itertools import product

import grpc
from google.protobuf.message import Message

from tablestage.proto import system_engine_pb2 as pb
from tablestage.runtime.rules.conformance.characters import BROKEN_SHEETS, accept
from tablestage.runtime.rules.conformance.trial import Failure, Rejected, Trial, demand
from tablestage.runtime.rules.conformance.troupe import FOES, PLAYERS, Troupe
from tablestage.runtime.rules.translating import goods_of, standing_of

CAPS = ((0, 1), (1, 1), (12, 2), (500, 6))  # A budget, and the most things.
MOST_REPEATS = 300


async def duel(trial: Trial, round: int) -> pb.Stage:
    troupe = Troupe(trial)
    hero = troupe.join((await trial.heroes())[0], PLAYERS, player=True)
    troupe.join(await trial.bystander(), FOES, player=False)
    return troupe.stage(hero, round)


def reading_the_actor(stage: pb.Stage) -> dict[str, Message]:
    actor, foe = stage.actor, stage.others[0]
    return {
        "ListActions": stage,
        "GetStatus": stage,
        "ResolveCheck": pb.CheckRequest(stage=stage, difficulty=pb.CheckRequest.EASY, deed="climb the wall"),
        "Attack": pb.ActionRequest(stage=stage, targets=[foe.id]),
        "RollInitiative": pb.InitiativeRequest(stage=stage, rollers=[actor.id]),
        "StartTurn": pb.TurnRequest(stage=stage),
        "ToJson": pb.Character(name=actor.name, sheet_json=actor.sheet_json),
    }


async def every_call(trial: Trial) -> None:
    stage = await duel(trial, 1)
    requests = reading_the_actor(stage) | {
        "Describe": pb.DescribeRequest(),
        "ApplyEffect": pb.EffectRequest(stage=await duel(trial, 0), make_change=pb.Item(name="coin", count=3)),
        "EndFight": pb.FightEndRequest(stage=stage),
        "GetSchema": pb.SchemaRequest(),
        "Validate": (await trial.heroes())[0],
        "FromJson": pb.Document(text="{}"),
        "CreateCharacter": pb.CreationRequest(draws=trial.draws()),
    }
    replies = {method: await trial.ask(method, request) for method, request in requests.items()}
    standing_of(replies["GetStatus"])
    unknown = pb.ActionRequest(stage=stage, action="no such action", targets=[stage.others[0].id])
    for method, request in ("Cast", unknown), ("TakeAction", unknown), ("CallTool", pb.ToolRequest(stage=stage)):
        try:
            demand((await trial.ask(method, request)).refusal, f"{method} accepted an id that it never listed")
        except Rejected as rejected:
            if rejected.code is not grpc.StatusCode.INVALID_ARGUMENT:
                raise


async def foreign_effects(trial: Trial) -> None:
    request = pb.EffectRequest(stage=await duel(trial, 0), effect_json=BROKEN_SHEETS[0])
    demand((await trial.ask("ApplyEffect", request)).refusal, f"the effect {request.effect_json} was accepted")


async def foreign_sheets(trial: Trial) -> None:
    for sheet in BROKEN_SHEETS:
        by, at = await duel(trial, 1), await duel(trial, 1)
        by.actor.sheet_json = at.others[0].sheet_json = sheet
        for method, request in (*reading_the_actor(by).items(), ("Attack", reading_the_actor(at)["Attack"])):
            try:
                await trial.send(method, request)
            except Rejected as rejected:
                demand(rejected.code is grpc.StatusCode.INVALID_ARGUMENT, f"for the sheet {sheet}, {rejected}")
            else:
                raise Failure(f"{method} accepted the sheet {sheet}")


async def tools(trial: Trial) -> None:
    for tool, (budget, most) in product(trial.description.tools, CAPS):
        demand(all(each.options for each in tool.choices), f"{tool.name} has a choice with no options")
        for turn in range(max((len(each.options[:12]) for each in tool.choices), default=2)):
            request = pb.ToolRequest(
                stage=await duel(trial, 0),
                tool=tool.name,
                words=tool.description,
                choices={each.name: each.options[turn % len(each.options)] for each in tool.choices},
                budget=budget,
                most_things=most,
            )
            result = await trial.ask("CallTool", request)
            worth = sum(max(1, goods.value) * goods.count for goods in map(goods_of, result.items))
            things = len(result.items) + len(result.characters)
            demand(worth <= budget, f"{tool.name} gave goods worth {worth} on a budget of {budget}")
            demand(things <= most, f"{tool.name} gave {things} things where {most} was the most")
            demand(not (tool.lookup and things), f"{tool.name} is a lookup, yet gave things")
            for character in result.characters:
                await accept(trial, character, f"{character.name!r} from {tool.name}")
            trial.made += result.characters


async def stream(trial: Trial) -> None:
    eventful = next((each for each in trial.outcomes() if each.reply.events), None)
    if not eventful:
        raise Failure("no outcome had an event")
    call, awaited = trial.engine.stub.StreamEvents(pb.EventsRequest(), metadata=trial.engine.metadata), "the headers"
    try:
        async with asyncio.timeout(trial.patience):
            await call.initial_metadata()
            awaited, due = (
                f"the events of {eventful}",
                list((await trial.send(eventful.method, eventful.request)).events),
            )
            async for event in call:  # A table may be playing on this engine too, so other events can come between.
                if due and event == due[0]:
                    del due[0]
                if not due:
                    return
    except TimeoutError:
        raise Failure(f"{awaited} never came") from None
    except grpc.aio.AioRpcError as error:
        raise Rejected("StreamEvents", error) from None
    finally:
        call.cancel()
    raise Failure(f"the stream ended before {awaited}")


async def statelessness(trial: Trial) -> None:
    last_of_each = list({each.method: each for each in trial.exchanges}.values())
    again = last_of_each + trial.random.sample(trial.exchanges, min(MOST_REPEATS, len(trial.exchanges)))
    trial.random.shuffle(again)
    for each in again:
        demand(await trial.send(each.method, each.request) == each.reply, f"{each} answered differently the next time")
