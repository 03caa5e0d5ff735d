"""Outside agents: programs that play one subject through the agent protocol, with or without a socket."""
