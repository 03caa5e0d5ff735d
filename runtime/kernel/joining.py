"""A player's character enters the story."""

from collections import Counter

from tablestage.runtime.kernel import events as e
from tablestage.runtime.kernel import vocabulary as v
from tablestage.runtime.kernel.commands import Join, Refused
from tablestage.runtime.kernel.declaring import introduce, teach
from tablestage.runtime.kernel.effects import bring_about
from tablestage.runtime.kernel.equipping import equip
from tablestage.runtime.kernel.frame import Frame
from tablestage.runtime.kernel.names import name_key, name_words
from tablestage.runtime.kernel.things import Commitment, Knowledge, Subject

MOST_PLAYERS = 8


def join(frame: Frame, command: Join) -> None:
    state, character, outfit = frame.state, command.character, frame.state.campaign.outfit
    if not name_key(character.name):
        raise Refused("A name needs a word in it.")
    # Someone must be able to say which of the two they mean.
    words = set(name_words(character.name))
    for other in (state.get(id, Subject) for id in state.minds if id != command.part):
        if any(words <= set(name_words(name)) for name in (other.name, *other.aliases)):
            raise Refused("Someone in this story already goes by that name. Choose another.")
    if command.part:
        frame.emit(e.Recast(who=state.get(command.part, Subject).id, character=character, by_agent=command.by_agent))
        if command.build:
            equip(frame, command.part, command.build)
        return
    if state.named("subject", character.name):
        raise Refused("Someone in this story has gone by that name. Choose another.")
    if state.phase != "active":
        raise Refused("The story has ended.")
    if command.replaces:
        frame.emit(e.Retired(who=state.get(command.replaces, Subject).id, dead=True))
    if len(party := state.party()) >= MOST_PLAYERS:
        raise Refused(f"The table is full: it has {MOST_PLAYERS} players. Ask for a spectator's link.")
    place = next((place for place, _ in Counter(each.place for each in party).most_common(1)), outfit.start)
    newcomer = Subject(
        **dict(character),
        proper=True,
        controller="agent" if command.by_agent else "human",
        role=outfit.role,
        sheet=outfit.sheet,
        stat_block_ref=outfit.stat_block_ref,
        place=place,
    )
    id = frame.roles["actor"] = introduce(frame, newcomer)
    for fact in outfit.knows:
        teach(frame, [id], fact, Knowledge(source="background"))
    for goal in outfit.goals:
        frame.emit(e.Committed(commitment=Commitment(id=state.next_id(), kind="goal", who=id, text=goal)))
    bring_about(frame, [v.Mint(mint=resource, count=count) for resource, count in outfit.goods.items()])
    if command.build:
        equip(frame, id, command.build)
    frame.tell([id], state.campaign.opening)
    frame.tell(frame.others(), "{actor} joins the party.")
    bring_about(frame, [v.Describe(describe="here")])
