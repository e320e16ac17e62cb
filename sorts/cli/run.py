"""`sorts run`: rules alone, with no game."""

import json
import sys
import time
from pathlib import Path
from typing import Annotated, Any

import typer

from sorts.cli.options import Engine, Json, Values
from sorts.cli.probes import Probes, ProfileOption, StepOption
from sorts.errors import UsageError, UserError

MAX_DECISIONS = 1_000_000
MAX_OUTPUT = 100 * 2**20


def run(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A .soar file.", show_default=False)],
    engine: Engine = "native",
    seed: Annotated[int, typer.Option(min=0, help="Fixes every random choice.")] = 0,
    max_decisions: Annotated[
        int, typer.Option(min=0, help="Stop after this many decisions.")
    ] = MAX_DECISIONS,
    trace: Annotated[bool, typer.Option("--trace", help="Show each operator and substate.")] = False,
    step: StepOption = False,
    profile: ProfileOption = False,
    values: Values = None,
    as_json: Json = False,
) -> None:
    """Run rules with no game, until they halt."""
    from sorts.engine import create, load
    from sorts.engine.native import NativeEngine
    from sorts.engine.values import keeping

    if values is not None and engine != "native":
        raise UsageError(
            "Only the native engine saves values. To use them with another, `source` their file."
        )
    program = load(file)
    for warning in program.warnings:
        print(warning.render(program.sources), file=sys.stderr)
    page = _Page(shown=not as_json)
    probes = Probes(step, profile, as_json, page.trace if trace else None, page.end_line)
    with keeping(program, values) as (program, save):
        # It is left open, because the real kernel can crash in freeing an agent, and the process ends anyway.
        mind = create(program, engine, seed, probes.listener, page.write)
        start = time.perf_counter()
        probes.run(mind, program, max_decisions)
        seconds = time.perf_counter() - start
        if values is not None and isinstance(mind, NativeEngine) and not mind.stopped:
            save(mind.learned().values())
    halted, decisions = mind.halted, mind.decisions
    page.end_line()
    for message in (*mind.warnings, *mind.faults):
        print(f"{file}: {message}", file=sys.stderr)
    if as_json:
        output = "".join(page.kept)
        result = {"halted": halted and not mind.stopped, "decisions": decisions, "output": output}
        print(json.dumps({**result, "seconds": seconds, "faults": mind.faults, **probes.json()}))
    elif not mind.stopped:
        ending = (
            "Halted" if halted else "Reached --max-decisions" if decisions == max_decisions else "Interrupted"
        )
        print(f"{ending} after {decisions:,} decisions, in {seconds:.3f} s.", file=sys.stderr)
    if not as_json:
        print(probes.text(), end="", file=sys.stderr)
    if mind.faults:
        raise typer.Exit(1)


class _Page:
    """What the rules write, shown as it comes or kept for the JSON object. The trace goes to standard error."""

    def __init__(self, shown: bool) -> None:
        self.kept: list[str] = []
        self._shown = shown
        self._size = 0
        self._midline = False

    def write(self, text: str) -> None:
        if self._shown:
            sys.stdout.write(text)
            self._midline = not text.endswith("\n") if text else self._midline
            return
        self.kept.append(text)
        self._size += len(text)
        if self._size > MAX_OUTPUT:
            raise UserError(f"The rules wrote over {MAX_OUTPUT // 2**20} MB, which is the limit for --json.")

    def end_line(self) -> None:
        if self._midline:
            self.write("\n")
        sys.stdout.flush()

    def trace(self, kind: str, event: dict[str, Any]) -> None:
        if kind != "decision":
            return
        self.end_line()
        stack = event["stack"]
        if event["winner"] is not None:
            line = f"O: {event['winner']}" + (f" ({event['winner_name']})" if event["winner_name"] else "")
        elif stack[-1]["impasse"] == event["impasse"] and event["impasse"]:
            line = f"==>S: {stack[-1]['id']} ({event['impasse']})"
        else:
            line = "-"
        print(f"{event['number']:6}: {'   ' * (len(stack) - 1)}{line}", file=sys.stderr)
