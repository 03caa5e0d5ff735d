"""What the World does for the operator. Nothing on a player's connection leads here."""

import asyncio
import json
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from tablestage.config.errors import UserError
from tablestage.proto import messages as m
from tablestage.runtime.content.image_tiers import with_image_tier
from tablestage.runtime.content.tiers import tier_named
from tablestage.runtime.kernel.commands import Decree, Govern
from tablestage.runtime.kernel.things import Governance, Id, Subject
from tablestage.runtime.kernel.vocabulary import Retire
from tablestage.runtime.play.table.copying import Copying
from tablestage.runtime.play.table.cuts import cut_at
from tablestage.runtime.play.table.drafts import Drafts
from tablestage.runtime.play.table.editing import Editing
from tablestage.runtime.play.table.forking import Forked, write_fork
from tablestage.runtime.play.table.inspecting import TurnLine, latest_lines
from tablestage.runtime.play.table.mail import AUDIENCE
from tablestage.runtime.play.table.reports import Report, report
from tablestage.runtime.play.table.workshop import Workshop

_TOLD = {
    "pvp_policy": "player versus player",
    "shared_knowledge": "shared knowledge",
    "maturity_tier": "the maturity tier",
    "lines": "the lines",
    "veils": "the veils",
    "content_warnings": "the content warnings",
}


@dataclass(frozen=True)
class Seated:
    person: str
    character: str
    status: str


class Office(Drafts, Editing, Workshop, Copying):
    async def report(self, world: str, kind: Report) -> str:
        return report(self._turns(world).table, kind)

    async def calls(self, world: str) -> list[tuple[int, str]]:
        return [(entry.turn, entry.body) for entry in self._turns(world).table.store.entries("call")]

    async def audit(self, world: str, turn: int | None) -> list[dict[str, Any]]:
        """One turn's decisions and acts, or the latest of all."""
        entries = self._turns(world).table.store.entries("audit", turn=turn, newest_first=True, limit=200)
        return [{"turn": entry.turn, **json.loads(entry.body)} for entry in entries]

    async def governance(self, world: str) -> Governance:
        return self._turns(world).table.state.campaign.governance

    async def govern(self, world: str, changes: dict[str, Any]) -> Governance:
        table = self._turns(world).table
        old = table.state.campaign.governance
        if changes.get("maturity_tier", old.maturity_tier) != old.maturity_tier:
            changes = changes | {"guidance": tier_named(self._settings.data_dir, changes["maturity_tier"]).body}
        new = with_image_tier(self._settings.data_dir, Governance.model_validate(old.model_dump() | changes), old)
        if new != old:
            with table.batch(0) as batch:
                batch.run(Govern(by="operator", governance=new))
                batch.audit("operator", "govern", changes, "set in the panel", "committed")
                told = [
                    f"{words} ({value if isinstance(value := getattr(new, key), str) else '; '.join(value) or 'none'})"
                    for key, words in _TOLD.items()
                    if getattr(new, key) != getattr(old, key)
                ]
                if told:
                    batch.announce(m.Notice(text=f"The operator has changed {', '.join(told)}."))
        return new

    async def seated(self, world: str) -> list[Seated]:
        table = self._turns(world).table
        players = {person: table.state.get(id, Subject) for person, id in table.seats.items() if id != AUDIENCE}
        return [Seated(person, each.name, each.status) for person, each in players.items()]

    async def retire(self, world: str, person: str) -> None:
        """Frees a seat. The character leaves the story for good."""
        turns = self._turns(world)
        subject = turns.table.seats.get(person, Id(""))
        if subject not in (each.id for each in turns.table.state.party()):
            raise UserError("That player has no character in the story.")
        with turns.table.batch(0) as batch:
            batch.run(Decree(by="operator", effects=(Retire(retire=subject),)))
            batch.announce(m.Notice(text=f"{turns.table.state.things[subject].name} has left the story."))
            batch.audit(
                "operator", "retire", {"who": turns.table.state.things[subject].name}, "set in the panel", "committed"
            )

    async def latest_lines(self, world: str, most: int) -> list[TurnLine]:
        return latest_lines(self._turns(world).table, most)

    async def fork(self, world: str, at: int, to: str | None = None, keep_dice: bool = False) -> Forked:
        """The tables play on while it is written."""
        async with self._forking:
            cut = cut_at(self._turns(world).table, at)
            return await asyncio.to_thread(write_fork, self._settings, cut, to, keep_dice=keep_dice)

    @cached_property
    def _forking(self) -> asyncio.Lock:
        return asyncio.Lock()  # Two at once would choose the same name.

    async def warn(self, text: str) -> None:
        for world in list(self._open):
            with self._turns(world).table.batch(0) as batch:
                batch.announce(m.Notice(text=text))

    async def is_quiet(self) -> bool:
        return all(turn.closed for turns in self._open.values() for turn in turns.open.values())
