"""How play changes with one setting, over all that was tried of the others."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass
from statistics import fmean, pvariance

import numpy as np

from sorts.lab.result import Result
from sorts.lab.tuning.space import Axis
from sorts.lab.tuning.trial import Cost, Trial, estimate

_MOST_LEVELS = 12
_BANDS = 6


@dataclass(frozen=True)
class Level:
    """The trials that share one value of a setting, or one band of its values."""

    label: str
    trials: list[Trial]

    @property
    def games(self) -> list[Result]:
        return [game for trial in self.trials for game in trial.games]

    @property
    def cost(self) -> Cost:
        return Cost(*map(fmean, zip(*(astuple(trial.cost) for trial in self.trials), strict=True)))


def levels(axis: Axis, trials: Sequence[Trial]) -> list[Level]:
    tried = {trial.point[axis.key] for trial in trials}
    values = sorted(tried) if axis.span else [value for value in axis.values if value in tried]
    bands = [[value] for value in values]
    if len(values) > _MOST_LEVELS and all(isinstance(value, int | float) for value in values):
        bands = [[values[n] for n in band] for band in np.array_split(np.arange(len(values)), _BANDS)]
    return [
        Level(
            "\N{EN DASH}".join(map(axis.label, dict.fromkeys((band[0], band[-1])))),
            [trial for trial in trials if trial.point[axis.key] in band],
        )
        for band in bands
    ]


def by_influence(axes: Sequence[Axis], trials: Sequence[Trial], measure: str) -> list[Axis]:
    """First the settings whose levels differ most. Those that took only one value are left out."""

    def influence(axis: Axis) -> float:
        found = levels(axis, trials)
        return pvariance(
            [mean for level in found for mean in [estimate(level.games, measure).mean] * len(level.trials)]
        )

    return sorted((axis for axis in axes if len(levels(axis, trials)) > 1), key=influence, reverse=True)


def crossing(rows: Sequence[Level], columns: Sequence[Level]) -> list[list[float]]:
    """The mean of the trials in each cell, or NaN where there were none."""

    def mean(row: Level, column: Level) -> float:
        shared = set(map(id, column.trials))
        found = [trial.estimate.mean for trial in row.trials if id(trial) in shared]
        return fmean(found) if found else np.nan

    return [[mean(row, column) for column in columns] for row in rows]
