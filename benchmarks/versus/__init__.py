"""The parts of versus_concordia.py."""
