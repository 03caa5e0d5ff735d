"""The operator's ways of changing the dice seed: a fork's new dice, and dice that are fixed for development."""

from tablestage.proto import messages as m
from tablestage.runtime.kernel.commands import ReplaceSeed
from tablestage.runtime.play.table.table import Batch
from tablestage.runtime.rules.dice import seed_digest
from tablestage.runtime.store.journal import KEPT_SECRET


def reseed(batch: Batch, seed: str, source: str, told: str, *, reveal: bool) -> None:
    old = batch.table.journal.seeds()[-1] if reveal else KEPT_SECRET
    batch.note("seed", seed, key=source)
    batch.run(ReplaceSeed(by="operator", source=source, revealed=old, seed_digest=(digest := seed_digest(seed))))
    past = f" Earlier rolls came from the seed {old}." if reveal else ""
    batch.announce(
        m.RollSeed(digest=digest, revealed=old or None, text=f"{told} Their seed's digest is {digest}.{past}")
    )
