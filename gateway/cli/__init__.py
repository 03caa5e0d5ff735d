"""The `tablestage` command."""
