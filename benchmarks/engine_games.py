"""What rules and their link traffic cost in games, beside `--engine soar`.

python -m benchmarks.engine_games [TICKS]
"""

import gc
import sys
import time
from unittest.mock import patch

import sorts

EVERYTHING = {"grouping-radius": 0, "attended-groups": 1000, "view-width": 100_000}
GAMES = [("tanks", "rules/examples/simple-tanks.soar"), ("tanks", "tanks"), ("full", "full")]


def main(ticks=2000):
    gc.set_threshold(100_000)  # as in `sorts play`
    sorts.play("tanks", GAMES[0][1], ticks=50)  # load the kernels
    for game, agent in GAMES:
        for view, settings in (("as it chooses", {}), ("radius 0, all attended", EVERYTHING)):
            if game == "full":  # the two engines would draw different openings
                settings = settings | {"strategy": "economy"}
            # The agent books wall time, which other processes would disturb.
            with patch("sorts.agent.perf_counter", time.process_time):
                ours, theirs = (
                    sorts.play(game, agent, ticks=ticks, settings=settings, engine=engine)
                    for engine in ("native", "soar")
                )
            native, soar = (result.seconds.rules / result.ticks * 1e6 for result in (ours, theirs))
            print(
                f"{agent}, {view}: {native:.0f} us a tick, Soar {soar:.0f} us; ratio {native / soar:.2f} "
                f"(target 0.5 at most); {'same digest' if ours.digest == theirs.digest else 'DIGESTS DIFFER'}",
                flush=True,
            )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
