"""Typed settings, logging, and the error that users are shown."""
