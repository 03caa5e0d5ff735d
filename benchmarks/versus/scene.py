"""The scene that both systems play: its people, the player's lines, and what each character answers."""

import json
import random
from pathlib import Path

from tests.standin import lane_of, text_of
from versus.meter import Body, usual_reply

PREMISE = "It is a wet evening at the Drovers' Rest, an inn on the hill road. Tamsin, a carrier, has just come in."
PLAYER = "Tamsin"
# Each one's trade and goal.
CAST = {
    "Anselm": ("innkeeper", "You want a quiet house and every bill paid."),
    "Brida": ("drover", "You want to learn who stole your cattle."),
    "Corwin": ("pedlar", "You want to sell your stock before the fair."),
}

_TOPICS = """the harvest, the old bridge, the new tax, the floods, the miller, the wolves, the fair, the dry well,
the bishop, the stolen cattle, the north road, the toll, the fever, the quarry, the wedding, the soldiers, the ferry"""
# Speech, a gesture with speech, and prose that Tablestage needs a model call to read.
_FORMS = (
    '"What do you all make of {}?"',
    '*leans closer* "Has anyone here had word of {}?"',
    "some news of {} from everyone at last",
)
_PARTS = (
    "My cousin, The old reeve, A tinker from the coast, Our neighbour, That young shepherd, The smith's widow, "
    "A stranger in grey, The parson, One of the carters, My late father, The baker's girl, Half the valley",
    "swore it would end badly, lost good money over it, laughed at the very idea, wrote to the sheriff, "
    "would not speak of it, saw it coming, blamed the weather, told another story, went up to look, made a song of it",
    "last spring, only yesterday, before the frost, at the market, years ago, on Sunday, over supper, this morning",
    "I would keep, You might hold, We should put, Better to leave, Nobody wants, It pays to have, Try to get",
    "a lantern, dry boots, a few pennies, a stout stick, some bread, a fast horse, a good dog, a spare rope",
    "close at hand, by the door, for the road, out of sight, until morning, for the winter, under the bed",
)


def line(turn: int) -> str:
    topics = " ".join(_TOPICS.split()).split(", ")
    return _FORMS[(turn - 1) % len(_FORMS)].format(topics[(turn - 1) % len(topics)])


def _written(parts: tuple[str, ...], count: int = 200) -> list[str]:
    """Both systems drop repeats, so no sentence has two phrases in common with one of the last few turns'."""
    chance, picks = random.Random(1), []
    while len(picks) < count:
        pick = [chance.choice(part.split(", ")) for part in parts]
        if pick not in picks and all(len({*pick} & {*earlier}) < 2 for earlier in picks[-24:]):
            picks.append(pick)
    return [" ".join(pick) + "." for pick in picks]


_ANSWERS = list(zip(_written(_PARTS[:3]), _written(_PARTS[3:]), strict=True))


def sentences(turn: int, name: str) -> tuple[str, str]:
    return _ANSWERS[(turn - 1) * len(CAST) + list(CAST).index(name)]


def reply(turn: int, name: str) -> str:
    return '"{} {}"'.format(*sentences(turn, name))


def tablestage_reply(turn: int, body: Body) -> str:
    if lane_of(body) != "persona":
        return usual_reply(body)
    return reply(turn, next(name for name in CAST if f"You are {name}," in text_of(body)))


def concordia_reply(turn: int, body: Body) -> str:
    prompt = text_of(body).rstrip()
    if name := next((name for name in CAST if prompt.endswith(f"Answer: {name}")), None):
        return reply(turn, name)
    # The game master is told to retell an event with its speech verbatim. The shortest way is to add nothing.
    return prompt.rpartition("Putative event to resolve:")[2].partition("\n")[0].strip()


def check_seen(system: str, turn: int, seen: str) -> None:
    """A turn that lost a reply would look cheap."""
    if lost := [name for name in CAST if not all(each in seen for each in sentences(turn, name))]:
        raise RuntimeError(f"In turn {turn} of {system}, the player did not get the whole reply of {lost[0]}: {seen}")


def write_pack(folder: Path) -> Path:
    def write(path: str, **fields: object) -> None:
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(f"---\n{json.dumps(fields)}\n---\n", encoding="utf-8")

    write("campaign.md", id="inn", start="inn", brief=PREMISE, player={"name": PLAYER, "role": "carrier"})
    write("locations/inn.md", id="inn")
    sample = {"heard": "Cold today.", "reply": '"Cold enough. Come in by the fire."'}
    for name, (role, goal) in CAST.items():
        write(f"npcs/{name}.md", id=name.lower(), name=name, location="inn", role=role, goals=[goal], samples=[sample])
    return folder
