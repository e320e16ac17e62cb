"""`sorts train`: Soar-RL over many games."""

import json
import sys
from contextlib import redirect_stdout
from statistics import fmean
from typing import TYPE_CHECKING, Annotated

import typer

from sorts.cli.check import check_players
from sorts.cli.options import Fog, Game, Json, Map, NoCheck, Set, SettingsFile, Ticks, Values, given_settings

if TYPE_CHECKING:
    from sorts.lab.result import Result

_ROWS = 10


def train(
    game: Game,
    agent: Annotated[str, typer.Argument(metavar="AGENT", help="A .soar file that switches learning on.")],
    values: Values = None,
    opponent: Annotated[str | None, typer.Option(metavar="PLAYER", help="As for `sorts play`.")] = None,
    seeds: Annotated[str, typer.Option(metavar="A-B", help="One game on each, in order.")] = "1-100",
    map: Map = None,
    fog: Fog = False,
    ticks: Ticks = None,
    set_: Set = None,
    settings_file: SettingsFile = None,
    no_check: NoCheck = False,
    as_json: Json = False,
) -> None:
    """Let an agent learn by reinforcement from game to game, and print its learning curve."""
    if not no_check:
        check_players([agent, opponent], map)
    from sorts.cli.play import COMPILING
    from sorts.lab import training
    from sorts.lab.matches.seeds import read_seeds
    from sorts.model.kernel import announcing

    numbers = read_seeds(seeds)
    curve = _Curve(len(numbers), shown=not as_json)
    with (
        given_settings(set_, settings_file) as settings,
        redirect_stdout(sys.stderr),
        announcing(lambda: sys.stderr.write(COMPILING)),
    ):
        done = training.train(
            game,
            agent,
            opponent,
            numbers,
            values=values,
            map=map,
            ticks=ticks,
            settings=settings,
            fog=fog,
            output=sys.stderr.write,
            progress=curve.add,
        )
    for fault in dict.fromkeys(fault for played in done.games for fault in played.players[0].faults):
        print(f"{agent}: {fault}", file=sys.stderr)
    if as_json:
        games = [played.to_dict() for played in done.games]
        print(json.dumps({"games": games, "values": done.values, "updates": done.updates}))
    else:
        kept = (
            "They were not kept: name a file with --values." if values is None else f"They are in {values}."
        )
        print(f"{len(done.values):,} RL rules had {done.updates:,} updates to their values. {kept}")


class _Curve:
    """Prints a row as each tenth of the games ends."""

    def __init__(self, total: int, shown: bool) -> None:
        self._total, self._shown, self._page = total, shown, sys.stdout
        self._played = 0
        self._block: list[Result] = []

    def add(self, result: "Result") -> None:
        self._played += 1
        self._block.append(result)
        if not self._shown or (len(self._block) * _ROWS < self._total and self._played < self._total):
            return
        block, self._block = self._block, []
        if len(block) == self._played:
            print(f"{'games':>13} {'won':>5} {'mean score':>11}", file=self._page)
        games = f"{self._played - len(block) + 1}-{self._played}"
        won = f"{fmean(game.winner == 0 for game in block):.0%}" if result.players[1:] else "-"
        score = fmean(game.players[0].score for game in block)
        print(f"{games:>13} {won:>5} {score:>11,.0f}", file=self._page, flush=True)
