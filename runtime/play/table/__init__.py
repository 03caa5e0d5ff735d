"""The World: the single writer of each table."""
