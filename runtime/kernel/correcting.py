"""The operator's corrections. They change what is written about the world, and never what anyone did or said."""

from tablestage.runtime.kernel.commands import CorrectFact, CorrectPersona, Refused
from tablestage.runtime.kernel.events import Amended
from tablestage.runtime.kernel.frame import Frame
from tablestage.runtime.kernel.things import Subject


def correct(frame: Frame, command: CorrectFact | CorrectPersona) -> None:
    if isinstance(command, CorrectFact):
        _fact(frame, command)
    else:
        _persona(frame, command)


def _fact(frame: Frame, command: CorrectFact) -> None:
    fact = frame.state.facts.get(command.fact)
    if fact is None:
        raise Refused("There is no such fact.")
    if fact.speaker:
        raise Refused("That is what someone said, and nobody is misquoted.")
    if command.cover is not None and fact.secret is None:
        raise Refused("Only a secret has a cover story.")
    secret = fact.secret
    if secret and command.cover is not None:
        secret = secret.model_copy(update={"cover": command.cover})
    about = fact.about if command.about is None else command.about
    new = fact.model_copy(update={"text": command.text or fact.text, "about": about, "secret": secret})
    if new != fact:
        frame.emit(Amended(fact=new))


def _persona(frame: Frame, command: CorrectPersona) -> None:
    state = frame.state
    who = state.things.get(command.who)
    if not isinstance(who, Subject) or who.id in state.players:
        raise Refused("That is no Persona. A player's character is their own.")
    if who.status == "retired":
        raise Refused(f"{who.name} has left the story for good.")
    traits = command.model_dump(include={"character", "voice", "mannerisms"}, exclude_none=True)
    fields = command.model_dump(include={"description", "role"}, exclude_none=True)
    if (new := who.model_copy(update=fields | {"personality": who.personality.model_copy(update=traits)})) != who:
        frame.emit(Amended(thing=new))
    for id, text in command.goals.items():
        if id not in state.minds[who.id].commitments:
            raise Refused(f"{who.name} no longer has that goal.")
        if text != state.commitments[id].text:
            frame.emit(Amended(commitment=state.commitments[id].model_copy(update={"text": text})))
