"""Dice and the rules behind checks and attacks."""
