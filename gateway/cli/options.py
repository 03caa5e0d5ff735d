"""The options that commands share. They may stand before the command or after it."""

from pathlib import Path
from typing import Annotated, Any

import typer

from tablestage.config.loading import Loaded, load
from tablestage.config.logs import configure_logs
from tablestage.config.settings import Settings

Pack = Annotated[str | None, typer.Argument(help="A pack's folder, or a shipped pack's name.", show_default=False)]
World = Annotated[str | None, typer.Option(help="Made if new, resumed if not. Defaults to the pack's id.")]
DataDir = Annotated[Path | None, typer.Option(help="Where worlds are kept.")]
Config = Annotated[Path | None, typer.Option(help="A TOML settings file.", envvar="TABLESTAGE_CONFIG")]
Model = Annotated[str | None, typer.Option(help="A hub name or path; with --model-url, the server's name for it.")]
ModelUrl = Annotated[str | None, typer.Option(help="A running server with the OpenAI chat API.")]
Port = Annotated[int | None, typer.Option(help="The players' port. 0 takes any that is free.")]
Listen = Annotated[str | None, typer.Option(help="The IP address that players connect to. Loopback by default.")]
PublicUrl = Annotated[str | None, typer.Option(help="The address that players' browsers use, as behind a proxy.")]


def settings_of(context: typer.Context, log_level: str = "warning", **flags: Any) -> Settings:
    return loaded_for(context, log_level, **flags).settings


def loaded_for(context: typer.Context, log_level: str, **flags: Any) -> Loaded:
    flags = (context.find_root().obj or {}) | {name: value for name, value in flags.items() if value is not None}
    loaded = load(flags.pop("config", None), flags)
    settings = loaded.settings.model_copy(update={"log_level": loaded.settings.log_level or log_level})
    configure_logs(settings.log_level or log_level, settings.log_file)
    return Loaded(settings, loaded.sources)
