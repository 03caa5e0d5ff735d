"""The dice seed's life: its digest is published, it is used for an evening, and then it is revealed and replaced."""

import secrets

from tablestage.proto import messages as m
from tablestage.proto.rolls import Rolls, Seed
from tablestage.runtime.kernel.commands import ReplaceSeed
from tablestage.runtime.kernel.state import State
from tablestage.runtime.kernel.things import Id
from tablestage.runtime.play.table.revising import NotNow
from tablestage.runtime.play.table.table import Batch, Table
from tablestage.runtime.rules.dice import seed_digest


def published(state: State) -> m.RollSeed:
    return m.RollSeed(
        digest=state.seed_digest, text=f"The dice are sealed. Their seed's digest is {state.seed_digest}."
    )


def end_evening(batch: Batch, by: Id) -> None:
    table, state = batch.table, batch.table.state
    if state.rolls == state.seeded_at:
        raise NotNow("Nothing has been rolled since the dice were sealed, so there is nothing to reveal.")
    old, new = table.journal.seeds()[-1], secrets.token_hex(32)
    batch.note("seed", new)
    batch.run(ReplaceSeed(by="operator", source="the evening's end", revealed=old, seed_digest=seed_digest(new)))
    name = state.things[by].name
    text = f"{name} ends the evening. Its dice came from the seed {old}, so every roll can now be checked."
    batch.announce(m.RollSeed(digest=state.seed_digest, revealed=old, text=f"{text} {published(state).text}"))
    batch.audit(name, "end evening", {}, "the player asked", "committed")


def rolls_of(table: Table, reader: Id) -> Rolls:
    """A seed is given only if the journal has revealed it. A fork never reveals one that its original still uses."""
    state, shown = table.state, table.store.entries("message", subject=reader, key=m.RollResult.type)
    frames = (m.Frame.model_validate_json(entry.body) for entry in shown if not table.mail.is_hidden(entry))
    seeds = [
        Seed(digest=seed_digest(seed), seed=seed if seed in state.revealed else None) for seed in table.journal.seeds()
    ]
    return Rolls(
        format="tablestage-rolls/1",
        table=table.name,
        seeds=seeds,
        rolls=[m.RollResult.model_validate(frame.payload) for frame in frames],
    )
