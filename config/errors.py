"""The error that reaches a person."""


class UserError(Exception):
    """Something the user can mend. The text names the cause and the mend, and is shown without a traceback."""
