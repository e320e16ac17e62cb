"""What `match` and `tune` share: their options, the progress bar, and the report of forfeits."""

import os
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, redirect_stdout
from dataclasses import dataclass
from functools import wraps
from inspect import signature
from pathlib import Path
from time import monotonic
from typing import TYPE_CHECKING, Annotated, Any

import typer

from sorts.cli.check import check_players
from sorts.cli.options import Engine, Fog, Json, Map, NoCheck, Set, SettingsFile, Ticks, given_settings
from sorts.errors import UsageError

if TYPE_CHECKING:
    from rich.console import Console

_LOG_EVERY = 10  # seconds, when there is no terminal to draw on
_WORK = {".soar", ".py", ".toml", ".xml", ".db", ".replay"}  # rules, players, maps, settings and records


@dataclass(frozen=True)
class Conditions:
    """The options that say how an experiment's games are played, and how they are reported."""

    seeds: Annotated[str, typer.Option(metavar="A-B", help="The seeds, such as 1-20 or 3,7,9.")] = "1-10"
    map: Map = None
    fog: Fog = False
    ticks: Ticks = None
    set_: Set = None
    settings: SettingsFile = None
    engine: Engine = "native"
    measure: Annotated[
        str | None,
        typer.Option(metavar="points|score|lead", help="What to compare by: points, or the score in mining."),
    ] = None
    jobs: Annotated[int, typer.Option(min=0, help="Games to play at once; 0 for one on each core.")] = 1
    cluster: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Play on this Dask scheduler's workers.")
    ] = None
    timeout: Annotated[
        float, typer.Option(metavar="SECONDS", help="A player that takes this long over one tick forfeits.")
    ] = 30
    csv: Annotated[
        Path | None, typer.Option(metavar="FILE", dir_okay=False, help="Write a row for each game.")
    ] = None
    no_check: NoCheck = False
    as_json: Json = False

    def vet(self, players: Sequence[str], store: Path | None, outputs: Mapping[str, Path | None]) -> None:
        """Before any game is played, find the faults in the rules and in the names of the outputs."""
        _check_outputs({**outputs, ".csv": self.csv}, [store, self.settings, self.map, *players])
        if not self.no_check:
            check_players([*players], self.map)

    @contextmanager
    def keywords(self) -> Iterator[dict[str, Any]]:
        """For `sorts.match` and `sorts.tune`."""
        same = ("seeds", "map", "fog", "ticks", "engine", "measure", "jobs", "cluster", "timeout")
        with given_settings(self.set_, self.settings) as settings:
            yield {name: getattr(self, name) for name in same} | {"settings": settings}


def with_conditions(command: Callable[..., None]) -> Callable[..., None]:
    """Offer each field of the command's first parameter, its `Conditions`, as an option. Typer has no groups."""
    shared, own = signature(Conditions).parameters, signature(command)

    @wraps(command)
    def spread(**given: Any) -> None:
        command(Conditions(**{name: given.pop(name) for name in shared}), **given)

    parameters = [*own.parameters.values(), *shared.values()][1:]
    vars(spread)["__signature__"] = own.replace(parameters=parameters)
    spread.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return spread


def plain_console() -> "Console":
    """Users' names are printed as they are, and a table in a file is not folded to a terminal's width."""
    from rich.console import Console

    return Console(markup=False, highlight=False, emoji=False, width=None if sys.stdout.isatty() else 200)


@contextmanager
def showing_progress(resumable: bool) -> Iterator[Callable[[int, int], None]]:
    """Keeps standard output for the result, and answers Ctrl-C."""
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

    console, logged = Console(stderr=True), monotonic()
    columns = BarColumn(), MofNCompleteColumn(), TextColumn("games"), TimeRemainingColumn()
    bar = Progress(*columns, console=console, transient=True, disable=not console.is_terminal)
    task = bar.add_task("", total=None)

    def show(done: int, total: int) -> None:
        nonlocal logged
        bar.update(task, completed=done, total=total)
        if not console.is_terminal and monotonic() - logged > _LOG_EVERY:
            logged = monotonic()
            print(f"{done}/{total} games", file=sys.stderr)

    try:
        with redirect_stdout(sys.stderr), bar:
            yield show
    except KeyboardInterrupt:
        advice = "The same command resumes." if resumable else "With --store, a match can be resumed."
        print(f"Stopped. {advice}", file=sys.stderr)
        raise typer.Exit(130) from None


def print_forfeits(forfeits: Sequence[dict[str, str]]) -> None:
    """Each cause once, with the first game in which it struck."""
    causes: dict[tuple[str, str], list[str]] = {}
    for forfeit in forfeits:
        causes.setdefault((forfeit["name"], forfeit["reason"]), []).append(forfeit["command"])
    for (name, reason), commands in causes.items():
        count = f"{len(commands)} game{'s' * (len(commands) > 1)}"
        print(f"{name} forfeited {count}: {reason}\n  To reproduce: {commands[0]}", file=sys.stderr)


def _check_outputs(outputs: Mapping[str, Path | None], others: Sequence[str | Path | None]) -> None:
    """Each output can be written, and replaces no input, store or other output.

    `outputs` are keyed by their usual suffix.
    """
    taken = {Path(path).resolve() for path in others if path is not None}
    for suffix, path in outputs.items():
        if path is None:
            continue
        if path.resolve() in taken:
            raise UsageError(f"{path} is named twice, and would be overwritten. Choose another file.")
        taken.add(path.resolve())
        nearest = next(filter(os.path.exists, (path, *path.absolute().parents)))
        if nearest == path and path.suffix.lower() in _WORK - {suffix}:
            raise UsageError(f"{path} would be overwritten. Name a {suffix} file to write.")
        if not os.access(nearest, os.W_OK) or (nearest != path and not nearest.is_dir()):
            raise UsageError(f"{path} cannot be written. Choose another file.")
