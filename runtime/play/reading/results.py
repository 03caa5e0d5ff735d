"""What a line was read as."""

from typing import Literal

from tablestage.runtime.kernel.commands import Act
from tablestage.runtime.kernel.percepts import Manner
from tablestage.runtime.kernel.things import Frozen, Id


class Part(Frozen):
    """A stretch of the line that is one act: speech, or one clause."""

    text: str
    speech: bool = False
    lead: str = ""  # For speech, the words that say how and to whom: "I whisper to Mara".
    manner: Manner = "aloud"
    starred: bool = False  # Between asterisks, so never speech.
    continues: bool = False  # In one sentence with the clause before it.


class Ask(Frozen):
    """A question about one act: which thing has a `role`, or, with none, whether the act is meant at all."""

    text: str
    act: Act | None = None
    role: str | None = None
    options: tuple[Id, ...] = ()


class Absent(Frozen):
    phrase: str
    verb: str


class Reading(Frozen):
    """Acts in order, then what stopped the reading, if anything, and the parts that have not been read.

    With a question, the acts wait for its answer. With neither a question nor something absent, the rest is read once
    the acts have changed the scene.
    """

    written: str = ""
    acts: tuple[Act, ...] = ()
    ask: Ask | None = None
    absent: Absent | None = None
    rest: tuple[Part, ...] = ()


Topic = Literal["help", "options", "look", "inventory", "self", "time", "knowledge", "recap", "unknown"]


class Aside(Frozen):
    """An out-of-character question."""

    topic: Topic
    about: str = ""
