"""Many seeded games over all games and opponents: none may crash, stall, break an invariant or leak."""

import argparse
import resource
import time
import traceback
from itertools import cycle

import numpy as np
from scipy.spatial import cKDTree

from benchmarks.agents import RULE_AGENTS, RUNGS
from sorts.files import RULES
from sorts.lab.single import prepare
from sorts.model.view import AWAY, CLIFF

RANDOM = str(RULES / "examples" / "random.soar")
CARD = [
    *(("mining", agent, None) for agent in ("mining", RANDOM, "bot:nearest", "bot:spread")),
    *((game, game, other) for game in RUNGS for other in (*RUNGS[game], *RULE_AGENTS[game].values(), RANDOM)),
    *((game, RANDOM, RUNGS[game][0]) for game in RUNGS),
]


def check(world, minerals):
    things = world.everything()
    units = things[(things["radius"] > 0) & (things["activity"] != AWAY)]
    places = np.column_stack((units["x"], units["y"]))
    a, b = cKDTree(places).query_pairs(2 * units["radius"].max(initial=0), output_type="ndarray").T
    gaps = np.hypot(*(places[a] - places[b]).T) - units["radius"][a] - units["radius"][b]
    assert gaps.min(initial=0) > -1e-6, "two units overlap"
    columns, rows = (places // world.scenario.tile).astype(int).T
    assert not (world.terrain[rows, columns] == CLIFF).any(), "a unit is on a cliff"
    assert things["minerals"].sum() + world.accounts["gathered"].sum() <= minerals, "minerals were made"
    assert world.accounts["stock"].min() >= 0, "a stock is overdrawn"


def play(game, agent, opponent, seed, ticks):
    """The slowest tick, in seconds."""
    slowest = 0.0
    with prepare(game, agent, opponent, seed, ticks=ticks, seat=seed % 2 if opponent else 0) as contest:
        world = contest.world
        minerals = world.everything()["minerals"].sum()
        while not world.over:
            start = time.process_time()
            contest.step()
            slowest = max(slowest, time.process_time() - start)
            if world.tick % 64 == 0:
                check(world, minerals)
        result = contest.result()
    assert not result.players[0].faults, result.players[0].faults
    assert result.bound is None or result.players[0].score <= result.bound, "the bound was passed"
    return slowest


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=1000)
    parser.add_argument("--first-seed", type=int, default=20_000)
    parser.add_argument("--ticks", type=int)
    options = parser.parse_args()
    failures, slowest = 0, 0.0
    for n, entry in zip(range(options.games), cycle(CARD)):
        try:
            took = play(*entry, options.first_seed + n, options.ticks)
            slowest = max(slowest, took) if n >= len(CARD) else 0.0  # the first round loads the kernels
        except Exception:
            failures += 1
            print(f"seed {options.first_seed + n}: {entry}\n{traceback.format_exc()}")
        if (n + 1) % len(CARD) == 0 or n + 1 == options.games:
            peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
            print(
                f"{n + 1} games: {failures} failed, slowest tick {slowest:.3f} s, peak {peak:.0f} MB",
                flush=True,
            )


if __name__ == "__main__":
    main()
