"""The game, without Ray or sockets."""
