"""Checks that play: every listed action, and whole fights in the order in which a host runs them."""

import math

from tablestage.proto import system_engine_pb2 as pb
from tablestage.runtime.rules.conformance.trial import Failure, Trial, demand
from tablestage.runtime.rules.conformance.troupe import FOES, PLAYERS, Troupe

MOST_ROUNDS = 100
MOST_ACTS_A_TURN = 4
MOST_BLOWS = 150


async def checks(trial: Trial) -> None:
    for character in (*await trial.heroes(), *await trial.creatures()):
        troupe = Troupe(trial)
        id = troupe.join(character, PLAYERS, player=not character.creature)
        for difficulty in (pb.CheckRequest.EASY, pb.CheckRequest.MEDIUM, pb.CheckRequest.HARD):
            request = pb.CheckRequest(stage=troupe.stage(id), difficulty=difficulty, deed="force the hatch")
            refusal = (await trial.ask("ResolveCheck", request)).refusal
            demand(not refusal, f"{troupe.actors[id].name} was refused: {refusal}")


async def listed_actions(trial: Trial) -> None:
    patients, creatures = await _patients(trial), await trial.creatures()
    for character in (*await trial.heroes(), *creatures):
        troupe = Troupe(trial)
        id = troupe.join(character, PLAYERS, player=not character.creature)
        aimed: dict[int, list[list[str]]] = {
            pb.Action.NOBODY: [[]],
            pb.Action.FRIEND: [[troupe.join(each, PLAYERS, player=True)] for each in patients] + [[id]],
            pb.Action.FOE: [[troupe.join(each, FOES, player=False)] for each in creatures],
        }
        for round, spent in (0, False), (1, False), (1, True):
            stage = troupe.stage(id, round, spent=spent)
            actions = await troupe.actions(stage)
            demand(len({each.id for each in actions}) == len(actions), "two actions have the same id")
            for action in actions:
                _well_formed(action, stage.actor)
                await _try(troupe, action, aimed[action.aim], id, round, spent=spent)


def _well_formed(action: pb.Action, actor: pb.Actor) -> None:
    aimed = action.aim in (pb.Action.NOBODY, pb.Action.FRIEND, pb.Action.FOE)
    demand(action.id and action.name and aimed, f"the action {action.id!r} lacks its id, name or aim")
    demand(all(word == word.lower() for word in action.words), f"the words for {action.id!r} are not in lower case")
    demand(action.item in ("", *(each.id for each in actor.items)), f"{action.id!r} uses an item that isn't carried")


async def _try(troupe: Troupe, action: pb.Action, aims: list[list[str]], id: str, round: int, *, spent: bool) -> None:
    """An action may be refused for one target or another, but an available one works for someone who is there."""
    opening = action.aim == pb.Action.FOE and not round and not action.unavailable
    when = "with the main action spent" if spent else "in a fight" if round else "outside a fight"
    which = f"{troupe.actors[id].name}'s {action.id!r}, {when},"
    for targets in aims[:1] if action.unavailable else aims:
        stage = troupe.stage(id, 1 if opening else round, opening=opening, spent=spent)
        if not (refusal := (await troupe.take(stage, action, targets)).refusal):
            demand(not action.unavailable, f"{which} is listed as unavailable, yet was taken")
            return
    demand(action.unavailable, f"{which} is listed as available, yet was refused: {refusal}")


async def _patients(trial: Trial) -> list[pb.Character]:
    """A player's character whole, hurt, down and dead, as far as blows bring that about: healing needs a patient."""
    hero, troupe = (await trial.heroes())[0], Troupe(trial)
    victim, bully = troupe.join(hero, PLAYERS, player=True), troupe.join(await trial.bystander(), FOES, player=False)
    fresh, worse = troupe.actors[bully].sheet_json, dict[int, pb.Character]()
    for _ in range(MOST_BLOWS):
        troupe.actors[bully].sheet_json = fresh  # So that it never runs out of whatever a blow costs.
        if troupe.able(PLAYERS):
            troupe.apply(await trial.ask("Attack", pb.ActionRequest(stage=troupe.stage(bully, 1), targets=[victim])))
        else:
            troupe.apply(await trial.ask("StartTurn", pb.TurnRequest(stage=troupe.stage(victim, 1))))
        sheet, status = troupe.actors[victim].sheet_json, troupe.statuses[victim]
        if sheet != hero.sheet_json:
            worse.setdefault(status.standing, pb.Character(name="the patient", sheet_json=sheet, status=status))
        if status.standing != pb.Status.ABLE and not status.dying:
            break
    return [*worse.values(), hero]


