"""Shipped campaigns. Content only."""
