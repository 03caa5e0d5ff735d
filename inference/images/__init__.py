"""Image providers. They know no game: `contract.py` has all that a caller needs."""
