"""Batches of simulated sessions: what an experiment is, what a session leaves behind, and what is made of that."""
