"""Every command and public function, on a small input and a large one, each beside a baseline.

Figures are CPU seconds, with those of any worker processes. `benchmarks.grouping`, `paths` and `spatial` cover the
other public functions. `sorts setup` only downloads, and is left out.
"""

import os
import shlex
import subprocess
import sys
import tempfile
from argparse import ArgumentParser
from contextlib import chdir
from importlib.util import find_spec
from pathlib import Path

import sorts
from sorts.files import MAPS, RULES

LEARNER = RULES / "examples" / "learn-tactics.soar"
CLASSICS = RULES / "examples" / "classic"
PATHS = {"learner": LEARNER, "classics": CLASSICS, "maps": MAPS}

# A baseline, and the commands that are set beside it. Later ones read the files that earlier ones write.
SMALL = {
    "--version": ["new mine", "check mine", "run {classics}/water-jug.soar"],
    "play tanks --seed 7001": [
        "play tanks --seed 7001 --replay small.replay",
        "why small.replay assault*propose --tick 200",
        "view small.replay --export small.html",
        "view small.replay --export small.gif --to 80",
        "test mine",
        "match tanks tanks bot:focus --seeds 7001",
        "tune tanks --vary grouping-radius=0,64 --seeds 7001 --confirm 7002 --ticks 100",
        "train tanks {learner} --map {maps}/skirmish.toml --seeds 7001-7002",
    ],
}
LARGE = {
    "--version": ["check full", "run {classics}/hanoi.soar"],
    "play full --seed 7001": [
        "play full --seed 7001 --replay large.replay",
        "why large.replay send*apply --tick 2000",
        "view large.replay --export large.html",
        "view large.replay --export large.gif --from 1600 --to 2400",
        "test full",
        "play tanks --map {maps}/thousand.toml --ticks 600",
        "match tanks tanks bot:focus --seeds 7001-7010",
        "tune tanks --vary grouping-radius=0,32,64 --seeds 7001-7002",
        "train tanks {learner} --map {maps}/skirmish.toml --seeds 7001-7040",
    ],
}


def seconds(work, *arguments, **options):
    before = sum(os.times()[:4])
    work(*arguments, **options)
    return sum(os.times()[:4]) - before


def run(line):
    words = [word.format(**PATHS) for word in shlex.split(line)]
    done = subprocess.run([sys.executable, "-m", "sorts", *words], capture_output=True, check=False)
    if done.returncode:
        sys.exit(f"sorts {line} failed:\n{(done.stdout + done.stderr).decode(errors='replace')}")


def report(label, spent, baseline):
    print(f"{spent:7.2f} s {spent / baseline:6.1f}x  {label}", flush=True)


def commands(table):
    for first, others in table.items():
        run(first)  # compiles, if that is still to do
        baseline = seconds(run, first)
        report(f"sorts {first} (the baseline)", baseline, baseline)
        for line in others:
            report(
                f"sorts {line.format(**{name: path.name for name, path in PATHS.items()})}",
                seconds(run, line),
                baseline,
            )
        print()


def episode(game, level, ticks):
    env = sorts.env.parallel_env(game, level=level, ticks=ticks)
    env.reset(seed=7001)
    while env.agents:
        env.step({agent: env.action_space(agent).sample() for agent in env.agents})
    env.close()


def functions(game, ticks, seeds):
    """Beside `sorts.play` in this process."""
    pair, vary = [game, "bot:idle"], {"grouping-radius": [0, 64]}
    calls = {
        "engine.load": lambda: sorts.engine.load(RULES / game / f"{game}.soar"),
        f"match, seeds {seeds}": lambda: sorts.match(game, pair, seeds, ticks=ticks),
        f"tune, seeds {seeds}": lambda: sorts.tune(
            game, game, vary, seeds, confirm="7100", ticks=ticks, store=None
        ),
        f"train, seeds {seeds}": lambda: sorts.train(
            "tanks", LEARNER, seeds=seeds, map=MAPS / "skirmish.toml"
        ),
    }
    for level in ("grouped", "primitive") if find_spec("pettingzoo") else ():
        episode(game, level, 1)
        calls[f"env.parallel_env, {level}, with random actions"] = lambda level=level: episode(
            game, level, ticks
        )
    sorts.play(game, seed=7001, ticks=ticks)
    baseline = seconds(sorts.play, game, seed=7001, ticks=ticks)
    report(f"sorts.play, {ticks} ticks of {game} (the baseline)", baseline, baseline)
    for label, call in calls.items():
        report(f"sorts.{label}", seconds(call), baseline)
    print()


def main():
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--small", action="store_true", help="leave out the large inputs")
    small = parser.parse_args().small
    os.environ["PYTHONPATH"] = str(Path(sorts.__file__).parents[1])  # this copy, from any folder
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        commands(SMALL)
        functions("tanks", 300, "7001")
        if not small:
            commands(LARGE)
            functions("full", 1500, "7001-7002")


if __name__ == "__main__":
    main()
