"""`sorts counters`: play a strategy tree's counter table out."""

import json
from dataclasses import asdict
from itertools import groupby
from typing import Annotated

import typer

from sorts.cli.check import check_players
from sorts.cli.experiments import showing_progress
from sorts.cli.options import Json, Map, Set, Ticks, given_settings


def counters(
    agent: Annotated[
        str, typer.Argument(metavar="AGENT", help="Rules that name a tree.", show_default=False)
    ],
    only: Annotated[
        list[str] | None, typer.Option(metavar="STRATEGY", help="Play just these. Give it twice or more.")
    ] = None,
    seeds: Annotated[str, typer.Option(metavar="A-B", help="Each pair meets once on each.")] = "1-10",
    game: Annotated[str, typer.Option(metavar="full|microrts", help="The game to play.")] = "full",
    map: Map = None,
    ticks: Ticks = None,
    set_: Set = None,
    jobs: Annotated[
        int, typer.Option(min=0, max=256, help="Games to play at once; 0 for one on each core.")
    ] = 1,
    as_json: Json = False,
) -> None:
    """Play a tree's strategies against each other, and say where its `beats` are wrong."""
    check_players([agent], map)
    from sorts.lab.counters import measure_counters
    from sorts.lab.matches.seeds import read_seeds

    with given_settings(set_, None) as settings, showing_progress(resumable=False) as progress:
        table = measure_counters(
            *(agent, read_seeds(seeds)),
            game=game,
            map=map,
            ticks=ticks,
            only=only or (),
            settings=settings,
            jobs=jobs,
            progress=progress,
        )
    wrong = [pairing for pairing in table if not pairing.agrees]
    if as_json:
        rows = [asdict(pairing) | {"percent": pairing.percent, "agrees": pairing.agrees} for pairing in table]
        print(json.dumps({"pairs": rows}))
    else:
        for ours, row in groupby(table, lambda pairing: pairing.ours):
            shares = ", ".join(f"{pairing.theirs} = {pairing.percent}" for pairing in row)
            print(f"[strategies.{ours}]\nbeats = {{ {shares} }}\n")
        for pairing in wrong:
            won = f"{pairing.ours} won {pairing.points:g} of {pairing.games} against {pairing.theirs}"
            print(f"# {won}, but the file says {pairing.claimed}%.")
        print(
            f"# The file agrees with {len(table) - len(wrong)} of {len(table)} pairs, within 95% intervals."
        )
    if wrong:
        raise typer.Exit(1)
