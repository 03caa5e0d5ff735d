"""The ways in for outside agents: their endpoint, their tokens, a Python client, and MCP."""
