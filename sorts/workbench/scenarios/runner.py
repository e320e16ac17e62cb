"""Runs a test file on all its seeds, and again without the rules that it rests on."""

import sys
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import redirect_stdout
from dataclasses import dataclass, field, replace
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from typing import Any

from sorts.errors import UsageError, UserError
from sorts.events import Listener
from sorts.workbench.scenarios.case import Case, load_case
from sorts.workbench.scenarios.observer import Showing, play_seed


@dataclass(frozen=True)
class Verdict:
    file: str
    passed: bool
    seeds: list[int] = field(default_factory=list)
    failures: dict[int, list[str]] = field(default_factory=dict)  # by seed
    error: str | None = None  # why it could not be played
    warnings: list[str] = field(default_factory=list)
    overall: list[str] = field(default_factory=list)  # failures that belong to no one seed
    figures: dict[int, list[str]] = field(default_factory=dict)  # by seed: what became of each expectation
    ablated: str | None = (
        None  # how it fails without the rules that it rests on, if that was tried and it does
    )


def run_test(
    path: Path,
    agent: str | None = None,
    seeds: str | None = None,
    trace: Listener | None = None,
    without: Sequence[str] = (),
    ablate: bool = False,
) -> Verdict:
    try:
        with redirect_stdout(sys.stderr):
            case = load_case(path, agent, seeds, without)
            showings = {seed: play_seed(case, seed, trace) for seed in case.seeds}
            failures = {seed: found for seed, it in showings.items() if (found := it.failures + it.faults)}
            overall = list(_sameness(case, list(showings.values())))
            passed = len(case.seeds) - len(failures) >= case.needed and not overall
            figures = {seed: showing.figures for seed, showing in showings.items()}
            verdict = Verdict(str(path), passed, case.seeds, failures, None, case.warnings, overall, figures)
            return _ablate(case, verdict) if ablate and passed and case.file.rests_on else verdict
    except UsageError:
        raise
    except UserError as error:
        return Verdict(str(path), False, error=str(error))


def run_tests(paths: list[Path], jobs: int = 1, **options: Any) -> Iterator[Verdict]:
    """In the order of `paths`. `options` are those of `run_test`."""
    if min(jobs, len(paths)) <= 1:
        yield from map(partial(run_test, **options), paths)
        return
    with ProcessPoolExecutor(min(jobs, len(paths)), get_context("spawn")) as pool:
        yield from pool.map(partial(run_test, **options), paths)


def _sameness(case: Case, showings: list[Showing]) -> Iterator[str]:
    for number, expectation in enumerate(case.file.sometimes if len(showings) > 1 else ()):
        if len(found := {showing.sometimes[number] for showing in showings}) == 1:
            yield f"sometimes: {expectation}. It happened on {'every' if found.pop() else 'no'} seed."


def _ablate(case: Case, verdict: Verdict) -> Verdict:
    """Only what the test expects counts here: rules that break down for want of others prove nothing."""
    lesser, showings = case.without(case.file.rests_on), []
    for seed in case.seeds:
        showings.append(showing := play_seed(lesser, seed))
        if sum(bool(it.failures) for it in showings) > len(case.seeds) - case.needed:
            return replace(verdict, ablated=f"seed {seed}: {showing.failures[0]}")
    if same := next(_sameness(case, showings), None):
        return replace(verdict, ablated=same)
    return replace(
        verdict, passed=False, overall=[f"It also passes without {', '.join(case.file.rests_on)}."]
    )
