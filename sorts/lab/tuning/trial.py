"""One choice of settings, and how it played."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from functools import cached_property
from itertools import groupby
from math import atan, inf, pi
from statistics import fmean, median
from typing import Any

from sorts.lab.matches.fixture import Fixture
from sorts.lab.matches.intervals import Estimate, mean_of, rate_of
from sorts.lab.matches.standings import Outing, merit
from sorts.lab.result import Result
from sorts.lab.tuning.space import Point
from sorts.middleware.settings import RATE_WINDOW


@dataclass(frozen=True)
class Cost:
    """Times are the median game's, as a process's first game also pays for loading its kernels."""

    attended: float = 0  # groups on the input link, on an average tick
    perception_ms: float = 0  # for each tick
    rules_ms: float = 0
    commands_per_minute: float = 0

    @classmethod
    def of(cls, games: Sequence[Result]) -> "Cost":
        if not (played := [game for game in games if game.ticks]):
            return cls()
        return cls(
            fmean(game.players[0].attended for game in played),
            median(1000 * game.seconds.perception / game.ticks for game in played),
            median(1000 * game.seconds.rules / game.ticks for game in played),
            fmean(RATE_WINDOW * game.players[0].commands / game.ticks for game in played),
        )


def estimate(games: Sequence[Result], measure: str) -> Estimate:
    seeds = merit(map(Outing.of, games), measure)
    return rate_of(seeds, len(games)) if measure == "points" else mean_of(seeds)


@dataclass(frozen=True)
class Trial:
    point: Point  # empty for the agent as it stands
    measure: str
    games: list[Result] = field(repr=False)
    fixtures: list[Fixture] = field(repr=False)

    @cached_property
    def estimate(self) -> Estimate:
        return estimate(self.games, self.measure)

    @cached_property
    def cost(self) -> Cost:
        return Cost.of(self.games)

    @property
    def by_seed(self) -> list[list[Outing]]:
        return [list(map(Outing.of, games)) for _, games in groupby(self.games, lambda game: game.seed)]

    @property
    def forfeits(self) -> int:
        return sum(Outing.of(game).forfeited for game in self.games)

    @property
    def objective(self) -> float:
        """What a search climbs. The lead counts for less than one draw, so it only breaks ties in points."""
        if self.forfeits:
            return -inf
        lead = estimate(self.games, "lead").mean if self.measure == "points" else 0
        return self.estimate.mean + atan(lead) / pi / (2 * len(self.games))

    @property
    def rank(self) -> tuple[float, ...]:
        """Highest for the best. It leaves out time, which would make the choice unrepeatable."""
        return -self.forfeits, self.objective, self.estimate.mean, -self.cost.attended

    def figures(self) -> dict[str, Any]:
        counts = {"games": len(self.games), "forfeits": self.forfeits}
        return asdict(self.estimate) | counts | asdict(self.cost)

    def to_dict(self) -> dict[str, Any]:
        return {"settings": self.point, **self.figures()}
