"""Builds the scene of an interpretation case in the real kernel."""

from tablestage.runtime.kernel import commands as c
from tablestage.runtime.kernel.apply import apply
from tablestage.runtime.kernel.decide import decide
from tablestage.runtime.kernel.perception import scene_of
from tablestage.runtime.kernel.state import State
from tablestage.runtime.kernel.things import Place, Resource, Route, Subject
from tablestage.runtime.kernel.vocabulary import Mint


def scene_from(spec, focus=()):
    state = State()

    def run(command):
        for event in decide(state, command):
            apply(state, event)

    def add(thing):
        run(c.Introduce(by="operator", thing=thing))
        return state.named(thing.kind, thing.name)

    here = add(Place(name=spec["place"]))
    actor = add(Subject(name="Player", proper=True, controller="human", place=here))
    for person in spec.get("people", ()):
        add(Subject(name=person["name"], role=person.get("role") or "", proper=person["name"][0].isupper(), place=here))
    for name in spec.get("exits", ()):
        add(Route(name="", ends=(here, add(Place(name=name)))))
    for group, holder in (("carried", actor), ("lying", here), ("closed", here)):
        for name in spec.get(group, ()):
            thing = add(Resource(name=name, latch="shut" if group == "closed" else None, portable=group != "closed"))
            run(c.Decree(by="operator", effects=[Mint(mint=thing, to=holder)]))
    scene = scene_of(state, actor)
    ids = {seen.name: seen.id for seen in scene.things}
    return scene.model_copy(update={"focus": tuple(ids[name] for name in focus if name in ids)})
