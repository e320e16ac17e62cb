"""Measure a strategy tree's counter table by playing it out."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Final

import numpy as np

from sorts.errors import UsageError, suggestion
from sorts.files import RULES
from sorts.lab.contest import Contest
from sorts.lab.games import AnyScenario, load_game
from sorts.lab.players import Entrant, RuleEntrant, load_player
from sorts.strategy.tree import Tree

_GLANCE: Final = 64  # ticks
_ROUT: Final = 4  # times the other side's units, by cost, and a depot's worth more


@dataclass(frozen=True)
class Pairing:
    ours: str
    theirs: str
    games: int
    points: float  # a draw is half
    claimed: int  # the percent that the file gives or implies

    @property
    def percent(self) -> int:
        return round(100 * self.points / self.games)

    @property
    def agrees(self) -> bool:
        """Whether the file's figure is inside the 95% interval."""
        from scipy.stats import binomtest

        low = binomtest(int(self.points), self.games).proportion_ci(method="wilson").low
        high = binomtest(int(self.points + 0.5), self.games).proportion_ci(method="wilson").high
        return round(100 * low) <= self.claimed <= round(100 * high)


def play_until_decided(contest: Contest) -> float:
    """The first entrant's points. The game ends early once one side's units are worth many times the other's."""
    world = contest.world
    setting = world.setting(contest.seats[0])
    table, teams = setting.types.table, np.array([*setting.teams, -1])
    costs, lead = table["cost"] * (table["speed"] > 0), table["cost"][table["depot"]].max(initial=0)
    while not world.over:
        contest.step()
        if world.tick % _GLANCE == 0:
            things = world.everything()
            sides, worth = teams[things["owner"]], costs[things["type"]]
            ours = worth[sides == teams[setting.player]].sum()
            theirs = worth[sides >= 0].sum() - ours
            if max(ours, theirs) > _ROUT * min(ours, theirs) + lead:
                return float(ours > theirs)
    winner = contest.result().winner
    return 0.5 if winner is None else float(winner == 0)


def measure_counters(
    player: str,
    seeds: Sequence[int],
    *,
    game: str = "full",
    map: Path | None = None,
    ticks: int | None = None,
    only: Sequence[str] = (),
    settings: Mapping[str, object] | None = None,
    jobs: int = 1,
    progress: Callable[[int, int], object] = lambda done, total: None,
) -> list[Pairing]:
    """Play each pair of the openings and the strategies in `beats`, or of `only`, once on each seed."""
    scenario, settings = load_game(game, map), settings or {}
    entrant = load_player(player, settings=settings, game=game)
    tree = entrant.attached.tree(entrant.tunables) if isinstance(entrant, RuleEntrant) else None
    if tree is None:
        raise UsageError(f"{player} names no strategy tree. Add a line `#@strategies FILE` to its rules.")
    if len(set(scenario.teams)) < 2:
        raise UsageError("This game is played alone, so nothing in it counters anything.")
    pairs = list(_pairs(tree, only))
    if not pairs:
        raise UsageError("It takes two strategies to measure a counter, and one must be the player's own.")

    def forced(name: str) -> Entrant:
        if (stand_in := tree.strategies[name].played_by) is None:
            return load_player(player, settings={**settings, "strategy": name}, game=game)
        places = (folder / stand_in.replace("\\", "/") for folder in (Path(tree.path).parent, RULES))
        return load_player(str(next(filter(Path.is_file, places), stand_in)), game=game)

    entrants = {name: forced(name) for name in dict.fromkeys(name for pair in pairs for name in pair)}
    card = [((entrants[ours], entrants[theirs]), seed) for ours, theirs in pairs for seed in seeds]
    points: list[float] = []
    with ExitStack() as stack:
        play = partial(_play, game, scenario, ticks)
        if jobs == 1:
            results: Iterator[float] = (play(fixture) for fixture in card)
        else:
            pool = ProcessPoolExecutor(jobs or None)
            stack.callback(pool.shutdown, cancel_futures=True)
            results = pool.map(play, card)
        for result in results:
            points.append(result)
            progress(len(points), len(card))
    totals = np.reshape(points, (len(pairs), -1)).sum(axis=1).tolist()
    return [
        Pairing(ours, theirs, len(seeds), total, tree.chance(ours, tree.line_to(theirs)))
        for (ours, theirs), total in zip(pairs, totals, strict=True)
    ]


def _pairs(tree: Tree, only: Sequence[str]) -> Iterator[tuple[str, str]]:
    for name in only:
        if name not in tree.strategies:
            raise UsageError(f"There is no strategy {name!r}.{suggestion(name, tree.strategies)}")
    chosen = set(only) or {s.name for s in tree.following(None)}.union(*tree.counters)
    strategies = sorted(
        (s for s in tree.strategies.values() if s.name in chosen), key=lambda s: bool(s.played_by)
    )
    for number, ours in enumerate(strategies):
        if not ours.played_by:
            yield from ((ours.name, theirs.name) for theirs in strategies[number + 1 :])


def _play(
    game: str, scenario: AnyScenario, ticks: int | None, fixture: tuple[Sequence[Entrant], int]
) -> float:
    entrants, seed = fixture
    with Contest(game, scenario, entrants, seed, ticks, seat=seed % 2) as contest:
        return play_until_decided(contest)
