"""Play one game."""

from collections.abc import Mapping
from os import PathLike, fspath

from sorts.errors import UsageError
from sorts.events import Listener
from sorts.lab.contest import Contest
from sorts.lab.games import DEFAULT_OPPONENTS, load_game
from sorts.lab.players import Output, load_player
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
) -> Result:
    """Play `mining`, `tanks` or `full` to its end.

    `agent` and `opponent` are named as on the command line, and default to the game's own agent and its first
    bot. `settings` are the agent's, as `--set` gives them. `output` receives what the rules write.
    """
    with prepare(
        game, agent, opponent, seed, map, ticks, settings, engine, seat, listener, output
    ) as contest:
        while not contest.world.over:
            contest.step()
        return contest.result()


def prepare(
    game: str,
    agent: Name | None = None,
    opponent: Name | None = None,
    seed: int = 0,
    map: Name | None = None,
    ticks: int | None = None,
    settings: Mapping[str, object] | None = None,
    engine: str = "native",
    seat: int = 0,
    listener: Listener | None = None,
    output: Output | None = None,
) -> Contest:
    """The same game, before its first tick."""
    scenario = load_game(game, map)
    entrants = [load_player(fspath(agent or game), engine, settings)]
    if len(set(scenario.teams)) > 1:
        entrants.append(load_player(fspath(opponent or DEFAULT_OPPONENTS[game]), engine))
    elif opponent is not None:
        raise UsageError(
            "This game is played alone, so it takes no opponent. Compare players with `sorts match`."
        )
    return Contest(game, scenario, entrants, seed, ticks, seat, listener, output)
