"""The checks, in order. The first draw answers out of the engine, and the last go over every answer."""

from collections.abc import AsyncIterator, Awaitable, Callable
from dataclasses import dataclass
from textwrap import shorten

from tablestage.config.settings import EngineAddress
from tablestage.runtime.rules.conformance import audits, characters, play, service
from tablestage.runtime.rules.conformance.trial import Failure, Trial
from tablestage.runtime.rules.engine import PATIENCE, Engine, EngineError
from tablestage.runtime.rules.listening import greet


@dataclass(frozen=True)
class Check:
    claim: str
    run: Callable[[Trial], Awaitable[None]]
    mend: str


@dataclass(frozen=True)
class Verdict:
    check: Check
    problem: str = ""

    def __str__(self) -> str:
        if not self.problem:
            return f"ok   {self.check.claim}"
        printable = "".join(each if each.isprintable() else " " for each in self.problem)
        return f"FAIL {self.check.claim}: {shorten(printable, 400).rstrip('.')}. {self.check.mend}"


CHECKS = (
    Check("every call answers", service.every_call, "Implement each call. Refuse what your game lacks."),
    Check("the description is sound", characters.description, "Mend what Describe returns."),
    Check("anyone can be given a sheet", characters.creatures, "Give the unknown an ordinary sheet and a warning."),
    Check("guided creation ends in a valid character", characters.creation, "Take the listed options, and no other."),
    Check("tools keep to their caps", service.tools, "Stay within `budget` and `most_things`, or refuse."),
    Check("Validate finds a broken sheet", characters.validation, "Answer with `errors`, and the status OK."),
    Check("export and import lose nothing", characters.round_trip, "Write all of a Character, and read it all back."),
    Check("a malformed document is an error", characters.malformed_documents, "Answer with `errors` alone."),
    Check("a foreign sheet is INVALID_ARGUMENT", service.foreign_sheets, "Check each sheet before you use it."),
    Check("a foreign effect is refused", service.foreign_effects, "Answer with a `refusal`, so that play goes on."),
    Check("anyone able can try a check", play.checks, "Test something plain where the deed suggests nothing."),
    Check("available actions can be taken", play.listed_actions, "Have listing and acting share one test."),
    Check("initiative ranks every roller", play.initiative, "Put each of `rollers` in `ranks`."),
    Check("whole fights end", play.fights, "Let attacks fell people, and the dying die or recover."),
    Check("the stream delivers events", service.stream, "Send the headers at once, then every outcome's events."),
    Check("receipts match the draws", audits.receipts, "Use the draws in order, and put every die in a roll."),
    Check("every sheet fits a 2020-12 schema", audits.sheets, "Make the schema and the sheets agree."),
    Check("outcomes name only those on the stage", audits.names, "Give ids from the request, and a standing."),
    Check("an action harms only its targets", audits.bystanders, "Raise `most_targets` to reach more people."),
    Check("what is lost was carried", audits.goods, "Lose an item by its `id`, up to its `count`."),
    Check("a refusal changes nothing", audits.refusals, "Set `refusal` alone."),
    Check("time and text keep to their limits", audits.limits, "Pass no time in a fight, and keep events short."),
    Check("the same request gets the same answer", service.statelessness, "Keep no state, clock or dice of your own."),
)


async def examine(address: EngineAddress, seed: int = 0, patience: float = PATIENCE) -> AsyncIterator[Verdict]:
    trial = Trial(Engine(address, patience), seed, patience)
    try:
        trial.description = await greet(trial.engine, patience)
        for check in CHECKS:
            try:
                await check.run(trial)
            except (Failure, EngineError) as error:
                yield Verdict(check, str(error))
            else:
                yield Verdict(check)
    finally:
        await trial.engine.close()
