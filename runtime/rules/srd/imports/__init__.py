"""Reads characters and creatures from our own JSON and from other programs' files. See docs/importing.md."""
