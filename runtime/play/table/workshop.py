"""What the World does for the development interface."""

from tablestage.runtime.play.table.tables import Tables


class Workshop(Tables):
    pass
