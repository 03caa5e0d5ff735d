"""Thin Ray shells and their wiring."""
