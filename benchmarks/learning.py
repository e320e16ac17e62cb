"""`full` against opponents with a fixed habit: with no knowledge, and after ten games of learning."""

import argparse
import tempfile
from pathlib import Path

import sorts
from sorts.files import RULES
from sorts.lab.matches.seeds import read_seeds

HABITS = RULES / "examples" / "habits"
OPPONENTS = ["worker-rush", "marine-all-in", "miner-raid", "tank-timing"]


def series(opponent, seeds, **learning):
    """A letter for each game: won, drawn or lost."""
    games = (sorts.play("full", "full", opponent, seed, seat=seed % 2, **learning) for seed in seeds)
    return "".join({0: "W", None: "d", 1: "l"}[game.winner] for game in games)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("opponents", nargs="*", default=OPPONENTS, help="these habits, or any PLAYER")
    parser.add_argument("--lessons", type=read_seeds, default="7000-7009", help="the seeds to learn on")
    parser.add_argument("--seeds", type=read_seeds, default="7100-7109", help="the seeds to be judged on")
    options = parser.parse_args()
    for name in options.opponents:
        opponent = HABITS / f"{name}.soar" if name in OPPONENTS else name
        with tempfile.TemporaryDirectory() as folder:
            file = Path(folder, "knowledge.json")
            before = series(opponent, options.seeds)
            lessons = series(opponent, options.lessons, knowledge=file)
            after = series(opponent, options.seeds, knowledge=file, as_of=len(lessons))
        print(
            f"{name:<16} without knowledge {before.count('W')} of {len(before)}; while learning {lessons};"
            f" then {after.count('W')} of {len(after)} (target 80%)",
            flush=True,
        )


if __name__ == "__main__":
    main()
