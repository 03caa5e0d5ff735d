"""The turn: interpretation, Personas, rulings and the Projector."""
