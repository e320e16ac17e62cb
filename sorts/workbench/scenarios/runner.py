"""Runs a test file on all its seeds."""

from dataclasses import dataclass, field
from pathlib import Path

from sorts.errors import UsageError, UserError
from sorts.events import Listener
from sorts.workbench.scenarios.case import load_case
from sorts.workbench.scenarios.observer import play_seed


@dataclass(frozen=True)
class Verdict:
    file: str
    passed: bool
    seeds: list[int] = field(default_factory=list)
    failures: dict[int, list[str]] = field(default_factory=dict)  # by seed
    error: str | None = None  # why it could not be played
    warnings: list[str] = field(default_factory=list)


def run_test(
    path: Path, agent: str | None = None, seeds: str | None = None, trace: Listener | None = None
) -> Verdict:
    try:
        case = load_case(path, agent, seeds)
        failures = {seed: found for seed in case.seeds if (found := play_seed(case, seed, trace))}
    except UsageError:
        raise
    except UserError as error:
        return Verdict(str(path), False, error=str(error))
    passed = len(case.seeds) - len(failures) >= case.needed
    return Verdict(str(path), passed, case.seeds, failures, warnings=case.warnings)
