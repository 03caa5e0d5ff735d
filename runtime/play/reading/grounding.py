"""Decides what one clause does: by code where its words leave no doubt, or else by checking the model's guess.

A guess is only ever a suggestion. A verb that harms needs words that support it, on things that were named, and a
thing that isn't there is never swapped for one that is.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import regex

from tablestage.runtime.kernel.acts import fits
from tablestage.runtime.kernel.affordances import Affordance
from tablestage.runtime.kernel.commands import Act
from tablestage.runtime.kernel.names import head_of, name_words
from tablestage.runtime.kernel.percepts import Scene, Seen
from tablestage.runtime.play.reading import shapes
from tablestage.runtime.play.reading import words as w
from tablestage.runtime.play.reading.binding import Binding, bind, confirmation, settle
from tablestage.runtime.play.reading.clauses import Clause, as_deed, as_gesture
from tablestage.runtime.play.reading.evidence import is_evident, is_supported, suits
from tablestage.runtime.play.reading.footwork import stride_in
from tablestage.runtime.play.reading.guessing import Guesser
from tablestage.runtime.play.reading.mentions import Phrase, cognate_in
from tablestage.runtime.play.reading.results import Absent, Ask, Part
from tablestage.runtime.play.reading.speaking import people_named, speech_act
from tablestage.runtime.play.reading.ways import bare_way, way_meant

Meaning = Act | Ask | Absent

# "I want to attack him" is how players declare it. With these verbs it may be only a feeling.
_WISH = regex.compile(r"(?i)\b(?:wants? to|wanna|like to) (?:kill|murder|strangle|throttle|slap|smack)\b")
_SEARCHING = ("for", "under", "beneath", "underneath", "behind")
_UNNAMED = frozenset(("someone", "somebody", "something", "everything", "anywhere"))


@dataclass(frozen=True)
class Grounds:
    clause: Clause
    scene: Scene
    verbs: Sequence[Affordance]
    written: str
    may_be_speech: bool = True

    @cached_property
    def phrases(self) -> list[Phrase]:
        return self.clause.phrases(self.scene)

    @cached_property
    def cued(self) -> list[Binding]:
        """The verbs that a looser word suggests, where the clause names what their first role takes."""
        opening = (each for each in self.verbs if self.clause.opens_with((*each.cues, *each.words)))
        return [
            b
            for each in opening
            if (b := bind(each, self.phrases, self.scene)).has_main and b.is_usual and suits(b, self.phrases)
        ]

    async def meaning(self, guesser: Guesser) -> Meaning:
        clause, scene = self.clause, self.scene
        if not clause.words:
            return Ask(text="What do you do?")
        if not clause.meant:
            return self._gesture("pauses in thought" if clause.opens_with(w.THINKING) else "holds back")
        if self._verb("go") and (way := bare_way(clause, scene, self.verbs)):
            return way if isinstance(way, Absent) else self._go(way)
        if w.IDLE_IDIOMS.match(clause.lowered):
            return self._gesture(as_gesture(clause, scene.actor.pronoun))
        if clause.foreign_verb:
            return await self._foreign(guesser)
        if (give := self._verb("give")) and (gift := shapes.verbless_gift(clause, give, scene, self.verbs)):
            return settle(gift, clause, scene)
        idioms = {
            "look": shapes.words_of_a_look(clause, self.phrases) or int(shapes.looks_over(clause)),
            "open": int(shapes.lifts_a_lid(clause)),
        }
        idiomatic = [(each, idioms[each.verb]) for each in self.verbs if idioms.get(each.verb)]
        for affordance, skip in (*idiomatic, *clause.commands(self.verbs)):
            if meaning := await self._commanded(affordance, skip, guesser):
                return meaning
        bindings = (bind(each, self.phrases, scene) for each in self.verbs if each.roles)
        if len(evident := [each for each in bindings if is_evident(each, clause, self.phrases)]) == 1:
            return await self._checked(evident[0], self.phrases, guesser) or self._attempt()
        if self._verb("go") and clause.opens_with(("climb",)) and (way := way_meant(clause, 1, scene)):
            return self._go(way)
        if give and (lacking := shapes.missing_gift(clause, self.phrases, give)):
            return Absent(phrase=lacking.text, verb="give")
        if tool := shapes.missing_means(clause, self.phrases):
            return Absent(phrase=tool.text, verb="use")
        if clause.opens_with(w.DEEDS) or clause.tries or (clause.opens_with(["pick"]) and "lock" in clause.lowered):
            return self._attempt()
        if clause.lowered.startswith(("take off", "takes off")) or any(
            p.head in w.GESTURES | {"glance", "look"} and p.determiner in ("a", "an") and not p.after
            for p in self.phrases
        ):
            return self._gesture(as_gesture(clause, scene.actor.pronoun))  # "Gives her a smile".
        if self.may_be_speech and not self.cued and shapes.works_a_thing(clause, self.phrases):
            return self._attempt()
        if (clause.opens_with(w.GESTURES) and not self.cued) or shapes.moves_in_the_room(clause, self.phrases):
            waits = self._verb("wait") if w.LASTING.search(clause.lowered) else None
            return (
                settle(Binding(waits), clause, scene)
                if waits
                else self._gesture(as_gesture(clause, scene.actor.pronoun))
            )
        if (waits := self._verb("wait")) and shapes.passes_time(clause, self.phrases):
            return settle(Binding(waits), clause, scene)
        return await self._guessed(guesser) if clause.is_english(self.verbs) else await self._foreign(guesser)

    def shows_an_act(self) -> bool:
        """Whether the clause may be more than a gesture. A Persona's prose is read only when it is."""
        direct = self.phrases[0] if self.phrases and not self.phrases[0].after else None
        if self.cued or stride_in(self.clause, self.scene):
            return True
        if self.scene.leader and any(each.verb == "unfollow" for each, _ in self.clause.commands(self.verbs)):
            return True
        blunt = any(each.verb in ("give", "go", "attack") for each, _ in self.clause.commands(self.verbs))
        return (
            blunt
            and not any(p.head in w.INTANGIBLE and not p.candidates for p in self.phrases)
            and bool(direct or self.phrases)
        )

    async def _commanded(self, affordance: Affordance, skip: int, guesser: Guesser) -> Meaning | None:
        """The clause opens with one of the verb's own words. That settles it if what follows suits the verb."""
        clause, scene = self.clause, self.scene
        phrases = [phrase for phrase in clause.phrases(scene, skip) if phrase.head not in _UNNAMED]
        binding = bind(affordance, phrases, scene)
        if not affordance.roles:
            has_object = affordance.verb != "unfollow" and any(p.candidates and not p.after for p in phrases)
            return None if has_object else settle(binding, clause, scene)
        if not phrases and clause.opens_with(w.GESTURES - {affordance.verb}) and skip == 1:
            return None  # "Gulps nervously".
        if affordance.verb == "attack" and not binding.open_roles and _WISH.search(clause.text):
            return confirmation(binding, scene)
        if affordance.verb == "go" and not binding.has_main and shapes.names_a_possession(phrases):
            return None
        if affordance.verb == "look" and phrases and phrases[0].after in _SEARCHING:
            return self._attempt()
        if affordance.verb == "look" and any(shapes.names_scenery(phrase, scene) for phrase in phrases):
            return self._attempt()
        if affordance.verb == "go" and not binding.has_main and (way := way_meant(clause, skip, scene)):
            return self._go(way)
        return await self._checked(binding, phrases, guesser) if suits(binding, phrases) else None

    async def _checked(self, binding: Binding, phrases: list[Phrase], guesser: Guesser) -> Meaning | None:
        """Accounts for what the clause names and the binding lacks. None if this isn't the verb after all."""
        affordance, clause, scene = binding.affordance, self.clause, self.scene
        if affordance.verb == "go" and not binding.has_main and (way := way_meant(clause, 1, scene)):
            return self._go(way)
        if affordance.verb == "give" and shapes.bargains(binding) and (trade := self._verb("trade")):
            return settle(bind(trade, phrases, scene), clause, scene)
        if unknown := binding.unknown(phrases):
            surveys = affordance.verb == "look" and shapes.surveys(clause, unknown)
            if affordance.verb == "go" and unknown.after == "to" and unknown.head in name_words(scene.of.name):
                return Absent(phrase=unknown.text, verb="go")
            if surveys or (unknown.head in name_words(scene.of.name) and affordance.verb in ("look", "go")):
                return settle(binding, clause, scene)
            if affordance.verb == "go" and shapes.moves_in_the_room(clause, self.phrases):
                return None
            if affordance.verb != "go" and shapes.is_scenery(unknown, phrases, affordance.verb, scene):
                return self._attempt()
            if affordance.verb == "go" and shapes.is_a_feat(clause, unknown):
                return self._attempt()
            if clause.tries and not (unknown.after or unknown.determiner):
                return self._attempt()  # "Try to look innocent".
            groups = [group for name in binding.wanting(unknown) for group in affordance.roles[name].among]
            same = None if unknown.contradicts else await guesser.same(unknown.text, scene.group(*groups))
            # Where the thesaurus knows both nouns and keeps them apart, it beats the model: a sword is no dagger.
            if same is None or any({unknown.head, head_of(same.name)} <= kind for kind in (w.THINGS, w.PLACES)):
                return Absent(phrase=unknown.text, verb=affordance.verb)
            named = [replace(p, candidates=(same,), scores=(1,)) if p is unknown else p for p in phrases]
            meaning = settle(binding := bind(affordance, named, scene), clause, scene)
            return confirmation(binding, scene) if affordance.grave and isinstance(meaning, Act) else meaning
        if binding.has_main or affordance.verb == "look" or not any(p.candidates or p.head for p in binding.left):
            return settle(binding, clause, scene)
        # A body can't be attacked or given anything, and the kernel says why.
        dead = [seen for phrase in binding.left for seen in phrase.candidates[:1] if "bodies" in seen.groups]
        if dead and (role := next((r for r in binding.open_roles if "people" in affordance.roles[r].among), None)):
            binding.roles[role] = dead[0]
            return settle(binding, clause, scene)
        return None

    async def _guessed(self, guesser: Guesser) -> Meaning:
        clause, scene, phrases = self.clause, self.scene, self.phrases
        verb = await guesser.verb(clause.text, self._plausible())
        if verb == "emote" and self.may_be_speech and shapes.has_an_object(clause, phrases):
            return self._attempt()
        if verb == "emote" and self.may_be_speech and shapes.is_remark(clause, self.verbs):
            verb = "say"
        if verb == "say" and (not clause.has_subject or clause.opens_with(w.STATES)):
            return speech_act(Part(text=clause.text, speech=True), scene, self.written)
        if verb == "say" and people_named(clause.text, scene) and not any(p.owner for p in phrases):
            return speech_act(Part(text="", speech=True, lead=clause.text, manner="described"), scene, self.written)
        if verb in ("emote", "say"):
            return self._gesture(as_gesture(clause, scene.actor.pronoun))
        if verb == "attempt" or (affordance := self._verb(verb)) is None:
            return self._attempt()
        binding = bind(affordance, phrases, scene)
        meaning = await self._checked(binding, phrases, guesser) if affordance.roles else settle(binding, clause, scene)
        if isinstance(meaning, Act) and affordance.grave and not is_supported(binding, clause, phrases):
            return confirmation(binding, scene)
        return meaning or self._attempt()

    def _plausible(self) -> list[str]:
        """The verbs that the clause's words leave possible. A small model does far better with few."""
        clause, scene, phrases = self.clause, self.scene, self.phrases
        if cued := [each.affordance.verb for each in self.cued if not each.open_roles]:
            sure = not any(each.affordance.grave for each in self.cued) and not clause.opens_with(w.GESTURES)
            return cued if sure and len(cued) > 1 else [*cued, "emote"] if sure else [*cued, "emote", "attempt"]
        found = []
        for affordance in (each for each in self.verbs if each.roles and each.verb not in ("say", "attempt")):
            binding = bind(affordance, phrases, scene)
            complete = binding.has_main and len(binding.open_roles) <= len(binding.unsure) and binding.is_usual
            hinted = clause.opens_with((*affordance.words, *affordance.cues)) and suits(binding, phrases)
            if (complete and affordance.verb not in ("follow", "trade")) or (
                hinted and (binding.unknown(phrases) or any(p.pronoun for p in phrases))
            ):
                found.append(affordance.verb)
        always = ["say"] * self.may_be_speech + ["emote", "attempt"] + ["wait"] * bool(w.LASTING.search(clause.lowered))
        return [*found, *(verb for verb in always if self._verb(verb))]

    async def _foreign(self, guesser: Guesser) -> Meaning:
        """Code can't check another language, so the model names the object too, and whatever is grave is confirmed."""
        clause, scene = self.clause, self.scene
        verbs = [each.verb for each in self.verbs if each.verb not in ("attempt", "follow", "trade")]
        if clause.foreign_verb and (known := self._verb(clause.foreign_verb)):
            among = [group for role in known.roles.values() for group in role.among]
            verbs, guesser = (
                [known.verb],
                replace(guesser, scene=scene.model_copy(update={"things": tuple(scene.group(*among))})),
            )
        verb, thing = await guesser.verb_and_object(clause.text, [v for v in verbs if v != "say" or self.may_be_speech])
        affordance = self._verb(verb)
        if affordance is None or verb in ("say", "emote"):
            spoken = verb == "say"
            return (
                speech_act(Part(text=clause.text, speech=True), scene, self.written)
                if spoken
                else self._gesture(clause.text)
            )
        binding = bind(affordance, clause.phrases(scene, 0), scene)
        main = next(iter(affordance.roles), None)
        thing = cognate_in(clause.words, guesser.scene.things) or thing
        if main and not binding.has_main and thing and fits(thing, affordance.roles[main].among):
            binding.roles[main] = thing
        meaning = settle(binding, clause, scene)
        return confirmation(binding, scene) if affordance.grave and isinstance(meaning, Act) else meaning

    def _verb(self, verb: str) -> Affordance | None:
        return next((each for each in self.verbs if each.verb == verb), None)

    def _go(self, way: Seen) -> Act:
        return Act(actor=self.scene.actor.id, verb="go", roles={"destination": way.id})

    def _gesture(self, text: str) -> Act:
        return Act(actor=self.scene.actor.id, verb="emote", text=text)

    def _attempt(self) -> Act:
        named = [p.candidates[0] for p in self.phrases if p.candidates and p.candidates[0].groups != ("wares",)]
        target = next((seen for seen in named if "carried" not in seen.groups), next(iter(named), None))
        roles = {"target": target.id} if target else {}
        return Act(actor=self.scene.actor.id, verb="attempt", roles=roles, text=as_deed(self.clause, self.verbs)[:300])
