"""Interpretation: from what someone wrote to the acts that it means."""
