"""Whole games, start-up and a thousand units a side, each through the `sorts` command or beside its target."""

import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from argparse import ArgumentParser
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

from sorts.files import MAPS, RULES

FIRST_SEED = 7000


def command(*words, **variables):
    """The output, wall seconds and peak megabytes of one run of `sorts`."""
    start = time.perf_counter()
    line, quiet = [sys.executable, "-m", "sorts", *map(str, words)], subprocess.DEVNULL
    with subprocess.Popen(line, stdout=subprocess.PIPE, stderr=quiet, env=os.environ | variables) as process:
        output = process.stdout.read()
        usage = os.wait4(process.pid, 0)[2]
    return output, time.perf_counter() - start, usage.ru_maxrss / 1024


def whole_games(games):
    for game in ("mining", "tanks", "full"):
        command("play", game, "--seed", FIRST_SEED)  # compiles, if that is still to do
        runs = [
            command("play", game, "--seed", seed, "--json") for seed in range(FIRST_SEED, FIRST_SEED + games)
        ]
        results = [json.loads(output) for output, _, _ in runs]
        ticks = sum(result["ticks"] for result in results)
        playing = sum(result["seconds"]["total"] for result in results)
        print(
            f"{game}: {ticks / playing:,.0f} ticks a second (target 1,600),"
            f" {ticks / sum(wall for _, wall, _ in runs):,.0f} with start-up,"
            f" in {max(peak for _, _, peak in runs):.0f} MB (target 400);"
            f" stuck {sum(result['players'][0]['stuck'] for result in results) / games:.1%} (target 1%)"
        )


def start_up():
    lines = {
        "play tanks, to its first tick (target 1.5 s)": ("play", "tanks", "--ticks", 1),
        "play full, to its first tick (target 1.5 s)": ("play", "full", "--ticks", 1),
        "--help (target 0.4 s)": ("--help",),
        "check (target 0.4 s)": ("check", "full"),
        "run (target 0.4 s)": ("run", RULES / "examples" / "wait.soar", "--max-decisions", 1),
    }
    for label, words in lines.items():
        print(f"{label}: {min(command(*words)[1] for _ in range(5)):.2f} s")


def compiling():
    command("play", "full")
    with tempfile.TemporaryDirectory() as empty:
        cold = command("play", "full", NUMBA_CACHE_DIR=empty)[1] - command("play", "full")[1]
    print(f"compiling, on the first full game (target 30 s): {cold:.0f} s")


def crowd(bases):
    """The first 600 ticks, with 50 tanks a side for each base, on a map whose area keeps pace."""
    from sorts.lab.single import prepare

    side = max(round(192 * (bases / 20) ** 0.5), 72)
    text = (MAPS / "thousand.toml").read_text()
    text = text.replace("count = 20", f"count = {bases}").replace("192", str(side))
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder) / "crowd.toml").write_text(text)
        for _ in range(2):  # the first game loads the kernels
            ticks = []
            with prepare("tanks", map=path, seed=FIRST_SEED, ticks=600) as contest:
                while not contest.world.over:
                    start = time.process_time()
                    contest.step()
                    ticks.append(1000 * (time.process_time() - start))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    return (
        f"{50 * bases:,} a side: {sum(ticks) / len(ticks):.1f} ms a tick,"
        f" {max(ticks[1:]):.0f} ms at worst (target 125), in {peak:.0f} MB"
    )


def scale():
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        print(*pool.map(crowd, (2, 6, 20)), sep="\n")


def main():
    parser = ArgumentParser(description=__doc__)
    parts = {
        "whole_games": lambda: whole_games(given.games),
        "start_up": start_up,
        "compiling": compiling,
        "scale": scale,
    }
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"{', '.join(parts)}; all by default")
    parser.add_argument("--games", type=int, default=5, help="of each kind")
    given = parser.parse_args()
    if not parts.keys() >= set(given.parts):
        parser.error(f"choose from: {', '.join(parts)}")
    for part in given.parts or parts:
        parts[part]()


if __name__ == "__main__":
    main()
