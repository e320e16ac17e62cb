"""Minerals gathered and army value in a peaceful game, and what the forecasts and the site queries cost.

python -m benchmarks.economy [AGENT ...]      each agent stays at home, against bot:idle
"""

import sys
import time
from statistics import mean

from sorts.engine.interface import Command
from sorts.lab.single import prepare
from sorts.model.view import OWN

SEEDS = (101, 102, 103, 104)
MARKS = (2000, 4000)
QUERIES = (
    Command(0, "find-expansion", ()),
    Command(0, "find-plot", (("type", "factory"),)),
)


def figures(agent, seed):
    """The minerals gathered and the army's cost by mark, each query's seconds, and whether the game ended early."""
    rows = []
    with prepare("full", agent, "bot:idle", seed=seed, settings={"attack-tanks": 40}) as contest:
        world, player, gathered, loads = contest.world, contest.players[0], 0, {}
        for mark in MARKS:
            while world.tick < mark and not world.over:
                contest.step()
                objects = player.side.hands.view.objects
                own = objects[objects["side"] == OWN]
                before, loads = loads, dict(own[["id", "minerals"]].tolist())
                gathered += sum(load for unit, load in before.items() if loads.get(unit) == 0)
            kinds = world.types.table[own["type"]]
            rows.append((gathered, int(kinds["cost"][kinds["soldier"]].sum())))
            if mark == MARKS[0]:
                costs = [seconds(player, query) for query in QUERIES]
        return rows, costs, world.tick < MARKS[-1]


def seconds(player, query):
    player.dispatcher.obey([query])
    start = time.process_time()
    player.dispatcher.obey([query])
    return time.process_time() - start


if __name__ == "__main__":
    for agent in sys.argv[1:] or ["full"]:
        games = [figures(agent, seed) for seed in SEEDS]
        print(f"{agent}, mean of seeds {SEEDS}; {sum(game[2] for game in games)} games ended early")
        for n, mark in enumerate(MARKS):
            gathered, army = (mean(game[0][n][column] for game in games) for column in (0, 1))
            print(f"  tick {mark}: gathered {gathered:,.0f}, army {army:,.0f}")
        for n, query in enumerate(QUERIES):
            print(
                f"  {query.name}: {1000 * max(game[1][n] for game in games):.1f} ms at most (target: a few)"
            )
