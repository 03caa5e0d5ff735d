"""What the World does for players' connections. Every call answers with one reader's slice alone."""

from itertools import count

from tablestage.config.errors import UserError
from tablestage.proto import messages as m
from tablestage.proto.rolls import Rolls
from tablestage.runtime.kernel.commands import Join, Refusal
from tablestage.runtime.kernel.decide import decide
from tablestage.runtime.kernel.fates import Party, Stage
from tablestage.runtime.kernel.resolving import goods_from, party_of, stage_of
from tablestage.runtime.kernel.sheets import Build
from tablestage.runtime.kernel.things import UNDECLARED, Character, Id, Personality, Subject
from tablestage.runtime.play.answers import recap
from tablestage.runtime.play.table.drafts import must_be_active
from tablestage.runtime.play.table.evenings import published, rolls_of
from tablestage.runtime.play.table.mail import AUDIENCE
from tablestage.runtime.play.table.passages import is_story
from tablestage.runtime.play.table.reports import story
from tablestage.runtime.play.table.slices import names_known
from tablestage.runtime.play.table.table import Table
from tablestage.runtime.play.table.tables import Tables
from tablestage.runtime.play.table.tickets import Heard
from tablestage.runtime.play.table.views import card_of, view_for
from tablestage.runtime.play.table.workshop import warn_of_fixed_dice


