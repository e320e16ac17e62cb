"""Play one game."""

from collections.abc import Callable, Mapping
from inspect import signature
from os import PathLike, fspath
from pathlib import Path
from typing import ParamSpec

from sorts.errors import UsageError
from sorts.events import Listener
from sorts.lab.contest import Contest
from sorts.lab.games import DEFAULT_OPPONENTS, load_game
from sorts.lab.players import Entrant, Output, load_player
from sorts.lab.result import Result

Name = str | PathLike[str]
_P = ParamSpec("_P")


def prepare(
    game: str,
    agent: Name | Entrant | None = None,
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
) -> Contest:
    """Set up a game of `mining`, `tanks`, `full` or `microrts`. `play` also plays it, and returns its result.

    `agent` and `opponent` are named as on the command line, and default to the game's own agent and its first
    bot. `settings` are the agent's, as `--set` gives them. `output` receives what the rules write.
    `replay` is a file to record the game in, and `fog` adds fog of war to a map that has none.
    """
    scenario = load_game(game, map, fog)
    agent = agent or game
    entrants = [
        load_player(fspath(agent), engine, settings, game) if isinstance(agent, str | PathLike) else agent
    ]
    if len(set(scenario.teams)) > 1:
        entrants.append(load_player(fspath(opponent or DEFAULT_OPPONENTS[game]), engine, game=game))
    elif opponent is not None:
        raise UsageError(
            "This game is played alone, so it takes no opponent. Compare players with `sorts match`."
        )
    path = None if replay is None else Path(replay)
    return Contest(game, scenario, entrants, seed, ticks, seat, listener, output, replay=path)


def _played_out(start: Callable[_P, Contest]) -> Callable[_P, Result]:
    """`play` takes just what `prepare` does, and says so to `help` and to type checkers."""

    def play(*args: _P.args, **kwargs: _P.kwargs) -> Result:
        with start(*args, **kwargs) as contest:
            while not contest.world.over:
                contest.step()
            return contest.result()

    play.__qualname__, play.__doc__ = "play", start.__doc__
    vars(play)["__signature__"] = signature(start).replace(return_annotation=Result)
    return play


play = _played_out(prepare)
