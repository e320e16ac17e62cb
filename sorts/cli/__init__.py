"""The `sorts` command. Each subcommand imports what it needs only when it runs, so the rest start fast."""

import gc
import sys
from io import TextIOWrapper
from typing import Annotated

import typer

from sorts import __version__
from sorts.cli.check import check
from sorts.cli.counters import counters
from sorts.cli.match import match
from sorts.cli.new import new
from sorts.cli.play import play
from sorts.cli.run import run
from sorts.cli.setup import setup
from sorts.cli.test import test
from sorts.cli.train import train
from sorts.cli.tune import tune
from sorts.cli.view import view
from sorts.cli.why import why
from sorts.errors import UserError

app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)
app.command()(play)
app.command()(match)
app.command()(tune)
app.command()(train)
app.command()(counters)
app.command()(run)
app.command()(check)
app.command()(test)
app.command()(new)
app.command()(view)
app.command()(why)
app.command()(setup)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"sorts {__version__}")
        raise typer.Exit


@app.callback()
def options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Play real-time-strategy games with Soar rules."""


def main() -> None:
    gc.set_threshold(100_000)  # imports and games make many objects that last, and few cycles
    if isinstance(sys.stdout, TextIOWrapper):  # users' names and text may not fit the locale's encoding
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app(prog_name="sorts")
    except UserError as error:
        print(error, file=sys.stderr)
        sys.exit(error.status)
