"""Off-screen work: when it is done, and the one question that it puts to a model."""
