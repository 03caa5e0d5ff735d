"""Decides what one clause does: by code where its words leave no doubt, or else by checking the model's guess.

A guess is only ever a suggestion. A verb that harms needs a word that supports it, and a thing that isn't there is
never swapped for one that is.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import regex

from tablestage.runtime.kernel.acts import fits
from tablestage.runtime.kernel.affordances import Affordance
from tablestage.runtime.kernel.commands import Act
from tablestage.runtime.kernel.frame import fill
from tablestage.runtime.kernel.names import name_words
from tablestage.runtime.kernel.percepts import Scene, Seen
from tablestage.runtime.play.reading import words as w
from tablestage.runtime.play.reading.binding import Binding, bind, minutes_in, question
from tablestage.runtime.play.reading.clauses import Clause, as_deed, as_gesture
from tablestage.runtime.play.reading.mentions import Phrase, is_person
from tablestage.runtime.play.reading.results import Absent, Ask, Part
from tablestage.runtime.play.reading.speaking import speech_act

Meaning = Act | Ask | Absent

_WAYS = frozenset(("up", "down", "in", "out", "outside", "inside", "back", "away", "here", "there", "through", "on"))


@dataclass(frozen=True)
class Guess:
    verb: str
    thing: Seen | None = None


@dataclass(frozen=True)
class Grounds:
    clause: Clause
    scene: Scene
    verbs: Sequence[Affordance]
    written: str

    def by_code(self) -> Meaning | None:
        clause = self.clause
        if not clause.words:
            return Ask(text="What do you do?")
        if not clause.meant:
            return self._gesture("pauses in thought" if clause.opens_with(w.THINKING) else "holds back")
        if way := self._bare_way():
            return way
        for affordance, skip in clause.commands(self.verbs):
            if meaning := self._commanded(affordance, clause.phrases(self.scene, skip), skip):
                return meaning
        if evident := self._evident():
            return evident
        if clause.opens_with(w.DEEDS) or clause.tries:
            return self._attempt()
        return self._gesture(as_gesture(clause)) if clause.opens_with(w.GESTURES) and not self.cued() else None

    def by_guess(self, guess: Guess) -> Meaning:
        clause, scene = self.clause, self.scene
        affordance = next(each for each in self.verbs if each.verb == guess.verb)
        if guess.verb == "say" and not (clause.has_subject and self._is_english()):
            return speech_act(Part(text=clause.text, speech=True), scene, self.written)
        if guess.verb in ("emote", "say"):
            return self._gesture(as_gesture(clause))
        if guess.verb == "attempt":
            return self._attempt()
        if guess.verb == "wait":
            return self._finish(Binding(affordance))
        phrases = clause.phrases(scene, 1 if self._is_english() else 0)
        binding = bind(affordance, phrases, scene)
        supported = clause.has((affordance.verb, *affordance.words, *affordance.cues))
        main = next(iter(affordance.roles), None)
        if main and main not in binding.roles | binding.unsure:
            if self._is_english() and supported and (missing := self._missing(binding, phrases)):
                return missing
            loose = guess.thing and fits(guess.thing, affordance.roles[main].among)
            if guess.thing and loose and (not self._is_english() or (guess.verb == "go" and supported)):
                binding.roles[main], supported = guess.thing, False
            elif self._is_english() and not (supported and any(p.pronoun for p in phrases)) and guess.verb != "look":
                return self._gesture(as_gesture(clause)) if clause.opens_with(w.GESTURES) else self._attempt()
        if affordance.grave and not supported and not binding.open_roles:
            return self._confirm(binding) if guess.verb == "attack" or not self._is_english() else self._attempt()
        return self._finish(binding)

    def shows_an_act(self) -> bool:
        """Whether the clause may be more than a gesture. A Persona's prose is read only when it is."""
        phrases = self.clause.phrases(self.scene)
        direct = phrases[0] if phrases and not phrases[0].after else None
        if direct and not direct.candidates and not direct.is_missing:
            return False
        if any(each.verb in ("give", "go", "attack", "follow") for each, _ in self.clause.commands(self.verbs)):
            return True
        return bool(self.cued()) and not (direct and direct.is_missing)

    def _commanded(self, affordance: Affordance, phrases: list[Phrase], skip: int) -> Meaning | None:
        """The clause opens with one of the verb's own words. That settles it if what follows suits the verb."""
        binding = bind(affordance, phrases, self.scene)
        main = next(iter(affordance.roles), None)
        following = [word.text for word in self.clause.words[skip:]]
        if main is None:
            return self._finish(binding) if not any(p.candidates and not p.after for p in phrases) else None
        direct = next((p for p in phrases if not p.after or p.after in affordance.roles[main].after), None)
        if direct is not None and direct in binding.left and direct.head in w.INTANGIBLE and affordance.verb != "look":
            if not (affordance.verb == "attack" and main in binding.roles and direct.first > phrases[0].first):
                return None  # "Take a seat", "close my eyes", "give Mara a smile".
        if affordance.verb == "trade" and binding.roles.keys() - {"partner"}:
            return self._finish(binding)
        if main in binding.roles | binding.unsure:
            if (
                direct is not None
                and direct in binding.left
                and direct is phrases[0]
                and direct.is_missing
                and direct.determiner
            ):
                return Absent(phrase=direct.text, verb=affordance.verb)  # "Take the ring from the chest."
            if affordance.verb == "give" and binding.open_roles and not binding.unsure:
                return self._missing(binding, phrases) or self._finish(binding)
            return self._finish(binding)
        if affordance.verb == "go" and (way := self._way(following)):
            return self._finish(Binding(affordance, {main: way}))
        if affordance.verb == "look" and "for" in following[:2]:
            return self._attempt()
        if missing := self._missing(binding, phrases):
            return missing
        if (
            affordance.verb == "look"
            or (not phrases and not following)
            or any(p.pronoun and not p.candidates for p in phrases)
        ):
            return self._finish(binding)
        if binding.roles and not binding.left:  # "Pay Mara."
            return self._finish(binding)
        return None

    def _evident(self) -> Meaning | None:
        """A looser word for a verb, with every role filled in the way that only that verb would have it."""
        clause = self.clause
        phrases = clause.phrases(self.scene)
        found = []
        for affordance in self.cued():
            binding = bind(affordance, phrases, self.scene)
            roles = affordance.roles
            usual = all(any(g in roles[name].among for g in seen.groups) for name, seen in binding.roles.items())
            marked = any(p.after in role.after for p in phrases if p not in binding.left for role in roles.values())
            leftover = any(p.candidates or not p.after for p in binding.left)
            if binding.roles and not binding.open_roles and usual and marked and not leftover:
                found.append(binding)
        return self._finish(found[0]) if len(found) == 1 and found[0].affordance.verb != "use" else None

    def cued(self) -> list[Affordance]:
        named = [seen for phrase in self.clause.phrases(self.scene) for seen in phrase.candidates]
        cued = (each for each in self.verbs if self.clause.opens_with((*each.cues, *each.words)))
        return [each for each in cued if any(fits(seen, role.among) for seen in named for role in each.roles.values())]

    def _missing(self, binding: Binding, phrases: list[Phrase]) -> Meaning | None:
        roles = binding.affordance.roles.values()
        marks = {"", *(mark for role in roles for mark in role.after)}
        missing = next((p for p in binding.left if p.is_missing and p.after in marks and not p.owner), None)
        if missing is None or not (missing.determiner or missing is phrases[0] or missing.after):
            return None
        if missing.head in name_words(self.scene.of.name) and binding.affordance.verb in ("look", "go"):
            return None
        if binding.affordance.verb != "go" and missing.head in name_words(self.scene.description):
            return self._attempt()  # Scenery is there, though no verb handles it.
        return Absent(phrase=missing.text, verb=binding.affordance.verb)

    def _bare_way(self) -> Meaning | None:
        """ "n", "upstairs", "to the harbour"."""
        go = next((each for each in self.verbs if each.verb == "go"), None)
        words = [w.DIRECTIONS.get(word.text, word.text) for word in self.clause.words]
        if go is None or self.clause.has_subject:
            return None
        if len(words) == 1 and words[0] in (*w.DIRECTIONS.values(), "out", "outside", "back"):
            way = self._way(words)
            return self._finish(Binding(go, {"destination": way})) if way else Absent(phrase=words[0], verb="go")
        phrases = self.clause.phrases(self.scene, 0)
        if len(phrases) == 1 and phrases[0].last == len(words) - 1 and not self.clause.commands(self.verbs):
            only_name = all(word in w.FUNCTION_WORDS for word in words[: phrases[0].first])
            ways = [seen for seen in phrases[0].candidates[:1] if "exits" in seen.groups]
            if ways and only_name and len(name_words(ways[0].name)) > phrases[0].last - phrases[0].first:
                return self._finish(Binding(go, {"destination": ways[0]}))
        return None

    def _way(self, words: list[str]) -> Seen | None:
        """The exit that a direction, or no word at all, can only mean."""
        exits = self.scene.group("exits")
        words = [{"outside": "out", "inside": "in"}.get(word, w.DIRECTIONS.get(word, word)) for word in words]
        below, above = w.synonyms("cellar") | {"crypt", "hold"}, w.synonyms("upstairs") | w.synonyms("attic")
        for word in words:
            names = {"down": below, "up": above}.get(word, {word} - _WAYS - w.FUNCTION_WORDS)
            ways = [way for way in exits if way.direction == word or not names.isdisjoint(name_words(way.name))]
            if len(ways) == 1 and (len(words) <= 2 or word in w.DIRECTIONS.values()):
                return ways[0]
        if words == ["back"] and (
            came := next((way for id in self.scene.focus for way in exits if way.id == id), None)
        ):
            return came
        return exits[0] if len(exits) == 1 and set(words) <= _WAYS else None

    def _finish(self, binding: Binding) -> Meaning:
        affordance, scene = binding.affordance, self.scene
        for name in binding.open_roles if not binding.unsure else ():
            # Someone who is being dealt with needs no naming, and neither does the only thing that it could be.
            choices = scene.group(*affordance.roles[name].among)
            in_focus = [seen for seen in choices if is_person(seen) and seen.id in scene.focus[:2]]
            if len(in_focus) == 1 and binding.roles:
                binding.roles[name] = in_focus[0]
            elif len(choices) == 1 and not affordance.grave:
                binding.roles[name] = choices[0]
        act = binding.act(scene)
        if affordance.verb == "wait":
            act = act.model_copy(update={"minutes": minutes_in(self.clause.text, scene.clock)})
        if role := next(iter((*binding.unsure, *binding.open_roles)), None):
            return question(affordance, act, role, binding.unsure.get(role, []), scene)
        return act

    def _confirm(self, binding: Binding) -> Ask:
        names = " and ".join(seen.the for seen in binding.roles.values())
        text = fill(
            "Do you mean to {verb} ({names})? Say yes, or put it another way.",
            {"verb": binding.affordance.verb, "names": names},
        )
        if len(binding.roles) == 1:
            text = text.replace(f"({names})", names)
        return Ask(text=text, act=binding.act(self.scene))

    def _gesture(self, text: str) -> Act:
        return Act(actor=self.scene.actor.id, verb="emote", text=text)

    def _attempt(self) -> Act:
        phrases = (phrase for phrase in self.clause.phrases(self.scene) if phrase.candidates)
        named = [phrase.candidates[0] for phrase in phrases if phrase.candidates[0].groups != ("wares",)]
        target = next((seen for seen in named if "carried" not in seen.groups), next(iter(named), None))
        roles = {"target": target.id} if target else {}
        return Act(actor=self.scene.actor.id, verb="attempt", roles=roles, text=as_deed(self.clause, self.verbs)[:300])

    def _is_english(self) -> bool:
        words = [word.text for word in w.words_of(self.clause.text)]
        known = w.KNOWN - {"a", "me", "no", "in", "an", "die"}
        return (
            any(word in known for word in words)
            or bool(self.cued())
            or not regex.search(r"\P{ASCII}| ", self.clause.text)
        )


def with_focus(scene: Scene, act: Act) -> Scene:
    """The scene for the next clause, where "it" means what this act dealt with."""
    return scene.model_copy(update={"focus": tuple(dict.fromkeys((*act.roles.values(), *scene.focus)))})
