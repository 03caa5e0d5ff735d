"""The player protocol: JSON frames on one WebSocket. Unknown fields are ignored, in both directions.

`asyncapi.json` is generated from these models and their docstrings.
"""

from tablestage.proto.messages.audio import (
    AudioCancel,
    AudioChunk,
    AudioEnd,
    AudioFinal,
    AudioPartial,
    AudioStart,
    AudioStatus,
    Recording,
)
from tablestage.proto.messages.character import (
    Action,
    CreateCharacter,
    Fight,
    Fighter,
    Figure,
    Item,
    Member,
    Sheet,
    View,
)
from tablestage.proto.messages.dice import Die, Modifier, RollPending, RollResult, RollReveal, RollSeed, ToolResult
from tablestage.proto.messages.envelope import (
    FRAMES_A_SECOND,
    FRAMES_AT_ONCE,
    MAX_FRAME,
    MAX_LINE,
    PROTOCOL_VERSION,
    Frame,
    Line,
    Number,
    Part,
    Payload,
    Pronoun,
    Role,
    TurnStatus,
)
from tablestage.proto.messages.images import Picture
from tablestage.proto.messages.story import (
    Accepted,
    Closed,
    Happening,
    Narrated,
    PlayerInput,
    Prose,
    Question,
    Read,
    Refused,
    Speech,
    Waiting,
    Wording,
)
from tablestage.proto.messages.system import (
    Card,
    Error,
    Hidden,
    Interrupted,
    Note,
    Notice,
    Page,
    PageRequest,
    ReadyMade,
    SafetyFlag,
    Voice,
    Welcome,
)

__all__ = [
    "FRAMES_AT_ONCE", "FRAMES_A_SECOND", "FROM_HOST", "FROM_PLAYER", "MAX_FRAME", "MAX_LINE", "PROTOCOL_VERSION",
    "Accepted", "Action", "AudioCancel", "AudioChunk", "AudioEnd", "AudioFinal", "AudioPartial", "AudioStart",
    "AudioStatus", "Card", "Closed", "CreateCharacter", "Die", "Error", "Fight", "Fighter", "Figure", "Frame",
    "Happening", "Hidden", "Interrupted", "Item", "Line", "Member", "Modifier", "Narrated", "Note", "Notice",
    "Number", "Page", "PageRequest", "Part", "Payload", "Picture", "PlayerInput", "Pronoun", "Prose", "Question",
    "Read", "ReadyMade", "Recording", "Refused", "Role", "RollPending", "RollResult", "RollReveal", "RollSeed",
    "SafetyFlag", "Sheet", "Speech", "ToolResult", "TurnStatus", "View", "Voice", "Waiting", "Welcome", "Wording",
]  # fmt: skip

FROM_PLAYER: tuple[type[Payload], ...] = (
    PlayerInput, CreateCharacter, SafetyFlag, PageRequest, RollReveal, AudioStart, AudioChunk, AudioEnd, AudioCancel,
)  # fmt: skip
FROM_HOST = tuple(each for each in Payload.__subclasses__() if each not in FROM_PLAYER)
