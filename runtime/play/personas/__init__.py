"""Personas: what each is told, and how its prose becomes acts."""
