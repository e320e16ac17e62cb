"""The microrts agent's wins by map and opponent, from both seats. A draw or a bot's crash is no win.

python -m benchmarks.microrts [competition] [held-out] [--seeds 2] [--variants EFGHIJKL] [--against NAME]...
"""

import gc
import time
from argparse import ArgumentParser
from collections import Counter

from sorts.games.microrts.install import JARS
from sorts.games.microrts.names import COMPETITION_MAPS
from sorts.games.microrts.process import EngineError
from sorts.lab.players import load_player
from sorts.lab.single import prepare

TARGETS = {"WorkerRush": 0.9, "LightRush": 0.9, "CoacAI": 0.6, "mayari": 0.6}
TICK_LIMIT = 100  # ms
SIZES = (8, 12, 16, 24)
HELD_OUT = "EFGHIJKL"  # the agent was tuned on the competition's maps, and on variants A to D


def play(agent, opponent, map, seed, seat):
    """The result, or None if the bot crashed; and the most CPU time that the agent's process spent on a tick."""
    slowest = 0.0
    try:
        with prepare("microrts", agent, f"bot:{opponent}", seed, map=map, seat=seat) as contest:
            while not contest.world.over:
                start = time.process_time()
                contest.step()
                slowest = max(slowest, time.process_time() - start)
            return contest.result(), slowest
    except EngineError as error:
        if error.player is None:
            raise
        return None, slowest


def table(agent, maps, opponents, seeds):
    outcomes = {opponent: Counter() for opponent in opponents}
    distinct = {opponent: {} for opponent in opponents}
    slowest = 0.0
    print(f"| Map | {' | '.join(opponents)} |\n|{'---|' * (1 + len(opponents))}")
    for map in maps:
        cells = []
        for opponent in opponents:
            tally = Counter()
            for seed, seat in ((seed, seat) for seed in range(1, seeds + 1) for seat in (0, 1)):
                result, tick = play(agent, opponent, map, seed, seat)
                outcome = "crash" if result is None else {0: "win", 1: "loss", None: "draw"}[result.winner]
                tally[outcome] += 1
                distinct[opponent][result.digest if result else (map, seed, seat)] = outcome
                slowest = max(slowest, tick)
            outcomes[opponent] += tally
            cells.append(f"{tally['win']}-{tally['draw'] + tally['crash']}-{tally['loss']}")
        print(f"| {map.split('/')[-1].removesuffix('.xml')} | {' | '.join(cells)} |", flush=True)
    rows = {
        "Won": [f"{tally['win'] / tally.total():.0%} of {tally.total()}" for tally in outcomes.values()],
        "Target": [f"{TARGETS[name]:.0%}" if name in TARGETS else "" for name in opponents],
        "Distinct games won": [
            f"{[*games.values()].count('win')} of {len(games)}" for games in distinct.values()
        ],
        "The bot crashed": [str(tally["crash"]) for tally in outcomes.values()],
    }
    for label, cells in rows.items():
        print(f"| {label} | {' | '.join(cells)} |")
    print(f"\nSlowest tick: {1000 * slowest:.0f} ms of CPU (limit {TICK_LIMIT})\n", flush=True)


def main():
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="*", metavar="competition|held-out")
    parser.add_argument("--seeds", type=int, default=2)
    parser.add_argument("--against", action="append", metavar="NAME")
    parser.add_argument("--variants", default=HELD_OUT, help="The held-out maps' letters.")
    given = parser.parse_args()
    sets = {
        "competition": list(COMPETITION_MAPS),
        "held-out": [f"{n}x{n}/basesWorkers{n}x{n}{letter}.xml" for n in SIZES for letter in given.variants],
    }
    if set(given.sets) - set(sets) or set(given.variants) - set(HELD_OUT):
        parser.error(f"the sets are {' and '.join(sets)}, and the held-out variants {HELD_OUT}")
    gc.set_threshold(100_000)  # as the `sorts` command does
    agent = load_player("microrts")
    limits = agent.settings
    print(f"Class path: {', '.join(JARS)}. Type table 2, full visibility.")
    print(
        f"{limits.attended_groups} groups attended, {limits.decisions_per_tick} decisions a tick, "
        f"{limits.commands_per_minute} orders in 480 ticks. Cells are wins-draws-losses.\n"
    )
    play(agent, "LightRush", "16x16/basesWorkers16x16A.xml", 0, 0)  # loads the kernels
    for name in given.sets or sets:
        table(agent, sets[name], given.against or list(TARGETS), given.seeds)


if __name__ == "__main__":
    main()
