"""`sorts match`: many games, and what they show."""

import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sorts.cli.experiments import Conditions, plain_console, print_forfeits, showing_progress, with_conditions
from sorts.cli.options import PLAYER_HELP, Game, Knowledge

if TYPE_CHECKING:
    from sorts.lab.matches.match import Match


@with_conditions
def match(
    conditions: Conditions,
    game: Game,
    players: Annotated[list[str], typer.Argument(metavar="PLAYER...", help=PLAYER_HELP, show_default=False)],
    against: Annotated[
        list[str] | None,
        typer.Option(metavar="PLAYER", help="Each player meets this one, and not the others. Repeatable."),
    ] = None,
    stop_early: Annotated[
        bool, typer.Option("--stop-early", help="Stop once a sequential test tells the first two apart.")
    ] = False,
    store: Annotated[
        Path | None, typer.Option(metavar="PATH", help="Keep results in this file, and resume from it.")
    ] = None,
    knowledge: Knowledge = None,
) -> None:
    """Play every pair on each seed from both seats, and print a table with 95% intervals."""
    from sorts.lab.matches.match import forfeits
    from sorts.lab.matches.match import match as play_match

    against = against or []
    conditions.vet(players + against, store or knowledge, {})
    with conditions.keywords() as keywords, showing_progress(resumable=store is not None) as progress:
        result = play_match(
            game,
            players,
            against=against,
            stop_early=stop_early,
            store=store,
            knowledge=knowledge,
            progress=progress,
            **keywords,
        )
    print_forfeits(forfeits(result.fixtures, result.games))
    faults = {(one.name, one.faults[0]): None for game in result.games for one in game.players if one.faults}
    for name, fault in list(faults)[:5]:
        print(f"{name}: {fault}", file=sys.stderr)
    if conditions.as_json:
        print(json.dumps(result.to_dict()))
    else:
        _print_table(result)
    if conditions.csv is not None:
        result.to_csv(conditions.csv)


def _print_table(result: "Match") -> None:
    from rich.table import Table

    from sorts.lab.matches.intervals import Estimate
    from sorts.lab.matches.standings import counted

    console = plain_console()
    venue = result.fixtures[0].venue
    games, seeds = len(result.games), len({game.seed for game in result.games})
    stored = f", {result.reused} from the store" if result.reused else ""
    console.print(
        f"{venue.game}: {counted(games, 'game')} on {counted(seeds, 'seed')}{stored}. Intervals are 95%.",
        style="bold",
    )
    table = Table("player", box=None, pad_edge=False)
    table.columns[0].overflow = "fold"
    for heading in ("games", "won", "drawn", "lost", "of bound" if venue.solo else "win rate", "mean score"):
        table.add_column(heading, justify="right", no_wrap=True)
    for row in result.table:
        rate = Estimate(row.win_rate, row.win_rate_low, row.win_rate_high).text(".0%")
        if venue.solo:
            rate = "" if row.share_of_bound is None else f"{row.share_of_bound:.1%}"
        style = ".0f" if abs(row.mean_score) >= 100 else ".1f"
        score = Estimate(row.mean_score, row.mean_score_low, row.mean_score_high).text(style)
        table.add_row(row.name, *(str(n) for n in (row.games, row.wins, row.draws, row.losses)), rate, score)
    console.print(table)
    if result.comparison is not None:
        print(f"{'Stopped early. ' * result.stopped_early}{result.comparison}")
    print(f"Worst game of {result.table[0].name}: {result.worst}")
