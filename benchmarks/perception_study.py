"""How strength and the cost of reasoning change with the grouping radius and the attended groups.

python -m benchmarks.perception_study [--games tanks full] [--seeds 1001-1010] [--jobs 2]

Each value is pinned, so the rules cannot change it, and everything else is left as the agent has it.
It writes docs/images/perception-GAME.svg, prints a table for each sweep, and resumes if it is stopped.
"""

from argparse import ArgumentParser
from pathlib import Path

from matplotlib.figure import Figure

import sorts
from sorts.cli.experiments import showing_progress
from sorts.lab.matches.seeds import seeds_text
from sorts.lab.tuning import charts
from sorts.lab.tuning.effects import Level
from sorts.lab.tuning.space import read_axes
from sorts.lab.tuning.trial import Trial, estimate
from sorts.lab.tuning.tune import STORE

# Near the top of each ladder, where a weaker agent shows it.
OPPONENTS = {"tanks": ["bot:kite"], "full": ["bot:boom"]}
SWEEPS = {"grouping-radius": "0,8,16,32,64,128,256,512", "attended-groups": "2,3,4,6,8,16,32,all"}


def trial(game, point, given):
    with showing_progress(resumable=True) as progress:
        played = sorts.match(
            *(game, game, given.seeds),
            against=given.against or OPPONENTS[game],
            settings=point,
            ticks=given.ticks,
            jobs=given.jobs,
            store=given.store,
            progress=progress,
        )
    return Trial(point, "points", played.games, played.fixtures)


def print_row(label, found):
    cost, lead = found.cost, estimate(found.games, "lead").text("+.1f")
    figures = f"{cost.attended:.1f} | {cost.perception_ms:.3f} | {cost.rules_ms:.3f} | {found.forfeits}"
    print(f"| {label} | {found.estimate.text('.0%')} | {lead} | {figures} |", flush=True)


def sweep(game, axis, untouched, given):
    print(f"\n| {game}: {axis.key} | points | lead | attended | perception, ms | rules, ms | forfeits |")
    print("|---" * 7 + "|")
    print_row("not pinned", untouched)
    levels = []
    for value in axis.values:
        found = trial(game, {axis.key: value}, given)
        print_row(axis.label(value), found)
        levels.append(Level(axis.label(value), [found]))
    return levels


def plot(game, sweeps, untouched, path):
    opponents = ", ".join({one.competitors[1].name: None for one in untouched.fixtures})
    seeds = seeds_text(played.seed for played in untouched.games)
    with charts.styled():
        figure = Figure((12.5, 5.6))
        figure.suptitle(
            f"The {game} agent against {opponents}, on seeds {seeds} from both seats. "
            "Bands are 95% intervals; dashes are the agent with nothing pinned.",
            fontsize=10,
        )
        for row, (key, levels) in zip(figure.subplots(len(sweeps), 4), sweeps.items(), strict=True):
            charts.draw_strength(row[0], levels, "points", untouched)
            charts.draw_strength(row[1], levels, "lead", untouched)
            charts.draw_percepts(row[2], levels)
            charts.draw_time(row[3], levels)
            for axes in row:
                axes.set_xlabel(key)
        path.parent.mkdir(parents=True, exist_ok=True)
        figure.savefig(path, metadata={"Date": None})
    print(f"\nWrote {path}")


def main():
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--games", nargs="+", choices=OPPONENTS, default=list(OPPONENTS))
    parser.add_argument("--against", nargs="+")
    parser.add_argument("--seeds", default="1001-1010")
    parser.add_argument("--ticks", type=int)
    parser.add_argument("--jobs", type=int, default=2)
    parser.add_argument("--store", type=Path, default=STORE)
    parser.add_argument("--images", type=Path, default=Path(__file__).parents[1] / "docs" / "images")
    given = parser.parse_args()
    for game in given.games:
        untouched = trial(game, {}, given)
        sweeps = {axis.key: sweep(game, axis, untouched, given) for axis in read_axes(SWEEPS, {}, ())}
        plot(game, sweeps, untouched, given.images / f"perception-{game}.svg")


if __name__ == "__main__":
    main()
