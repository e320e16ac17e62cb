"""What a player's games add up to."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from operator import attrgetter
from statistics import fmean

from sorts.errors import UsageError
from sorts.lab.matches.intervals import Estimate, difference_of, mean_of, rate_of, running_difference_of
from sorts.lab.result import Result

# What players can be compared by.
MEASURES = {
    "points": "wins and half the draws, as a share of the games",
    "score": "the game's own score",
    "lead": "the score less the opponent's",
}


@dataclass(frozen=True)
class Outing:
    """One game, from one side."""

    result: Result
    side: int  # 0 the agent, 1 the opponent
    points: float  # 1 for a win, a half for a draw

    @classmethod
    def of(cls, result: Result, side: int = 0) -> "Outing":
        return cls(result, side, 0.5 if result.winner is None else float(result.winner == side))

    @property
    def forfeited(self) -> bool:
        return self.result.forfeit is not None and self.result.forfeit.player == self.side

    @property
    def score(self) -> int:
        # The result lists the agent's team first.
        return self.result.players[-self.side].score

    @property
    def lead(self) -> int:
        return self.score - self.result.players[self.side - 1].score


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"


def by_seed(outings: Iterable[Outing], figure: Callable[[Outing], float]) -> list[float]:
    seeds = defaultdict(list)
    for outing in outings:
        seeds[outing.result.seed].append(figure(outing))
    return [fmean(figures) for figures in seeds.values()]


def merit(outings: Iterable[Outing], measure: str) -> list[float]:
    """One of MEASURES, for each seed."""
    return by_seed(outings, attrgetter(measure))


def margin(first: Sequence[Outing], second: Sequence[Outing], measure: str) -> float:
    """The first's merit less the second's, on one seed.

    A forfeit leaves both scores at 0, which may look better than an honest defeat, or worse than a win. So a
    seed with one never counts for the player at fault, nor against the player whom it cut short.
    """
    found = merit(first, measure)[0] - merit(second, measure)[0]
    if measure != "points":
        for outings, at_fault, cut_short in ((first, min, max), (second, max, min)):
            for outing in outings:
                if outing.result.forfeit:
                    found = (at_fault if outing.forfeited else cut_short)(found, 0.0)
    return found


def choose_measure(measure: str | None, solo: bool) -> str:
    allowed = ("score",) if solo else tuple(MEASURES)
    if measure is not None and measure not in allowed:
        raise UsageError(f"In this game the measure must be {' or '.join(allowed)}, not {measure!r}.")
    return measure or allowed[0]


@dataclass(frozen=True)
class Standing:
    """`low` and `high` are the ends of 95% intervals."""

    name: str
    games: int
    wins: int
    draws: int
    losses: int
    forfeits: int
    win_rate: float
    win_rate_low: float | None
    win_rate_high: float | None
    mean_score: float
    mean_score_low: float | None
    mean_score_high: float | None
    share_of_bound: float | None  # mining only

    @classmethod
    def of(cls, name: str, outings: Sequence[Outing]) -> "Standing":
        points = Counter(outing.points for outing in outings)
        rate = rate_of(by_seed(outings, lambda outing: float(outing.points == 1)), len(outings))
        # A player scores nothing in a game that it forfeits. Its opponent had no chance to score.
        scored = [outing for outing in outings if outing.forfeited or not outing.result.forfeit]
        score = mean_of(by_seed(scored, lambda outing: outing.score) or [0])
        forfeits = sum(outing.forfeited for outing in outings)
        shares = [outing.score / outing.result.bound for outing in outings if outing.result.bound]
        return cls(
            *(name, len(outings), points[1], points[0.5], points[0], forfeits),
            *(rate.mean, rate.low, rate.high, score.mean, score.low, score.high),
            sum(shares) / len(outings) if shares else None,
        )


@dataclass(frozen=True)
class Comparison:
    """The first player less the second, seed by seed."""

    first: str
    second: str
    measure: str  # one of MEASURES
    seeds: int
    difference: float
    low: float | None
    high: float | None
    better: int | None  # 0 the first, 1 the second, None if the interval holds zero
    sequential: bool  # whether the interval allows for stopping early

    @classmethod
    def of(
        cls, first: str, second: str, differences: Sequence[float], measure: str, sequential: bool = False
    ) -> "Comparison":
        found = (running_difference_of if sequential else difference_of)(differences, measure == "points")
        better = {1: 0, -1: 1}.get(found.sign)
        return cls(
            first, second, measure, len(differences), found.mean, found.low, found.high, better, sequential
        )

    def __str__(self) -> str:
        points = self.measure == "points"
        figure = Estimate(self.difference, self.low, self.high).text("+.1%" if points else "+.1f")
        figure += " of the points" if points else f" in {self.measure}"
        verdict = "No clear difference"
        if self.better is not None:
            verdict = f"{(self.first, self.second)[self.better]} is better"
        return (
            f"{verdict}. {self.first} less {self.second}: {figure}, on {counted(self.seeds, 'paired seed')}."
        )
