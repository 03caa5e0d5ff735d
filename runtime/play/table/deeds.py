"""The wording of a player's turn for the others at the table. It lives in the table log, and no character reads it."""

from collections.abc import Sequence

from tablestage.proto import messages as m
from tablestage.runtime.kernel.commands import Act
from tablestage.runtime.kernel.percepts import Percept
from tablestage.runtime.kernel.things import Character, Id, Subject
from tablestage.runtime.play.portrayal import Deed
from tablestage.runtime.play.projector import NOBODY, prose
from tablestage.runtime.play.table.delivery import Delivery
from tablestage.runtime.play.table.revising import NotNow
from tablestage.runtime.play.table.table import Batch, Table


def record_deed(batch: Batch, act: Act, shown: Sequence[tuple[Delivery, int]]) -> Deed | None:
    """None if no other reader was shown the act."""
    told = (each.public for each, _ in shown if each.to != act.actor and _is_deed(each.public, act.actor))
    if (percept := next(told, None)) is None:
        return None
    state = batch.table.state
    actor, listener = state.get(act.actor, Subject), percept.roles.get("listener")
    speaks = f"{actor.name} speaks{f' to {listener.phrase}' if listener else ''}."
    deed = Deed(
        turn=batch.turn,
        author=actor.id,
        character=Character(**{field: getattr(actor, field) for field in Character.model_fields}),
        plain=speaks if percept.kind == "speech" and percept.manner == "aloud" else prose(percept, NOBODY),
        named=tuple(mention.phrase for mention in percept.roles.values()),
        verbs=(act.verb, *state.verbs[act.verb].words),
        bystanders=tuple(each.name for each in state.present(actor.place) if each.id != actor.id),
        about={each.to: number for each, number in shown if each.public == percept},
    )
    batch.note("deed", deed.model_dump_json(), actor.id)
    batch.send(actor.id, _wording(deed, actor.id, deed.plain, edited=False))
    return deed


def deed_of(table: Table, author: Id, turn: int | None) -> Deed:
    for entry in table.store.entries("deed", subject=author, turn=turn, newest_first=True, limit=1):
        if deed := standing(table, Deed.model_validate_json(entry.body)):
            return deed
    raise NotNow("There is no such turn of yours that the others have read.")


def standing(table: Table, deed: Deed) -> Deed | None:
    """None once it has been flagged or taken back."""
    told = table.store.entries("message", turn=deed.turn, key=m.Wording.type, limit=1)
    return None if any(map(table.mail.is_hidden, told)) else deed


def reword(batch: Batch, deed: Deed, text: str, *, edited: bool) -> None:
    for reader in dict.fromkeys((deed.author, *deed.about)):
        batch.send(reader, _wording(deed, reader, text, edited=edited), turn=deed.turn)


def _wording(deed: Deed, reader: Id, text: str, *, edited: bool) -> m.Wording:
    about, own = deed.about.get(reader), reader == deed.author
    return m.Wording(speaker=deed.character.name, text=text, plain=deed.plain, about=about, own=own, edited=edited)


def _is_deed(percept: Percept, actor: Id) -> bool:
    return percept.by(actor) and percept.kind in ("event", "gesture", "speech") and percept.manner != "whispered"
