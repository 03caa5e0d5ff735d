"""Model clients and servers. Knows no game."""
