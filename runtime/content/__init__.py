"""Packs: reading them, and making a world from one."""
