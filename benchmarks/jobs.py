"""How much sooner a match ends with two jobs than with one, by the clock. It needs two idle cores.

python -m benchmarks.jobs [--games 40] [--jobs 2] [--ticks N]
"""

import json
import subprocess
import sys
import time
from argparse import ArgumentParser

TARGET = 1.6


def timed(games, jobs, ticks):
    """The whole command, as a user waits for it."""
    words = ["match", "tanks", "tanks", "bot:focus", f"--seeds=1-{games // 2}", f"--jobs={jobs}", "--json"]
    words += [] if ticks is None else [f"--ticks={ticks}"]
    start = time.perf_counter()
    done = subprocess.run([sys.executable, "-m", "sorts", *words], stdout=subprocess.PIPE, check=True)
    return time.perf_counter() - start, [game["digest"] for game in json.loads(done.stdout)["games"]]


def main():
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=40)
    parser.add_argument("--jobs", type=int, default=2)
    parser.add_argument("--ticks", type=int)
    given = parser.parse_args()
    timed(2, 1, given.ticks)  # compiles the kernels, if that is still to do
    (one, first), (many, second) = (timed(given.games, jobs, given.ticks) for jobs in (1, given.jobs))
    print(f"{len(first)} games: {one:.1f} s with one job, {many:.1f} s with {given.jobs}")
    print(f"{one / many:.2f} times as fast (target {TARGET} for 40 games on two cores)")
    print(f"The same games in the same order: {'yes' if first == second else 'NO'}")


if __name__ == "__main__":
    main()
