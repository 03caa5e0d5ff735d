"""The Persona actor. There are many of it, so it has a module of its own that imports little."""

from collections.abc import AsyncGenerator
from contextlib import aclosing

from tablestage.actors.remote import Shell
from tablestage.config.settings import Endpoint, Settings
from tablestage.inference.lanes import Models
from tablestage.runtime.play.personas.persona import Cue, Persona, Utterance
from tablestage.runtime.play.prompting import Prompts


class PersonaActor(Shell):
    def __init__(self, settings: Settings, embedded: Endpoint | None) -> None:
        super().__init__(settings)
        self.inner = Persona(Models(settings, embedded), Prompts(settings))

    async def think(self, cue: Cue) -> AsyncGenerator[Utterance]:
        async with aclosing(self.inner.think(cue)) as utterances:
            async for utterance in utterances:
                yield utterance
