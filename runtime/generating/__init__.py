"""From one line to a pack. Code decides the map, the locks and the clues; the model writes names and sentences."""
