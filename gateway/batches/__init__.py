"""Starting a batch of simulated sessions, and showing how it goes. `tablestage.gateway.research` is the way in."""
