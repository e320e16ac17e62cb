"""Play one game."""

from collections.abc import Mapping
from os import PathLike, fspath
from pathlib import Path

from sorts.errors import UsageError
from sorts.events import Listener
from sorts.lab.contest import Contest
from sorts.lab.games import DEFAULT_OPPONENTS, load_game
from sorts.lab.players import Entrant, Output, load_player
from sorts.lab.result import Result

Name = str | PathLike[str]


def play(
    game: str,
    agent: Name | None = None,
    opponent: Name | None = None,
    seed: int = 0,
    *,
    map: Name | None = None,
    ticks: int | None = None,
    settings: Mapping[str, object] | None = None,
    engine: str = "native",
    seat: int = 0,
    listener: Listener | None = None,
    output: Output | None = None,
    replay: Name | None = None,
    fog: bool = False,
) -> Result:
    """Play `mining`, `tanks`, `full` or `microrts` to its end.

    `agent` and `opponent` are named as on the command line, and default to the game's own agent and its first
    bot. `settings` are the agent's, as `--set` gives them. `output` receives what the rules write.
    `replay` is a file to record the game in, and `fog` adds fog of war to a map that has none.
    """
    with prepare(
        game, agent, opponent, seed, map, ticks, settings, engine, seat, listener, output, replay, fog
    ) as contest:
        while not contest.world.over:
            contest.step()
        return contest.result()


def prepare(
    game: str,
    agent: Name | Entrant | None = None,
    opponent: Name | None = None,
    seed: int = 0,
    map: Name | None = None,
    ticks: int | None = None,
    settings: Mapping[str, object] | None = None,
    engine: str = "native",
    seat: int = 0,
    listener: Listener | None = None,
    output: Output | None = None,
    replay: Name | None = None,
    fog: bool = False,
) -> Contest:
    """The same game, before its first tick."""
    scenario = load_game(game, map, fog)
    agent = agent or game
    entrants = [load_player(fspath(agent), engine, settings) if isinstance(agent, str | PathLike) else agent]
    if len(set(scenario.teams)) > 1:
        entrants.append(load_player(fspath(opponent or DEFAULT_OPPONENTS[game]), engine))
    elif opponent is not None:
        raise UsageError(
            "This game is played alone, so it takes no opponent. Compare players with `sorts match`."
        )
    path = None if replay is None else Path(replay)
    return Contest(game, scenario, entrants, seed, ticks, seat, listener, output, replay=path)
