"""Reads a game master's notes by code: what anyone may see, what play can reveal, and what a Persona may be told."""
