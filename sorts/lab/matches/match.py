"""A match: every pair of players, on each seed, from both seats."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from itertools import combinations, islice, product
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sorts.errors import UsageError
from sorts.files import read_toml
from sorts.lab.matches.arena import TIMEOUT, Arena, Progress
from sorts.lab.matches.course import Course
from sorts.lab.matches.fixture import Competitor, Fixture, Name, Venue
from sorts.lab.matches.seeds import Seeds, read_seeds
from sorts.lab.matches.sheets import Row, frame, game_row, write_csv
from sorts.lab.matches.standings import Comparison, Outing, Standing, choose_measure, margin
from sorts.lab.result import Result

if TYPE_CHECKING:
    from pandas import DataFrame


@dataclass(frozen=True)
class Match:
    table: list[Standing]  # in the order that the players were given
    comparison: Comparison | None  # of the first two players
    worst: str  # the command that replays the first player's worst game
    stopped_early: bool
    reused: int  # games that came from the store
    games: list[Result] = field(repr=False)
    fixtures: list[Fixture] = field(repr=False)  # one for each game

    def rows(self) -> list[Row]:
        return list(map(game_row, self.fixtures, self.games))

    def to_pandas(self) -> "DataFrame":
        """A row for each game."""
        return frame(self.rows())

    def to_csv(self, path: Name) -> None:
        write_csv(path, self.rows())

    def to_dict(self) -> dict[str, Any]:
        return {
            "games": [game.to_dict() for game in self.games],
            "table": [asdict(standing) for standing in self.table],
            "comparison": self.comparison and asdict(self.comparison),
            "worst": self.worst,
            "forfeits": forfeits(self.fixtures, self.games),
            "stopped_early": self.stopped_early,
            "reused": self.reused,
        }


def forfeits(fixtures: Sequence[Fixture], games: Sequence[Result]) -> list[dict[str, str]]:
    return [
        {"name": game.players[lapse.player].name, "reason": lapse.reason, "command": fixture.command}
        for fixture, game in zip(fixtures, games, strict=True)
        if (lapse := game.forfeit)
    ]


def listed(names: Name | Sequence[Name]) -> list[Name]:
    return [names] if isinstance(names, str | PathLike) else list(names)


def given_settings(settings: Mapping[str, object] | Name | None) -> Mapping[str, object]:
    return read_toml(Path(settings)) if isinstance(settings, str | PathLike) else settings or {}


def match(
    game: str,
    players: Name | Sequence[Name],
    seeds: Seeds = range(1, 11),
    *,
    against: Name | Sequence[Name] = (),
    map: Name | None = None,
    fog: bool = False,
    ticks: int | None = None,
    settings: Mapping[str, object] | Name | None = None,
    engine: str = "native",
    measure: str | None = None,
    stop_early: bool = False,
    jobs: int = 1,
    store: Name | None = None,
    knowledge: Name | None = None,
    cluster: str | None = None,
    timeout: float = TIMEOUT,
    progress: Progress | None = None,
) -> Match:
    """Play every pair of `players` on each seed from both seats, or each alone in a game for one.

    With `against`, each player meets those opponents instead. `settings`, or a file of them, are the first's.
    The first two players are compared by `measure`: points, score or lead. `stop_early` ends the match once
    a sequential test tells them apart. The first player learns from the file `knowledge`, seed by seed.
    """
    seeds, players, against = read_seeds(seeds), listed(players), listed(against)
    venue = Venue.load(game, map, ticks, engine, fog)
    pairings = _pairings(len(players), len(against), venue.solo)
    measure = choose_measure(measure, venue.solo)
    if stop_early and len(players) < 2:
        raise UsageError("Stopping early needs two players to compare.")
    settings = given_settings(settings)
    entered = [
        Competitor.load(name, engine, None if n else settings, game)
        for n, name in enumerate(players + against)
    ]
    labels = _labels(entered)
    course = None if knowledge is None else Course(knowledge, entered[0], venue, store)
    card = list(product(pairings, venue.seats))
    fixtures = [
        Fixture(venue, tuple(entered[n] for n in pairing), seed, seat)
        for seed in seeds
        for pairing, seat in card
    ]
    games: list[Result] = []
    outings: list[list[Outing]] = [[] for _ in entered]
    differences: list[float] = []

    def compare() -> Comparison:
        return Comparison.of(labels[0], labels[1], differences, measure, stop_early)

    with Arena(len(fixtures), jobs, store, cluster, timeout, progress) as arena:
        results = course.play(arena, fixtures, len(card)) if course else arena.play(fixtures)
        for _ in seeds:
            games += (played := list(islice(results, len(card))))
            latest = _outings([pairing for pairing, _ in card], played, len(entered))
            for record, new in zip(outings, latest, strict=True):
                record += new
            if len(players) > 1:
                differences.append(margin(latest[0], latest[1], measure))
            if stop_early and compare().better is not None:
                break
    worst = min(outings[0], key=_promise).result
    return Match(
        table=[Standing.of(player.name, record) for player, record in zip(entered, outings, strict=True)],
        comparison=compare() if differences else None,
        worst=next(fixture for fixture, game in zip(fixtures, games, strict=False) if game is worst).command,
        stopped_early=len(games) < len(fixtures),
        reused=arena.reused,
        games=games,
        fixtures=fixtures[: len(games)],
    )


def _pairings(players: int, opponents: int, solo: bool) -> list[tuple[int, ...]]:
    if solo and opponents:
        raise UsageError("This game is played alone, so it takes no opponent. List the players to compare.")
    if solo:
        pairings: list[tuple[int, ...]] = [(n,) for n in range(players)]
    elif opponents:
        pairings = list(product(range(players), range(players, players + opponents)))
    else:
        pairings = list(combinations(range(players), 2))
    if not pairings:
        raise UsageError(f"Name at least {'one player' if solo else 'two players, or one and an opponent'}.")
    return pairings


def _labels(entered: Sequence[Competitor]) -> list[str]:
    names = [competitor.name for competitor in entered]
    return [f"{name} (player {n})" if names.count(name) > 1 else name for n, name in enumerate(names, 1)]


def _outings(
    pairings: Sequence[tuple[int, ...]], games: Sequence[Result], players: int
) -> list[list[Outing]]:
    """Each player's games on one seed. Of those who play alone, the best wins the seed."""
    if len(pairings[0]) == 1:
        marks = [(game.forfeit is None, game.players[0].score) for game in games]
        top = 1.0 if marks.count(max(marks)) == 1 < len(marks) else 0.5
        return [
            [Outing(game, 0, top if mark == max(marks) and not game.forfeit else 0.0)]
            for game, mark in zip(games, marks, strict=True)
        ]
    outings: list[list[Outing]] = [[] for _ in range(players)]
    for pairing, game in zip(pairings, games, strict=True):
        for side, player in enumerate(pairing):
            outings[player].append(Outing.of(game, side))
    return outings


def _promise(outing: Outing) -> tuple[float, ...]:
    """Lowest for the worst game: a forfeit, then the heaviest and quickest defeat, or the poorest harvest."""
    game = outing.result
    if len(game.players) == 1 or game.bound:
        return not outing.forfeited, outing.score / (game.bound or 1)
    return (
        not outing.forfeited,
        outing.points,
        bool(game.forfeit),
        outing.lead,
        -game.ticks if outing.points else game.ticks,
    )
