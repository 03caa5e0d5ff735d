"""Steps four and five of a turn: Personas think at once, and what they say and do commits in dispatch order."""

import asyncio
from collections.abc import Sequence
from contextlib import aclosing
from dataclasses import replace

import regex

from tablestage.proto import messages as m
from tablestage.runtime.kernel.commands import Act, Think
from tablestage.runtime.kernel.frame import capitalised
from tablestage.runtime.kernel.percepts import Scene
from tablestage.runtime.kernel.things import Id
from tablestage.runtime.play.narration import narrate
from tablestage.runtime.play.personas.assent import agreed_in, as_meant
from tablestage.runtime.play.personas.persona import Cue, Utterance
from tablestage.runtime.play.personas.replies import Piece
from tablestage.runtime.play.reading.clauses import as_gesture, clause_of
from tablestage.runtime.play.reading.grounding import Grounds
from tablestage.runtime.play.reading.parts import parts_of
from tablestage.runtime.play.reading.speaking import addressed_in, tone_of
from tablestage.runtime.play.table.tickets import Dispatch
from tablestage.runtime.play.turn import Turn

MOST_BLOWS = 6
_HARMLESS = ("look", "wait", "attempt", "emote", "say")


async def react(turn: Turn, acts: Sequence[Act], *, has_company: bool) -> None:
    cast = await turn.crew.worlds.dispatch(turn.step, acts)
    if len(cast) > 1 and turn.crew.models.on_cpu("persona"):
        # Calls on a CPU slow each other down, so the one addressed has it alone, and the rest then hear that reply.
        await _at_once(turn, cast[:1])
        await turn.flush()
        cast = await turn.crew.worlds.dispatch(turn.step, acts, [each.scene.actor.id for each in cast[1:]])
    await _at_once(turn, cast)
    if has_company:
        await turn.flush()
        await _at_once(turn, await turn.crew.worlds.dispatch_spotlight(turn.step))


async def fight(turn: Turn, dispatch: Dispatch, foes: Sequence[Id]) -> None:
    """A Persona's turn in a fight. It is told what it could do, in the words that would do it, and chooses."""
    scene, me = dispatch.scene, dispatch.scene.actor.id
    actions = [each for each in (await turn.repertoire(me)).actions if each.aim == "foe" and not each.unavailable]
    foe = next((seen.the for id in foes for seen in scene.group("people") if seen.id == id), None)
    if foe is None:
        return
    blow = next((f"casts {each.name} at {foe}" for each in actions[:1] if each.kind == "cast"), f"attacks {foe}")
    ways = [f" or *flees to {way.the}*" for way in scene.group("exits") if way.within is None][:1]
    hint = f"You are fighting {foe}, and it is your turn. Start your reply with *{blow}*{''.join(ways)}."
    await _at_once(turn, [replace(dispatch, briefing=replace(dispatch.briefing, in_mind=(hint,), addressed=False))])
    await turn.flush()
    # To attack is to make all the attacks that the rules give.
    for blow_struck in [act for act in turn.acts if act.verb == "attack"][-1:] * MOST_BLOWS:
        due = await turn.crew.worlds.due(turn.step)
        if not (due and due.kind == "persona" and due.who == me and await turn.act(turn.reply_step(me), blow_struck)):
            return


async def _at_once(turn: Turn, cast: list[Dispatch]) -> None:
    # A reply that was half spoken before a crash ends where it stopped.
    cast = [each for each in cast if not any(step.startswith(f"reply:{each.scene.actor.id}:") for step in turn.done)]
    queues = [asyncio.Queue[Utterance | None]() for _ in cast]
    tasks = [asyncio.create_task(_listen(turn, each, not index, queues[index])) for index, each in enumerate(cast)]
    try:
        for each, queue, task in zip(cast, queues, tasks, strict=True):
            if not await _Reply(turn, each).commit(queue):
                await task  # It broke off, and this says why.
        await asyncio.gather(*tasks)
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)


