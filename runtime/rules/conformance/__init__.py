"""Tries a rules engine as a host would use it, knowing nothing of its game. `suite` lists the checks."""
