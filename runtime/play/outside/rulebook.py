"""The rules engine's part of an observation: the sheet, and its actions as verbs."""

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import cast

from tablestage.proto import agents as a
from tablestage.proto import messages as m
from tablestage.runtime.kernel.fates import Stage
from tablestage.runtime.kernel.percepts import Scene
from tablestage.runtime.kernel.sheets import Action
from tablestage.runtime.kernel.things import Opaque
from tablestage.runtime.play.outside.capabilities import RULES_ACTIONS, RULES_SHEET
from tablestage.runtime.play.outside.naming import Names, sheet_with_names, with_names
from tablestage.runtime.rules.engine import EngineError
from tablestage.runtime.rules.resolver import Resolver


@dataclass(frozen=True)
class Page:
    actions: dict[str, Action] = field(default_factory=dict)
    sheet: a.Sheet | None = None
    schema: Opaque | None = None
    warning: str = ""


class Rulebook:
    """It asks the engine again only when what the engine would be told has changed."""

    def __init__(self, resolver: Resolver) -> None:
        self._resolver = resolver
        self._last: tuple[object, Page] = None, Page()

    async def page(self, stage: Stage | None, granted: Collection[str]) -> Page:
        with_sheet, with_actions = RULES_SHEET.name in granted, RULES_ACTIONS.name in granted
        if stage is None or not (with_sheet or with_actions):
            return Page()
        if self._last[0] != (asked := (stage, with_sheet, with_actions)):
            try:
                self._last = asked, await self._ask(stage, with_sheet, with_actions)
            except EngineError as error:  # Whatever needs no rules goes on.
                return Page(warning=str(error))
        return self._last[1]

    async def _ask(self, stage: Stage, with_sheet: bool, with_actions: bool) -> Page:
        portrait = await self._resolver.portrait(stage) if with_sheet else None
        listed = (portrait or await self._resolver.repertoire(stage)).actions if with_actions else ()
        actions = {f"rules.{with_names(each.id, stage)}": each for each in listed}
        if portrait is None:
            return Page(actions)
        values = cast(Opaque, sheet_with_names(portrait.sheet, stage))
        figures = [m.Figure(**vars(each)) for each in portrait.figures]
        return Page(actions, a.Sheet(values=values, look=portrait.look, figures=figures), portrait.schema)


def verbs_in(page: Page, scene: Scene, not_now: str) -> list[a.Verb]:
    names, people = Names(scene), scene.group("people")
    aims = {
        "nobody": [],
        "foe": [seen for seen in people if scene.foes is None or seen.id in scene.foes],
        "friend": [scene.actor, *(seen for seen in people if seen.id not in (scene.foes or ()))],
    }
    return [
        a.Verb(
            name=name,
            source="rules",
            hint=": ".join(filter(None, (action.name, action.detail))),
            targets=names.all([seen for seen in aims[action.aim] if not (action.others_only and seen is scene.actor)]),
            most_targets=0 if action.aim == "nobody" else action.most_targets,
            unavailable=not_now or action.unavailable,
        )
        for name, action in page.actions.items()
        if action.aim == "nobody" or aims[action.aim]
    ]
