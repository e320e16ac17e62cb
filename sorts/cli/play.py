"""`sorts play`: one game."""

import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sorts.cli.check import check_players
from sorts.cli.options import (
    PLAYER_HELP,
    Engine,
    Fog,
    Game,
    Json,
    Knowledge,
    Map,
    NoCheck,
    Set,
    SettingsFile,
    Ticks,
    given_settings,
)
from sorts.cli.probes import Probes, ProfileOption, StepOption
from sorts.cli.view import NoBrowser, Port, Watch, seat_for, unfinished, watch_game
from sorts.errors import UsageError

if TYPE_CHECKING:
    from sorts.lab.contest import Contest

COMPILING = "Compiling for this machine, which takes up to a minute. Later games start at once.\n"


def play(
    game: Game,
    agent: Annotated[
        str | None, typer.Option(metavar="PLAYER", help=f"{PLAYER_HELP} The game's own agent by default.")
    ] = None,
    opponent: Annotated[
        str | None,
        typer.Option(
            metavar="PLAYER",
            help="bot:charge in tanks, bot:turtle in full and bot:WorkerRush in microrts, by default.",
        ),
    ] = None,
    ally: Annotated[
        str | None,
        typer.Option(
            metavar="PLAYER", help="The rest of the agent's team, on a map with teams. The agent by default."
        ),
    ] = None,
    seed: Annotated[int, typer.Option(min=0, help="Fixes the map and every random choice.")] = 0,
    map: Map = None,
    fog: Fog = False,
    ticks: Ticks = None,
    set_: Set = None,
    settings_file: SettingsFile = None,
    engine: Engine = "native",
    seat: Annotated[int, typer.Option(min=0, help="Which side of the map the agent plays.")] = 0,
    replay: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Record the game, for `sorts view` and `sorts why`.")
    ] = None,
    knowledge: Knowledge = None,
    as_of: Annotated[
        int | None,
        typer.Option(min=0, metavar="N", help="Recall only the first N games of --knowledge, and add none."),
    ] = None,
    watch: Watch = False,
    port: Port = 0,
    no_browser: NoBrowser = False,
    trace: Annotated[
        bool, typer.Option("--trace", help="Show the agent's tasks, operators and commands.")
    ] = False,
    step: StepOption = False,
    profile: ProfileOption = False,
    no_check: NoCheck = False,
    as_json: Json = False,
) -> None:
    """Play one game, and print how it went."""
    if watch and (step or profile):
        raise UsageError("--watch goes with neither --step nor --profile.")
    from sorts.lab.trace import GameTrace
    from sorts.model.kernel import announcing

    listener = GameTrace(lambda line: print(line, file=sys.stderr)) if trace else None
    probes = Probes(step, profile, as_json, listener)

    def start(replay: Path | None) -> "Contest":
        if not no_check:
            check_players([agent or game, opponent, ally], map)
        from sorts.lab.single import prepare

        with given_settings(set_, settings_file) as settings:
            first = seat_for(agent, settings, watch)
            return prepare(
                *(game, first, opponent, seed),
                map=map,
                fog=fog,
                ticks=ticks,
                settings=settings,
                engine=engine,
                seat=seat,
                listener=probes.listener,
                output=_write,
                replay=replay,
                knowledge=knowledge,
                ally=ally,
                as_of=as_of,
            )

    # Whatever players print is kept off standard output, which holds only the result.
    with redirect_stdout(sys.stderr), announcing(lambda: _write(COMPILING)):
        if watch:
            contest, result = watch_game(start, replay, port, not no_browser)
        else:
            with start(replay) as contest:
                with _interruptible(contest, replay), probes.watching(contest):
                    _play_out(contest, show_progress=not (trace or step))
                result = contest.result()
    if listener is not None:
        listener.flush()
    for player in result.players:
        for fault in player.faults:
            print(f"{player.name}: {fault}", file=sys.stderr)
    if as_json:
        print(json.dumps(result.to_dict() | probes.json()))
    else:
        from sorts.cli.summary import print_summary

        print_summary(contest, result)
        print(probes.text(), end="")
    if any(_ran_away(fault) for player in result.players for fault in player.faults):
        raise typer.Exit(1)


def _ran_away(fault: str) -> bool:
    """Whether rules were stopped for growing without end. Those that merely run out of ideas fill the goal stack."""
    return fault.startswith("Stopped") and "goal stack" not in fault


def _write(text: str) -> None:
    sys.stderr.write(text)


@contextmanager
def _interruptible(contest: "Contest", replay: Path | None) -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt:
        raise unfinished(contest, replay) from None


def _play_out(contest: "Contest", show_progress: bool) -> None:
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn

    world, console = contest.world, Console(stderr=True)
    columns = TextColumn("{task.description}"), BarColumn(), MofNCompleteColumn(), TextColumn("ticks")
    hidden = not (show_progress and console.is_terminal)
    with Progress(*columns, console=console, transient=True, disable=hidden) as progress:
        task = progress.add_task(contest.game, total=contest.ticks)
        while not world.over:
            contest.step()
            if world.tick % 64 == 0:
                scores = " : ".join(str(world.scores[seat]) for seat in contest.seats)
                progress.update(task, completed=world.tick, description=f"{contest.game}  {scores}")