async def initiative(trial: Trial) -> None:
    troupe = await _two_sides(trial, 0)
    await _order(troupe, list(troupe.actors))
    await _order(troupe, list(troupe.actors)[-1:])  # As for one who joins late.


async def fights(trial: Trial) -> None:
    for number in range(4):
        troupe = await _two_sides(trial, number)
        opener = next(iter(troupe.actors))
        await _turn(troupe, opener, 1, opening=True)
        order, ended, round = await _order(troupe, list(troupe.actors)), opener, 1
        while _goes_on(troupe):
            demand(round <= MOST_ROUNDS, f"a fight was still going after {MOST_ROUNDS} rounds")
            for id in order:
                status = troupe.statuses[id]
                in_it = status.standing == pb.Status.ABLE or status.dying
                if in_it and _goes_on(troupe) and (round, id) != (1, opener):
                    started = await trial.ask("StartTurn", pb.TurnRequest(stage=troupe.stage(id, round), ended=ended))
                    demand(not started.refusal, f"StartTurn refused: {started.refusal}")
                    troupe.apply(started)
                    if not started.spent:
                        await _turn(troupe, id, round)
                    ended = id
            round += 1
        felled = [each for id, each in troupe.actors.items() if each.side == FOES and id not in troupe.able(FOES)]
        outcome = await trial.ask("EndFight", pb.FightEndRequest(stage=troupe.stage(opener, round), defeated=felled))
        demand(not outcome.refusal, f"EndFight refused: {outcome.refusal}")


async def _two_sides(trial: Trial, number: int) -> Troupe:
    troupe, heroes, creatures = Troupe(trial), await trial.heroes(), await trial.creatures()
    for index in range(2):
        troupe.join(heroes[(2 * number + index) % len(heroes)], PLAYERS, player=True)
    for index in range(3):
        troupe.join(creatures[(number + index) % len(creatures)], FOES, player=False)
    return troupe


async def _order(troupe: Troupe, rollers: list[str]) -> list[str]:
    request = pb.InitiativeRequest(stage=troupe.stage(rollers[0], 1), rollers=rollers)
    outcome = await troupe.trial.ask("RollInitiative", request)
    for id in rollers:
        if id not in outcome.ranks or not math.isfinite(outcome.ranks[id]):
            raise Failure(f"RollInitiative gave {troupe.actors[id].name} no rank")
    troupe.apply(outcome)
    return sorted(rollers, key=lambda id: -outcome.ranks[id])


def _goes_on(troupe: Troupe) -> bool:
    return bool(troupe.able(PLAYERS) and troupe.able(FOES)) or any(each.dying for each in troupe.statuses.values())


async def _turn(troupe: Troupe, id: str, round: int, *, opening: bool = False) -> None:
    side = troupe.actors[id].side
    for act in range(MOST_ACTS_A_TURN):
        foes = troupe.able(FOES if side == PLAYERS else PLAYERS)
        if not foes or id not in troupe.able(side) or troupe.statuses[id].cannot_act:
            return
        stage = troupe.stage(id, round, opening=opening and not act)
        hostile = [each for each in await troupe.actions(stage) if each.aim == pb.Action.FOE and not each.unavailable]
        if not hostile:
            return
        # A creature takes the first, as under a host. Players try anything, which reaches more of the rules.
        action = troupe.trial.random.choice(hostile) if side == PLAYERS else hostile[0]
        outcome = await troupe.take(stage, action, foes[: max(1, action.most_targets)])
        troupe.apply(outcome)
        if outcome.spent:
            return
