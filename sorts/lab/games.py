"""The games by name."""

from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from sorts.errors import UsageError, suggestion

if TYPE_CHECKING:
    from sorts.games.orts import Scenario

GAMES = ("mining", "tanks", "full")
DEFAULT_OPPONENTS = {"mining": "bot:nearest", "tanks": "bot:charge", "full": "bot:turtle"}


def load_game(game: str, map: str | PathLike[str] | None = None) -> "Scenario":
    from sorts.games.orts import load_scenario

    if game not in GAMES:
        raise UsageError(
            f"There is no game {game!r}.{suggestion(game, GAMES)} The games are: {', '.join(GAMES)}."
        )
    return load_scenario(game, None if map is None else Path(map))
