"""What a player or an agent is told when their table can't be opened. The error itself is the operator's to read."""

import structlog

from tablestage.config.errors import UserError
from tablestage.runtime.play.table.drafts import StillADraft
from tablestage.runtime.store.interface import Missing


def why_unavailable(error: UserError) -> str:
    if isinstance(error, StillADraft):
        return "This world is still a draft. Its host must activate it."
    if isinstance(error, Missing):
        return "The host has put this table away, or is restoring it from a backup. Open it again in a moment."
    structlog.get_logger().warning("a table can't be opened", reason=str(error))
    return "This table can't be opened. The host's log says why."
