"""The bundled agents' win rates: against the ladder and simpler rules, and with unsourced figures changed."""

import argparse
import re
import shutil
import subprocess
import tempfile
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import product
from pathlib import Path
from statistics import mean

from scipy.stats import binomtest

import sorts
from sorts.files import MAPS, RULES
from sorts.lab.matches.seeds import read_seeds

ROOT = Path(__file__).parents[1]
ORIGINAL = ROOT / "tests" / "original" / "agents"
BEFORE_STRATEGIST = "1395953"  # the commit of release 0.1.0
RUNGS = {
    "tanks": ["bot:charge", "bot:focus", "bot:kite", "bot:fields"],
    "full": ["bot:turtle", "bot:rush", "bot:boom"],
}
RULE_AGENTS = {
    "tanks": {
        "simple-tanks": str(RULES / "examples" / "simple-tanks.soar"),
        "original style": f"sorts2006:{ORIGINAL / 'game2.soar'}",
    },
    "full": {
        "simple-full": str(RULES / "examples" / "simple-full.soar"),
        "original style": f"sorts2008:{ORIGINAL / 'game3.soar'}",
    },
}


def play(game, scenario, pairing):
    opponent, seed = pairing
    return sorts.play(game, game, opponent, seed, map=scenario, seat=seed % 2)


def report(label, games):
    lost = [game.seed for game in games if game.winner != 0]
    wins = len(games) - len(lost)
    low, high = binomtest(wins, len(games)).proportion_ci(method="wilson")
    print(
        f"{label:<36} won {wins:>3} of {len(games)} ({low:.0%} to {high:.0%}),"
        f" stuck {mean(game.players[0].stuck for game in games):.2%},"
        f" {mean(game.ticks for game in games):,.0f} ticks a game. Not won: {lost}",
        flush=True,
    )


def unsourced(game):
    """(type, key, value) for each figure of a unit or building that the ruleset marks as our choice."""
    kind = None
    for line in (MAPS / "orts.toml").read_text().splitlines():
        if heading := re.match(r"\[types\.([\w-]+)\]", line):
            kind = heading[1]
        elif figure := re.match(r"([\w-]+) = ([\d.]+) +# our choice", line):
            # Only tanks act in their game, and there is no fog and no building in it.
            plays = kind == "tank" and figure[1] not in ("sight", "build-time")
            if kind != "sheep" and (game == "full" or plays):
                yield kind, figure[1], float(figure[2])


def variants(game):
    """A label, and a scenario's text, for each such figure at 75% and at 125%."""
    for kind, key, value in unsourced(game):
        for share in (0.75, 1.25):
            fractional = key in ("speed", "radius", "range", "sight", "build-reach")
            changed = value * share if fractional else int(value * share + 0.5)
            if key == "min-damage" or changed == value:
                continue
            lines = f"{key} = {changed}\n"
            if key == "max-damage":
                lines += f"min-damage = {int(4 * share)}\n"
            yield (
                f"{kind} {key} {changed:g}",
                f"{(MAPS / f'{game}.toml').read_text()}\n[types.{kind}]\n{lines}",
            )


def released_full(folder):
    """The rules of `full` before it had the strategist, with the library of that time beside them."""
    archive = folder / "rules.tar"
    subprocess.run(["git", "archive", "-o", archive, BEFORE_STRATEGIST, "rules"], cwd=ROOT, check=True)
    shutil.unpack_archive(archive, folder, filter="data")
    shutil.move(folder / "rules" / "lib", folder / "rules" / "full")
    return str(folder / "rules" / "full" / "full.soar")


def rows(game, vary, folder):
    """A label, the opponents and the scenario file for each line of the report."""
    if vary:
        for label, text in variants(game):
            (path := folder / f"{label}.toml").write_text(text)
            yield f"{game} with {label}", RUNGS[game], path
    else:
        for label, opponent in ({rung: rung for rung in RUNGS[game]} | RULE_AGENTS[game]).items():
            yield f"{game} against {label}", [opponent], None
        if game == "full":
            yield "full against its 0.1.0 rules", [released_full(folder)], None


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("games", nargs="*", default=list(RUNGS))
    parser.add_argument("--seeds", type=read_seeds, default="5000-5099", help="odd ones from the second seat")
    parser.add_argument("--jobs", type=int, default=2)
    parser.add_argument("--vary", action="store_true", help="change each unsourced figure by 25%%")
    parser.add_argument("--only", default="", help="the rows whose label matches this pattern")
    options = parser.parse_args()
    with ProcessPoolExecutor(options.jobs) as pool, tempfile.TemporaryDirectory() as folder:
        for game in options.games:
            for label, opponents, scenario in rows(game, options.vary, Path(folder)):
                if re.search(options.only, label):
                    pairings = product(opponents, options.seeds)
                    report(label, list(pool.map(partial(play, game, scenario), pairings)))


if __name__ == "__main__":
    main()
