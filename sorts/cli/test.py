"""`sorts test`: run scenario tests."""

import json
import shlex
import sys
from dataclasses import asdict
from textwrap import indent
from typing import TYPE_CHECKING, Annotated

import typer

from sorts.cli.options import Json

if TYPE_CHECKING:
    from sorts.workbench.scenarios.runner import Verdict

_SEEDS_SHOWN = 3


def test(
    path: Annotated[
        str,
        typer.Argument(metavar="[PATH]", help="A test file, a folder of *.test.toml files, or an agent."),
    ] = ".",
    agent: Annotated[
        str | None, typer.Option(metavar="PLAYER", help="Test this agent in place of each file's own.")
    ] = None,
    seeds: Annotated[
        str | None, typer.Option(metavar="A-B", help="Play these seeds in place of each file's own.")
    ] = None,
    trace: Annotated[
        bool, typer.Option("--trace", help="Show the agent's tasks, operators and commands.")
    ] = False,
    figures: Annotated[
        bool, typer.Option("--figures", help="Show when each expectation was met, and what was measured.")
    ] = False,
    ablate: Annotated[
        bool, typer.Option("--ablate", help="Check too that each test fails without the rules it rests on.")
    ] = False,
    without: Annotated[
        list[str] | None,
        typer.Option(metavar="GLOB", help="Leave out the agent's rules of these names. Repeatable."),
    ] = None,
    jobs: Annotated[int, typer.Option(min=1, max=256, help="Run this many test files at once.")] = 1,
    as_json: Json = False,
) -> None:
    """Put an agent in small situations, and check what it does."""
    from sorts.workbench.scenarios.files import find_tests

    files = find_tests(path)

    from sorts.lab.trace import GameTrace
    from sorts.workbench.scenarios.runner import run_tests

    verdicts: list[Verdict] = []
    listener = GameTrace(lambda line: print(line, file=sys.stderr)) if trace else None
    options = {"agent": agent, "seeds": seeds, "trace": listener, "without": without or (), "ablate": ablate}
    for verdict in run_tests(files, 1 if trace else jobs, **options):
        if listener is not None:
            listener.flush()
        for warning in verdict.warnings:
            if not any(warning in earlier.warnings for earlier in verdicts):
                print(warning, file=sys.stderr)
        verdicts.append(verdict)
        if not as_json:
            _show(verdict, agent, without or [], figures)
    passed = sum(verdict.passed for verdict in verdicts)
    failed = len(verdicts) - passed
    if as_json:
        print(json.dumps({"passed": passed, "failed": failed, "tests": list(map(asdict, verdicts))}))
    else:
        print(f"{passed} passed, {failed} failed.")
    if failed:
        raise typer.Exit(1)


def _show(verdict: "Verdict", agent: str | None, without: list[str], figures: bool) -> None:
    if verdict.error is not None:
        print(f"ERROR {verdict.file}\n{indent(verdict.error, '  ')}", flush=True)
        return
    seeds = len(verdict.seeds)
    tally = f"{seeds - len(verdict.failures)} of {seeds} seed{'s' * (seeds > 1)}"
    tally += "; fails without its rules" * (verdict.ablated is not None)
    print(f"{'ok   ' if verdict.passed else 'FAIL '} {verdict.file} ({tally})", flush=True)
    for seed, lines in verdict.figures.items() if figures else ():
        print("\n".join(f"  seed {seed}: {line}" for line in lines))
    if figures and verdict.ablated:
        print(f"  without its rules, {verdict.ablated}")
    for failure in verdict.overall:
        print(f"  {failure}", flush=True)
    if not verdict.passed and verdict.failures:
        for seed, failures in list(verdict.failures.items())[:_SEEDS_SHOWN]:
            print("\n".join(f"  seed {seed}: {failure}" for failure in failures))
        again = ["sorts", "test", verdict.file, *(["--agent", agent] if agent else [])]
        again += [word for glob in without for word in ("--without", glob)]
        print(f"  To see why: {shlex.join(again)} --seeds {next(iter(verdict.failures))} --trace", flush=True)
