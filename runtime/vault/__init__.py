"""From an Obsidian vault to a draft world: reading it, drafting from it, revising the draft, and searching the rest."""
