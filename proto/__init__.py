"""Contracts between a host and its clients."""
