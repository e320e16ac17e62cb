"""Run every benchmark, or those that are named. Each prints its figures beside a peer, a baseline or a target."""

import subprocess
import sys
from argparse import ArgumentParser
from pathlib import Path

FILES = sorted(Path(__file__).parent.glob("[!_]*.py"))
SCRIPTS = [path.stem for path in FILES if "__main__" in path.read_text(encoding="utf-8")]

# Those that measure speed, cut down. The rest measure strength, which takes many games.
QUICK = {
    "speed": "--games 1 whole_games start_up",
    "commands": "--small",
    "smax": "0.5 8",
    "engine": "",
    "engine_games": "300",
    "experta": "",
    "grouping": "",
    "paths": "",
    "spatial": "",
    "mining": "5000 2 2",
}


def main():
    parser = ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(SCRIPTS))
    parser.add_argument(
        "--quick", action="store_true", help="only speed, on small samples: minutes, not hours"
    )
    given = parser.parse_args()
    offered = list(QUICK) if given.quick else SCRIPTS
    if unknown := [name for name in given.names if name not in offered]:
        parser.error(
            f"there is no {'quick ' * given.quick}benchmark {unknown[0]}. Choose from: {', '.join(offered)}"
        )
    failed = []
    for name in given.names or offered:
        line = ["-m", f"benchmarks.{name}", *(QUICK[name].split() if given.quick else ())]
        print("\n== python", *line, flush=True)
        if subprocess.run([sys.executable, *line], check=False).returncode:
            failed.append(name)
    sys.exit(f"These failed: {', '.join(failed)}" if failed else 0)


if __name__ == "__main__":
    main()
