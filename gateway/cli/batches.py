"""`tablestage simulate`."""

import typer

app = typer.Typer()