class Front(Tables):
    async def card(self, world: str) -> m.Card:
        return card_of(self._turns(world).table.state)

    async def seat_of(self, world: str, person: str, role: m.Role) -> Id | None:
        """A player's character, if they have made one. For a spectator, the audience."""
        must_be_active(table := self._turns(world).table)
        if role == "spectator" and AUDIENCE not in table.seats:
            with table.batch(0) as batch:
                batch.note("seat", subject=AUDIENCE, key=AUDIENCE)
                table.seat(AUDIENCE, AUDIENCE)
        return table.seats.get(person if role == "player" else AUDIENCE)

    async def join(
        self, world: str, person: str, made: m.CreateCharacter, build: Build | None = None, by_agent: bool = False
    ) -> None:
        """It is safe to repeat: asking for the character that one has does nothing."""
        table = self._turns(world).table
        state, ready_made = table.state, _ready_made(table)
        replaces = None
        if person in table.seats and (playing := state.get(table.seats[person], Subject)).status != "retired":
            if made.name == playing.name or not (made.name or playing.dead):
                return
            if not playing.dead:
                raise UserError(f"You play {playing.name}, who is still in the story.")
            replaces = playing.id
        unnamed = next(name for n in count(1) if not state.named("subject", name := f"Newcomer {n}"))
        traits = Personality(voice=made.voice, mannerisms=made.mannerisms)
        character = Character(
            name=made.name or unnamed, description=made.description, pronoun=made.pronoun, personality=traits
        )
        if ready_made and not made.name:
            character = character.model_copy(update=ready_made.model_dump(include={"name", "description", "pronoun"}))
        subject = ready_made.id if ready_made else state.next_id()
        part = ready_made.id if ready_made else None
        join = Join(by="operator", character=character, part=part, build=build, replaces=replaces, by_agent=by_agent)
        events = decide(state, join)
        if isinstance(events, Refusal):
            raise UserError(str(events))
        with table.batch(0) as batch:
            batch.note("seat", subject=subject, key=person)
            table.seat(person, subject)
            batch.send(subject, published(state))
            warn_of_fixed_dice(batch, subject)
            batch.carry_out(events)
            batch.audit(
                character.name, "join", character.model_dump(exclude_defaults=True), "was admitted", "committed"
            )

    async def newcomer(self, world: str) -> Party:
        """What the pack says of a joining player, for the rules to make a sheet from."""
        state = self._turns(world).table.state
        goods = {id: goods_from(state, id, count) for id, count in state.campaign.outfit.goods.items()}
        sheet = state.campaign.outfit.model_dump(include={"sheet", "stat_block_ref"}) | {"goods": goods}
        return Party(subject=UNDECLARED, name="a newcomer", version=0, fitted=False, player=True, **sheet)

    async def played(self, world: str, subject: Id) -> tuple[Character, Build] | None:
        """A character as they now are. None until the rules have made their sheet."""
        state = (await self._revealed(world, subject)).state
        who = state.things.get(subject)
        if not isinstance(who, Subject) or who.standing is None:
            return None
        goods = tuple(party_of(state, subject).goods.values())
        character = Character(**{field: getattr(who, field) for field in Character.model_fields})
        return character, Build(engine=state.engine, sheet=who.sheet, standing=who.standing, goods=goods)

    async def stage(self, world: str, subject: Id) -> Stage | None:
        state = self._turns(world).table.state
        who = state.things.get(subject)
        return stage_of(state, subject) if isinstance(who, Subject) and who.place and who.status != "retired" else None

    async def stage_shown(self, world: str, subject: Id) -> Stage | None:
        await self._revealed(world, subject)
        return await self.stage(world, subject)

    async def reveal(self, world: str, subject: Id, number: int) -> None:
        table = self._turns(world).table
        table.mail.reveal(table.reader(subject), number)

    async def rolls(self, world: str, subject: Id) -> Rolls:
        table = await self._revealed(world, subject)
        return rolls_of(table, table.reader(subject))

    async def _revealed(self, world: str, subject: Id | None) -> Table:
        table = self._turns(world).table
        if subject:
            await table.mail.revealed(table.reader(subject))
        return self._turns(world).table

    async def welcome(self, world: str, subject: Id | None) -> m.Welcome:
        await self._revealed(world, subject)
        turns = self._turns(world)
        table, state = turns.table, turns.table.state
        welcome = m.Welcome(title=state.campaign.title, card=card_of(state))
        if subject is None:
            part = _ready_made(table)
            offered = part and m.ReadyMade(name=part.name, description=part.description, pronoun=part.pronoun)
            return welcome.model_copy(update={"ready_made": offered})
        sequence = table.mail.sequence(table.reader(subject))
        if subject == AUDIENCE:
            return welcome.model_copy(update={"role": "spectator", "sequence": sequence})
        returns = table.store.entries("input", subject=subject, limit=1)
        own = {
            "character": state.get(subject, Subject).name,
            "sequence": sequence,
            "recap": recap(state, subject) if returns else "",
            "question_token": turns.questions.get(subject, (None,))[0],
            "open_inputs": [
                turn.input.id for turn in turns.open.values() if turn.input.subject == subject and not turn.input.beat
            ],
        }
        return welcome.model_copy(update=own)

    async def hear(self, world: str, subject: Id, last: Heard) -> Heard:
        """Waits for something that the caller doesn't have."""
        turns = self._turns(world)
        table, reader = turns.table, turns.table.reader(subject)

        def has_news() -> bool:
            fresh = table.mail.shown(reader) > last.sequence or turns.waiting(subject) != last.waiting
            return fresh or table.spoiled or last.changes not in (None, table.journal.seq)

        await table.mail.wait(reader, has_news, last.reveals)
        entries = table.mail.after(reader, last.sequence)
        frames, sequence = tuple(entry.body for entry in entries), entries[-1].number if entries else last.sequence
        changes = None if last.changes is None else table.journal.seq
        return Heard(sequence, turns.waiting(subject), changes, frames, last.reveals)

    async def view_for(self, world: str, subject: Id) -> m.View:
        await self._revealed(world, subject)
        return view_for(self._turns(world), subject)

    async def names_known(self, world: str, subject: Id) -> tuple[str, ...]:
        state = self._turns(world).table.state
        return names_known(state, subject) if state.get(subject, Subject).place else ()

    async def page(self, world: str, subject: Id, asked: m.PageRequest) -> m.Page:
        table = await self._revealed(world, subject)
        return table.mail.page(table.reader(subject), asked)

    async def story(self, world: str, subject: Id) -> str:
        table = await self._revealed(world, subject)
        return story(table, [subject])

    async def passage_seen(self, world: str, subject: Id, turn: int | None) -> int | None:
        """The turn that a reader's flag is about. Nobody can flag what they weren't shown."""
        table = self._turns(world).table
        shown = table.store.entries("message", subject=table.reader(subject), turn=turn, newest_first=True, limit=200)
        told = (each for each in shown if turn or is_story(each) or each.key == m.Note.type)
        return next((each.turn for each in told), None) or None


def _ready_made(table: Table) -> Subject | None:
    must_be_active(table)
    part = table.state.get(table.state.players[0], Subject)
    return None if table.seats.keys() - {AUDIENCE} or part.status == "retired" else part
