"""`map.` and `token.`: where things are, with nothing of how to draw them. On a grid, x grows east and y south."""

from typing import Literal

from pydantic import Field

from tablestage.proto.messages.envelope import Line, Part, Payload


class MapPlace(Part):
    name: str
    visited: bool
    """If not, the reader has only seen the way to it."""
    here: bool = False
    party: list[str] = []
    """The others of the party whom the reader knows to be there."""
    line: str = ""
    """What to send as `narrative.player_input` to go there by known ways, or the first eight of them."""


class MapWay(Part):
    start: str
    end: str
    direction: Literal["north", "south", "east", "west", "up", "down", "in", "out"] | None = None
    """From the start."""
    door: str = ""


class MapPlaces(Payload):
    """The places that the reader has discovered. Sent as they change, to a client that connects with `map=true`."""

    type = "map.places"
    places: list[MapPlace] = []
    ways: list[MapWay] = []


class MapRoom(Part):
    """As much of a room as the reader has seen."""

    x: int
    y: int
    width: int
    height: int
    adjoins: list[int] = []
    """By their index, the rooms that a known corridor leads to."""


class MapToken(Part):
    name: str
    x: int
    y: int
    facing: Literal["north", "east", "south", "west", "northeast", "southeast", "southwest", "northwest"]
    side: Literal["ally", "foe", "bystander"]
    own: bool = False
    current: bool = False
    status: Literal["able", "down", "dead"] = "able"


class MapMove(Part):
    x: int
    y: int
    feet: int
    dash: bool = False


class MapGrid(Payload):
    """What the reader sees or remembers of their fight's grid. Sent as `map.places` is. With no rows, there is none."""

    type = "map.grid"
    left: int = 0
    top: int = 0
    """With `left`, the square that the rows start at. They cover only what is known."""
    rows: list[str] = []
    """A character for each square: `.` floor, `#` wall, `o` pillar, and a space for the unknown."""
    sight: list[str] = []
    """The same shape, with `*` for each square that is in sight now, and a space for the rest."""
    square_feet: int = 5
    rooms: list[MapRoom] = []
    tokens: list[MapToken] = []
    """Those in sight."""
    movement: int = 0
    """On the reader's turn, the feet that they have left."""
    moves: list[MapMove] = []
    """And the squares that they can go to."""


class MoveRequest(Payload):
    """Moves the sender's token. It is stored, acknowledged and closed as a `narrative.player_input` is."""

    type = "token.move_request"
    x: int = Field(ge=0, le=9999)
    y: int = Field(ge=0, le=9999)
    token: Line = Field(default="", max_length=80)
    """Its name. Without it, the sender's own."""
    dash: bool = False
    """Whether to take the rules' action for moving further."""

    @property
    def line(self) -> str:
        return " ".join(filter(None, ("dash" if self.dash else "move", self.token, f"to {self.x},{self.y}")))
