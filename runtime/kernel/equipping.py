"""Puts what the rules have made into the world: sheets, and goods, which the kernel alone keeps."""

from tablestage.runtime.kernel import events as e
from tablestage.runtime.kernel.commands import Refused
from tablestage.runtime.kernel.declaring import introduce
from tablestage.runtime.kernel.frame import Frame
from tablestage.runtime.kernel.sheets import Build, Goods
from tablestage.runtime.kernel.things import Id, Opaque, Resource, Standing


def choose_rules(frame: Frame, engine: str) -> None:
    if not frame.state.engine:
        frame.emit(e.RulesChosen(engine=engine))
    elif engine != frame.state.engine:
        raise Refused(other_rules(frame.state.engine, engine))


def other_rules(own: str, offered: str) -> str:
    return f"This world is played under the rules {own!r}, and the host's engine has {offered!r}."


def equip(frame: Frame, who: Id, build: Build) -> None:
    choose_rules(frame, build.engine)
    set_sheet(frame, who, build.sheet, build.standing)
    for goods in build.goods:
        supply(frame, who, goods)


def set_sheet(frame: Frame, who: Id, sheet: Opaque, standing: Standing) -> None:
    frame.emit(e.SheetSet(who=who, sheet=sheet, down=standing.state != "able", standing=standing))
    if standing.state == "dead" and who not in frame.state.players:
        frame.emit(e.Retired(who=who, dead=True))


def supply(frame: Frame, who: Id, goods: Goods) -> None:
    frame.emit(e.Transferred(resource=resource_for(frame, goods).id, count=goods.count, source=None, to=who))


def resource_for(frame: Frame, goods: Goods) -> Resource:
    """A namesake of something that a story turns on, or that a ruling made up, is another thing."""
    made = Resource(name=goods.name, plural=goods.plural, value=goods.value, stats=goods.stats)
    while True:
        found = frame.state.get(introduce(frame, made), Resource)
        if (
            found.value is not None
            and found.portable
            and not (found.latch or found.invented or found.id in frame.state.cases)
        ):
            return found
        made = made.model_copy(update={"name": f"ordinary {made.name}", "plural": ""})
