"""The model servers that a host runs: where they go, who keeps them alive, and whose call goes to which."""
