"""The operator's listener. It shares no route, token or dispatcher with the players'."""
