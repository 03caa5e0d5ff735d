"""`image.`: pictures of scenes."""

from tablestage.proto.messages.envelope import Payload


class Picture(Payload):
    """The picture of the reader's scene, in place of any before it. It is sent as `character.view` is."""

    type = "image.scene"
    id: str | None = None
    """Fetch it from `/api/tables/TABLE/pictures/ID` with the reader's key. Null when the last is to be removed."""
    alt: str = ""
    """What the picture was asked to show."""
