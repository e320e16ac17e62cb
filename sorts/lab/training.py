"""Soar-RL over many games. Each is an episode, and starts from the values that the last one left."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from os import fspath
from pathlib import Path

from sorts.agent import Agent
from sorts.engine.interface import INPUT_LINK
from sorts.engine.native import NativeEngine
from sorts.engine.values import keeping, require_learning, with_learned
from sorts.errors import UsageError, UserError
from sorts.lab.contest import Contest
from sorts.lab.matches.seeds import Seeds, read_seeds
from sorts.lab.players import Output, RuleEntrant, load_player
from sorts.lab.result import Result
from sorts.lab.single import Name, prepare
from sorts.middleware.schema.percepts import OUTCOME


@dataclass(frozen=True)
class Training:
    games: list[Result]
    values: dict[str, float]  # of each RL rule, after the last game
    updates: int  # in these games


def train(
    game: str,
    agent: Name,
    opponent: Name | None = None,
    seeds: Seeds = "1-100",
    *,
    values: Name | None = None,
    map: Name | None = None,
    ticks: int | None = None,
    settings: Mapping[str, object] | None = None,
    fog: bool = False,
    output: Output | None = None,
    progress: Callable[[Result], object] = lambda result: None,
) -> Training:
    """Play one game on each seed, in order, with an agent that learns. `progress` is told of each.

    `values` is a rule file. It is read first, if it exists, and replaced after every game.
    """
    numbers, entrant = read_seeds(seeds), load_player(fspath(agent), settings=settings, game=game)
    if not isinstance(entrant, RuleEntrant):
        raise UsageError(f"{entrant.name} cannot be trained. Give a .soar file with `rl --set learning on`.")
    require_learning(entrant.program)
    games, updates = [], 0
    with keeping(entrant.program, None if values is None else Path(values)) as (program, save):
        for seed in numbers:
            player = replace(entrant, program=program)
            with prepare(
                game, player, opponent, seed, map=map, ticks=ticks, output=output, fog=fog
            ) as contest:
                mind, result, made = _episode(contest)
            if mind.stopped:
                raise UserError(
                    f"{entrant.name}: seed {seed} is left out, and training ends. {mind.faults[0]}"
                )
            learned = mind.learned().values()
            save(learned)
            program = with_learned(program, learned)
            games.append(result)
            updates += made
            progress(result)
    return Training(games, {name: value for name, (value, _) in mind.values().items()}, updates)


def _episode(contest: Contest) -> tuple[NativeEngine, Result, int]:
    """Plays the game, shows the agent how it ended, and counts the updates."""
    seat = contest.seats[0]
    agent = contest.players[seat]
    assert isinstance(agent, Agent) and isinstance(agent.engine, NativeEngine)
    mind, before = agent.engine, _updates(agent.engine)
    while not contest.world.over:
        contest.step()
    result, teams = contest.result(), agent.side.setting.teams
    view = contest.world.view(seat)
    agent.side.feel(view)
    agent.side.see(view)
    agent.link.write()
    scores = contest.world.scores
    opposing = max(
        (score for team, score in zip(teams, scores, strict=True) if team != teams[seat]), default=0
    )
    ending = {None: "draw", 0: "won", 1: "lost"}[result.winner], scores[seat], opposing
    mind.write(mind.add(INPUT_LINK, OUTCOME.name), [one.name for one in OUTCOME.attributes], ending)
    mind.finish()
    return mind, result, _updates(mind) - before


def _updates(mind: NativeEngine) -> int:
    return sum(count for _, count in mind.values().values())
