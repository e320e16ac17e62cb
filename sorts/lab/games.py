"""The games by name."""

from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from sorts.errors import UsageError, UserError, suggestion

if TYPE_CHECKING:
    from sorts.games.microrts.game import MicroRTS
    from sorts.games.microrts.scenario import GridScenario
    from sorts.games.orts import Scenario, Simulator

AnyScenario: TypeAlias = "Scenario | GridScenario"
World: TypeAlias = "Simulator | MicroRTS"

ORTS_GAMES = ("mining", "tanks", "full")
GAMES = (*ORTS_GAMES, "microrts")
DEFAULT_OPPONENTS = {
    "mining": "bot:nearest",
    "tanks": "bot:charge",
    "full": "bot:turtle",
    "microrts": "bot:WorkerRush",
}


def load_game(game: str, map: str | PathLike[str] | None = None, fog: bool = False) -> AnyScenario:
    """`fog` adds fog of war to a map that has none."""
    if game != "microrts":
        scenario = load_orts(game, map, GAMES)
        return scenario.model_copy(update={"fog": True}) if fog else scenario
    from sorts.games.microrts.scenario import load_scenario

    return load_scenario(None if map is None else Path(map), fog)


def load_orts(
    game: str, map: str | PathLike[str] | None = None, offered: tuple[str, ...] = ORTS_GAMES
) -> "Scenario":
    from sorts.games.orts import load_scenario

    if game not in ORTS_GAMES:
        raise UsageError(
            f"There is no game {game!r}.{suggestion(game, offered)} The games are: {', '.join(offered)}."
        )
    if map is not None and Path(map).suffix.lower() == ".xml":
        raise UserError(f"{map}: an XML map is for microrts. {game} takes a .toml scenario.")
    return load_scenario(game, None if map is None else Path(map))


def open_world(scenario: AnyScenario, seed: int, ticks: int | None) -> World:
    from sorts.games.orts import Scenario, Simulator

    if isinstance(scenario, Scenario):
        return Simulator(scenario, seed, ticks)
    from sorts.games.microrts.game import MicroRTS

    return MicroRTS(scenario, seed, ticks)
