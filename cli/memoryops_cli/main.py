"""The `memoryops` command."""

import sys
from typing import Annotated

import typer

from memoryops import __version__
from memoryops.platform.errors import MemoryOpsError
from memoryops_cli import local_commands, memory_commands
from memoryops_cli.api import ApiError
from memoryops_cli.archive import commands as archive
from memoryops_cli.connect import connect
from memoryops_cli.demo.smoke import smoke
from memoryops_cli.display import plain
from memoryops_cli.history import history
from memoryops_cli.importers.commands import app as importers
from memoryops_cli.review import review
from memoryops_cli.sync.command import sync

app = typer.Typer(no_args_is_help=True, pretty_exceptions_enable=False)
app.command()(local_commands.serve)
app.command()(memory_commands.remember)
app.command()(memory_commands.ask)
app.command()(connect)
app.command()(sync)
app.command()(review)
importers.command("archive")(archive.import_archive)
app.add_typer(importers, name="import")
app.command()(archive.export)
app.command()(archive.verify)
app.command()(history)
app.command()(local_commands.setup)
app.command()(local_commands.demo)
app.command("eval")(local_commands.evaluate)
app.command()(smoke)


def _show_version(asked: bool) -> None:
    if asked:
        print(f"memoryops {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    """The control plane for what an engineering team's AI agents remember."""


def main() -> None:
    try:
        app()
    except (ApiError, MemoryOpsError) as error:
        sys.exit(f"Error: {' '.join(plain(str(error)).split())}")