async def _listen(turn: Turn, dispatch: Dispatch, first: bool, queue: asyncio.Queue[Utterance | None]) -> None:
    try:
        crew, briefing = turn.crew, dispatch.briefing
        if dispatch.moment and (colour := await narrate(crew.models, crew.prompts, dispatch.moment, turn.calls)):
            briefing = replace(briefing, news=(colour, *briefing.news))
        cue = Cue(turn.step.world, turn.step.turn, briefing, dispatch.seed, stream=first)
        async with aclosing(crew.personas.think(cue)) as utterances:
            async for utterance in utterances:
                queue.put_nowait(utterance)
    finally:
        queue.put_nowait(None)


class _Reply:
    def __init__(self, turn: Turn, dispatch: Dispatch) -> None:
        self._turn, self._dispatch = turn, dispatch
        self._scene: Scene = dispatch.scene
        self._me: Id = dispatch.scene.actor.id
        self._listener = dispatch.listener
        self._shown = False

    async def commit(self, queue: asyncio.Queue[Utterance | None]) -> bool:
        """Whether the reply came to its end."""
        while True:
            if queue.empty():
                await self._turn.flush()
            if (utterance := await queue.get()) is None:
                return False
            self._turn.calls += utterance.calls
            self._turn.errors += filter(None, [utterance.error])
            for piece in utterance.pieces:
                await self._take(piece, utterance.written)
            if utterance.calls:
                break
        if self._dispatch.briefing.addressed and not self._shown and not self._turn.errors:
            self._turn.notices.append(m.Notice(text=capitalised(f"{self._scene.actor.the} gives no answer.")))
        return True

    async def _take(self, piece: Piece, written: str) -> None:
        if piece.kind == "thought":
            self._turn.hold(Think(actor=self._me, text=piece.text))
        elif piece.kind == "gesture":
            await self._do(piece.text)
        else:
            called = addressed_in(piece.text, self._scene)
            self._listener = called.id if called and not self._dispatch.whispers else self._listener
            roles = {"listener": self._listener} if self._listener else {}
            said = Act(
                actor=self._me, verb="say", roles=roles, text=piece.text, written=written, tone=tone_of(piece.text)
            )
            self._turn.hold(said.model_copy(update={"manner": "whispered"}) if self._dispatch.whispers else said)
            self._shown = True
            if agreed := agreed_in(piece.text, self._scene, self._dispatch.verbs, self._turn.acts):
                await self._act(agreed)

    async def _do(self, text: str) -> None:
        for foe in (seen for seen in self._scene.things if seen.id == self._listener in (self._scene.foes or ())):
            text = foe.the.join(regex.split(r"\byou\b(?!['’])", text))  # "Swings at you" is a blow.
        verbs = [each for each in self._dispatch.verbs if each.verb not in _HARMLESS]
        parts = parts_of(f"*{text}*", self._scene, self._dispatch.verbs)
        clauses = [
            Grounds(clause_of(part.text, self._scene), self._scene, verbs, text) for part in parts if not part.speech
        ]
        if not any(each.shows_an_act() or each.clause.opens_with(["cast"]) for each in clauses):
            self._turn.hold(
                Act(
                    actor=self._me,
                    verb="emote",
                    text=as_gesture(clause_of(text, self._scene), self._scene.actor.pronoun),
                )
            )
            return
        await self._turn.flush()
        view = await self._turn.crew.worlds.view(self._turn.step.world, self._me)
        if view is None:
            return
        reading = await self._turn.interpreter(view).read(f"*{text}*")
        # What it can't do, or does to something that isn't there, is not shown as though it had happened.
        for act in reading.acts:
            meant = as_meant(act, view.scene, view.verbs, self._turn.acts)
            if meant and (act.verb not in _HARMLESS or act.verb == "emote"):
                await self._act(meant)
        if reading.rest and not reading.absent and reading.acts and reading.acts[-1].stride:  # "Steps up and swings."
            await self._do(" and ".join(part.text for part in reading.rest if not part.speech))

    async def _act(self, act: Act) -> None:
        await self._turn.flush()
        self._shown |= await self._turn.act(self._turn.reply_step(self._me), act)
        if view := await self._turn.crew.worlds.view(self._turn.step.world, self._me):
            self._scene = view.scene
