"""`tablestage mcp`, and the tokens of outside agents."""

import typer

app = typer.Typer()
