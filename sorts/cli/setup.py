"""`sorts setup`: fetch a game's engine."""

import sys
from typing import Annotated

import typer

from sorts.errors import UsageError


def setup(game: Annotated[str, typer.Argument(metavar="GAME", help="microrts.", show_default=False)]) -> None:
    """Install the microRTS engine into your cache folder, unless it is there."""
    if game.lower() != "microrts":
        raise UsageError(f"Only microrts needs setting up, not {game!r}.")
    from sorts.games.microrts import install, process

    install.require_java()
    if not install.is_whole(install.home()):
        print(f"Fetching {install.PACKAGE} (6 MB; the engine is under the GPL).", file=sys.stderr)
        install.install()
    process.EngineProcess().end()  # a Java that is found may still be too old, or broken
    print(f"microRTS is ready, in {install.home()}")
