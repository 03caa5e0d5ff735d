"""What the World tells an image provider."""

from tablestage.runtime.play.table.tables import Tables


class Studio(Tables):
    pass
