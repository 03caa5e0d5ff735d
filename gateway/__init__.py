"""The ways in. No game logic."""
