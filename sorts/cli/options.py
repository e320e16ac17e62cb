"""The options that several subcommands share."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from sorts.errors import SettingError, UsageError, UserError

PLAYER_HELP = (
    "A bundled agent, a .soar or .py file, an agent's folder, bot:NAME, sorts2006:FILE or sorts2008:FILE."
)

Game = Annotated[
    str, typer.Argument(metavar="GAME", help="mining, tanks, full or microrts.", show_default=False)
]
Map = Annotated[
    Path | None,
    typer.Option(
        metavar="FILE",
        help="A scenario file, in place of the game's own; for microrts, an XML map or its name.",
    ),
]
Fog = Annotated[bool, typer.Option("--fog", help="Add fog of war to a map that has none.")]
Ticks = Annotated[int | None, typer.Option(min=0, help="Stop after this many ticks, at 8 to a game second.")]
Set = Annotated[
    list[str] | None,
    typer.Option(
        "--set", metavar="KEY=VALUE", help="Fix a setting or tunable of the first player. Repeatable."
    ),
]
SettingsFile = Annotated[
    Path | None,
    typer.Option(
        "--settings", metavar="FILE", help="Settings of the first player, in TOML. --set overrides them."
    ),
]
Knowledge = Annotated[
    Path | None,
    typer.Option(
        metavar="FILE", help="The first player learns from this file of earlier games, and adds to it."
    ),
]
Engine = Annotated[str, typer.Option(metavar="native|soar", help="What runs the rules.")]
NoCheck = Annotated[
    bool, typer.Option("--no-check", help="Play even if `sorts check` finds errors in the rules.")
]
Values = Annotated[
    Path | None,
    typer.Option(
        metavar="FILE", help="Start from the learned values in this rule file, and keep the new ones there."
    ),
]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON object, and nothing else.")]


@contextmanager
def given_settings(pairs: list[str] | None, file: Path | None) -> Iterator[dict[str, object]]:
    """The settings of `--settings` and `--set`. A fault that the block finds in the file's is laid to the file."""
    from sorts.files import read_toml

    saved = {} if file is None else read_toml(file)
    typed: dict[str, object] = {}
    for pair in pairs or ():
        key, equals, value = pair.partition("=")
        if not equals:
            raise UsageError(f"--set takes KEY=VALUE, such as grouping-radius=64, not {pair!r}.")
        saved.pop(key, None)  # the last one given wins, however each is spelt
        typed.pop(key, None)
        typed[key] = value.strip()
    try:
        yield saved | typed
    except SettingError as error:
        if error.key in saved:
            raise UserError(f"{file}: {error}") from None
        raise
