"""Two ways to choose what to try."""

import warnings
from collections.abc import Callable, Sequence
from itertools import product
from math import prod

from sorts.errors import UsageError
from sorts.lab.tuning.space import MAX_POINTS, Axis, Point
from sorts.lab.tuning.trial import Trial

Judge = Callable[[Sequence[Point]], list[Trial]]

# Trials chosen at once. It does not follow `jobs`, so any number of workers makes the same study.
_BATCH = 4


def count_trials(axes: Sequence[Axis], trials: int | None) -> int:
    size = prod(len(axis.values) for axis in axes)
    if trials is None and size > MAX_POINTS:
        raise UsageError(
            f"That grid has {size} points, over the limit of {MAX_POINTS}. "
            "Vary less, or search it with --trials 60."
        )
    if trials is not None and not 1 <= trials <= MAX_POINTS:
        raise UsageError(f"trials must be from 1 to {MAX_POINTS}, not {trials}.")
    return trials or size


def sweep(axes: Sequence[Axis], judge: Judge) -> list[Trial]:
    keys = [axis.key for axis in axes]
    return judge([dict(zip(keys, values, strict=True)) for values in product(*(a.values for a in axes))])


def search(axes: Sequence[Axis], trials: int, judge: Judge) -> list[Trial]:
    """Optuna's TPE. It is seeded, so a resumed search retraces its steps through the store."""
    import optuna
    from optuna.distributions import (
        BaseDistribution,
        CategoricalDistribution,
        FloatDistribution,
        IntDistribution,
    )

    def distribution(axis: Axis) -> BaseDistribution:
        if axis.span is None:  # a position in `values`
            ordered = all(type(value) in (int, float) for value in axis.values)
            last = len(axis.values) - 1
            return IntDistribution(0, last) if ordered else CategoricalDistribution(range(last + 1))
        low, high = axis.span
        whole = isinstance(low, int) and isinstance(high, int)
        return IntDistribution(int(low), int(high)) if whole else FloatDistribution(low, high)

    def point(chosen: optuna.Trial) -> Point:
        picks = chosen.params
        return {a.key: a.rounded(picks[a.key]) if a.span else a.values[picks[a.key]] for a in axes}

    space = {axis.key: distribution(axis) for axis in axes}
    verbosity = optuna.logging.get_verbosity()
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    with warnings.catch_warnings(action="ignore", category=optuna.exceptions.ExperimentalWarning):
        sampler = optuna.samplers.TPESampler(seed=0, constant_liar=True, multivariate=True)
    study = optuna.create_study(direction="maximize", sampler=sampler)
    optuna.logging.set_verbosity(verbosity)
    found: dict[tuple[object, ...], Trial] = {}
    for done in range(0, trials, _BATCH):
        asked = [study.ask(space) for _ in range(min(_BATCH, trials - done))]
        for chosen, trial in zip(asked, judge([point(chosen) for chosen in asked]), strict=True):
            study.tell(chosen, trial.objective)
            found[tuple(trial.point.values())] = trial
    return list(found.values())
