"""Play one game."""

from collections.abc import Callable, Mapping
from functools import partial
from inspect import signature
from os import PathLike, fspath
from pathlib import Path
from typing import ParamSpec

from sorts.errors import LayoutError, UsageError
from sorts.events import Listener
from sorts.lab.contest import Contest, collecting_seldom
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
    knowledge: Name | None = None,
    as_of: int | None = None,
    ally: Name | None = None,
) -> Contest:
    """Set up a game of `mining`, `tanks`, `full` or `microrts`. `play` also plays it, and returns its result.

    `agent` and `opponent` are named as on the command line, and default to the game's own agent and its first
    bot. `settings` are the agent's, as `--set` gives them. `output` receives what the rules write.
    `replay` is a file to record the game in, and `fog` adds fog of war to a map that has none.
    The agent learns from the file `knowledge`, and adds this game to it; with `as_of`, it recalls only so many
    games against this opponent, and adds nothing. `ally` takes the other seats of the agent's team.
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
    if ally is None and entrants[0].name == "human" and len(set(scenario.teams)) < len(scenario.teams):
        ally = game  # a person can fill only one seat
    elif ally is not None and len(set(scenario.teams)) == len(scenario.teams):
        raise UsageError("Nobody has an ally on this map. For two against two, use --map allied.toml.")
    partner = None if ally is None else load_player(fspath(ally), engine, game=game)
    path = None if replay is None else Path(replay)
    note = None
    if knowledge is not None:
        from sorts.lab.learning import Learner

        if len(entrants) == 1:
            raise UsageError("This game is played alone, so there is no opponent to keep knowledge of.")
        if path is not None and path.resolve() == Path(knowledge).resolve():
            raise UsageError(f"{path} is named twice, and would be overwritten. Choose another file.")
        learner, other = Learner(knowledge, entrants[0], game, map, as_of), entrants[1].name
        entrants[0], note = learner.briefed(other), partial(learner.note, other)
    elif as_of is not None:
        raise UsageError("--as-of goes with --knowledge.")
    try:
        contest = Contest(
            game, scenario, entrants, seed, ticks, seat, listener, output, replay=path, ally=partner
        )
    except LayoutError as error:
        raise LayoutError(f"{map or game}: {error}") from None
    contest.on_end = note
    return contest


def _played_out(start: Callable[_P, Contest]) -> Callable[_P, Result]:
    """`play` takes just what `prepare` does, and says so to `help` and to type checkers."""

    def play(*args: _P.args, **kwargs: _P.kwargs) -> Result:
        with collecting_seldom(), start(*args, **kwargs) as contest:
            while not contest.world.over:
                contest.step()
            return contest.result()

    play.__qualname__, play.__doc__ = "play", start.__doc__
    vars(play)["__signature__"] = signature(start).replace(return_annotation=Result)
    return play


play = _played_out(prepare)
