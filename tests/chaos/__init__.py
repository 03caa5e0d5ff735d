"""Kills the parts of a whole host while clients play, and audits what is stored afterwards."""
