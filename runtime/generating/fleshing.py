"""Has the model name and describe what a plan holds. Like questions go together, so their prefix stays cached."""

from dataclasses import dataclass

from tablestage.runtime.generating.asking import Asking
from tablestage.runtime.generating.plans import Figure, Plan
from tablestage.runtime.generating.vetting import Telling

_BEATS = ("How the trouble begins", "What goes wrong next", "What is discovered next", "How it all comes to a head")


@dataclass(frozen=True)
class Outline:
    title: str
    brief: str
    chapters: list[tuple[str, str]]  # Each one's title and summary.


@dataclass(frozen=True)
class Described:
    name: str
    description: str

    @property
    def is_proper(self) -> bool:
        """As "Mara's Rest" is."""
        return self.name[:1].isupper() and self.name.split()[0].endswith("'s")

    @property
    def the(self) -> str:
        return self.name if self.is_proper else f"the {self.name}"


@dataclass(frozen=True)
class Person:
    figure: Figure
    name: str
    role: str
    description: str
    character: str
    goal: str
    secret: str
    greeting: str


@dataclass(frozen=True)
class Flesh:
    places: list[Described]
    people: list[Person]
    prize: Described
    lost: Described | None
    stakes: str
    omen: str
    alarm: str
    ending: str


async def outline_for(ask: Asking, premise: str, chapters: int) -> Outline:
    story = f"Story: {premise}"
    brief = await ask.sentence("the brief", "story", f"{story}\nWhat everyone there knows:")
    summaries: list[str] = []
    for number in range(1, chapters + 1):
        beat = _BEATS[0 if number == 1 else 3 if number == chapters else 1 + number % 2]
        so_far = "".join(f"\nSo far: {each}" for each in summaries[-1:] if each)
        summaries.append(await ask.sentence(f"chapter {number}'s summary", "story", f"{story}{so_far}\n{beat}:"))
    title = await ask.name("the title", "title", story, premise)
    titles = [
        await ask.name(f"chapter {number}'s title", "title", f"Story: {summary or premise}", f"Chapter {number}")
        for number, summary in enumerate(summaries, 1)
    ]
    return Outline(title, brief, list(zip(titles, summaries, strict=True)))


async def flesh_for(ask: Asking, plan: Plan, about: str) -> Flesh:
    story = f"Story: {about}\n"
    sites = [
        await ask.name(f"place {number}", "place", f"{story}A place {site.kind}:", site.plain)
        for number, site in enumerate(plan.sites, 1)
    ]
    places = [
        Described(
            name, await ask.sentence(f"the look of {name}", "scene", f"{story}Describe the {name}.", "It is quiet.")
        )
        for name in sites
    ]
    goods = [await ask.name("the prize", "thing", f"{story}A precious object that everyone wants:", "prize")]
    if plan.way == "favour":
        goods.append(await ask.name("the lost thing", "thing", f"{story}A keepsake that someone has lost:", "keepsake"))
    things = [
        Described(name, await ask.sentence(f"the look of the {name}", "looks", f"{story}Describe the {name}."))
        for name in goods
    ]
    people = await _people(ask, plan, story, sites)
    stakes = await ask.sentence("the stakes", "story", f"{story}Why the {goods[0]} matters:")
    omen = await ask.sentence("the omen", "event", f"{story}At the {sites[plan.cache]}, {plan.omen}.")
    alarm = await ask.sentence(
        "the alarm", "event", f"{story}At the {sites[-1]}, the {goods[0]} is taken, and danger wakes."
    )
    ending = await ask.sentence(
        "the ending", "event", f"{story}At the {sites[plan.altar or 0]}, the {goods[0]} brings success."
    )
    return Flesh(places, people, things[0], things[1] if things[1:] else None, stakes, omen, alarm, ending)


async def _people(ask: Asking, plan: Plan, story: str, sites: list[str]) -> list[Person]:
    figures, sexes = plan.figures, ["woman" if each.pronoun == "she" else "man" for each in plan.figures]
    names = [
        await ask.name(
            f"the {each.part}", "person", f"A {sex}'s name that starts with {each.initial}:", each.part.title()
        )
        for each, sex in zip(figures, sexes, strict=True)
    ]
    roles = [
        await ask.name(f"{name}'s role", "role", f"{story}The job of someone at the {sites[each.at]}:", "local")
        for each, name in zip(figures, names, strict=True)
    ]
    asked: dict[Telling, list[tuple[str, str]]] = {
        kind: [] for kind in ("looks", "character", "goal", "secret", "greeting")
    }
    for each, sex, role in zip(figures, sexes, roles, strict=True):
        asked["looks"].append((f"{story}Describe {each.age} {sex}, a {role}.", f"{each.age.capitalize()} {sex}."))
        asked["character"].append((f"A {each.temper} {role}.", f"You are {each.temper}."))
        asked["goal"].append((f"{story}A {role} who longs for {each.longing}.", f"You want {each.longing}."))
        asked["secret"].append((f"{story}A {role} hides {each.shame}.", f"You are hiding {each.shame}."))
        asked["greeting"].append((f"A {each.temper} {role} says:", ""))
    told = [
        [await ask.sentence(f"{name}'s {kind}", kind, *each) for name, each in zip(names, givens, strict=True)]
        for kind, givens in asked.items()
    ]
    return [Person(*each) for each in zip(figures, names, roles, *told, strict=True)]
