"""95% intervals. Games on one seed share a map, so every sample here has one value for each seed."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import sqrt
from statistics import NormalDist, fmean, pvariance, variance

import numpy as np

ALPHA = 0.05
# Scores are often a few whole numbers, and a short run of equal ones is luck, not certainty.
_LEAST_ALIKE, _LEAST_TO_STOP = 6, 12  # seeds


@dataclass(frozen=True)
class Estimate:
    """An end is None while there are too few seeds to place it."""

    mean: float
    low: float | None = None
    high: float | None = None

    @property
    def sign(self) -> int:
        """Which side of zero the whole interval is on, or 0."""
        if self.low is None or self.high is None:
            return 0
        return (self.low > 0) - (self.high < 0)

    def text(self, style: str) -> str:
        ends = "" if self.low is None else f" ({self.low:{style}} to {self.high:{style}})"
        return f"{self.mean:{style}}{ends}"


def mean_of(values: Sequence[float]) -> Estimate:
    """Student's interval."""
    from scipy.special import stdtrit

    n, mean = len(values), fmean(values)
    if n < _LEAST_ALIKE and len(set(values)) == 1:
        return Estimate(mean)
    reach = float(stdtrit(n - 1, 1 - ALPHA / 2)) * sqrt(variance(values) / n)
    return Estimate(mean, mean - reach, mean + reach)


def rate_of(rates: Sequence[float], games: int) -> Estimate:
    """Wilson's interval, for as many independent games as these are worth: from one a seed, up to all."""
    n, p = len(rates), fmean(rates)
    spread = variance(rates) if n > 1 else 0
    worth = min(max(n * p * (1 - p) / spread, n), games) if spread else n
    z2 = NormalDist().inv_cdf(1 - ALPHA / 2) ** 2
    middle = (p * worth + z2 / 2) / (worth + z2)
    reach = sqrt(z2 * (worth * p * (1 - p) + z2 / 4)) / (worth + z2)
    return Estimate(p, max(0.0, min(p, middle - reach)), min(1.0, max(p, middle + reach)))


def difference_of(differences: Sequence[float], bounded: bool) -> Estimate:
    """For a number of seeds that was fixed beforehand. `bounded` differences are of rates, from -1 to 1."""
    if not bounded:
        return mean_of(differences)
    # One imagined seed each way, after Agresti, keeps a short run of like results from looking certain.
    padded = mean_of([*differences, -1, 1])
    assert padded.low is not None and padded.high is not None
    return Estimate(fmean(differences), max(-1.0, padded.low), min(1.0, padded.high))


def running_difference_of(differences: Sequence[float], bounded: bool) -> Estimate:
    """A confidence sequence: it holds at every seed at once, so one may stop whenever it leaves out zero."""
    return _betting(differences) if bounded else _mixed_student(differences)


def _betting(differences: Sequence[float]) -> Estimate:
    """Rule out each mean that a spread of fixed bets against it would have multiplied by 1 / ALPHA.

    Against the true mean the bets are fair, so Ville's inequality bounds the chance that this ever happens.
    """
    values, counts = np.unique(differences, return_counts=True)
    means = np.arange(-200, 201)[:, None] / 200
    stakes = np.linspace(0.05, 0.95, 10)
    bets = np.hstack([stakes / (1 + means + 1e-9), -stakes / (1 - means + 1e-9)])
    growth = np.log1p(bets[..., None] * (values - means[..., None])) @ counts
    kept = np.flatnonzero(np.logaddexp.reduce(growth, axis=1) < np.log(bets.shape[1] / ALPHA))
    mean = fmean(differences)
    if not len(kept):
        return Estimate(mean, mean - 1 / 200, mean + 1 / 200)
    # Out to the nearest means that were ruled out, except that zero then counts as left out.
    low, high = (float(means[np.clip(row, 0, 400), 0]) for row in (kept[0] - 1, kept[-1] + 1))
    return Estimate(mean, low or 1e-9, high or -1e-9)


def _mixed_student(differences: Sequence[float]) -> Estimate:
    """The t-test's likelihood ratio, mixed over a standard normal effect size. It assumes normality."""
    n, mean = len(differences), fmean(differences)
    if n < _LEAST_TO_STOP:
        return Estimate(mean)
    level = (ALPHA**2 / (n + 1)) ** (1 / n)
    reach = sqrt(pvariance(differences) * (n + 1) * (1 - level) / (level * (n + 1) - 1))
    return Estimate(mean, mean - reach, mean + reach)
