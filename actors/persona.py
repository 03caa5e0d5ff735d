"""The Persona actor. There are many of it, so it has a module of its own that imports little."""

from collections.abc import AsyncGenerator
from contextlib import aclosing

from tablestage.actors.remote import Shell
from tablestage.config.settings import Settings
from tablestage.inference.fleet.access import Access
from tablestage.inference.lanes import Models
from tablestage.inference.recording import Recorded
from tablestage.runtime.batches.policies import Batched, PolicyPersona
from tablestage.runtime.play.personas.persona import Cue, Persona, Utterance
from tablestage.runtime.play.prompting import Prompts


class PersonaActor(Shell):
    def __init__(self, settings: Settings, access: Access, batch: Batched | None) -> None:
        super().__init__(settings)
        models, prompts = (Recorded if batch else Models)(settings, access), Prompts(settings)
        policy = batch.policy if batch else None
        self.inner = PolicyPersona(models, prompts, policy.load()) if policy else Persona(models, prompts)

    async def think(self, cue: Cue) -> AsyncGenerator[Utterance]:
        async with aclosing(self.inner.think(cue)) as utterances:
            async for utterance in utterances:
                yield utterance
