"""The mining coordinator beside the bound, itself without learning, and the two bots.

python -m benchmarks.mining [FIRST_SEED [GAMES [GAMES_FOR_THE_OTHERS]]]
"""

import sys
import time
from functools import partial

import numpy as np

from sorts.bots.mining import Nearest, Spread
from sorts.fsm.hands import Hands
from sorts.games.orts import Simulator, bound, load_scenario
from sorts.middleware.mining import MiningCoordinator
from sorts.model.view import OWN


class Coordinated:
    """Hands every worker to the coordinator on the first tick, as the `mining` agent does."""

    def __init__(self, setting, seed, learning=True):
        self.hands = Hands(setting)
        self.walkers = self.hands.walkers
        self.mining = MiningCoordinator(self.hands, learning)

    def act(self, view):
        self.hands.begin(view)
        if view.tick == 0:
            harvests = self.hands.setting.types.table["harvests"][view.objects["type"]]
            for worker in view.objects["id"][harvests & (view.objects["side"] == OWN)].tolist():
                self.hands.start(self.mining.harvest(worker))
        self.mining.update()
        return self.hands.finish()


PLAYERS = {
    "coordinator": Coordinated,
    "without learning": partial(Coordinated, learning=False),
    "bot:spread": Spread,
    "bot:nearest": Nearest,
}


def play(scenario, seed, factory):
    """The score, the share of walking time spent stuck, and CPU seconds."""
    began = time.process_time()
    game = Simulator(scenario, seed)
    player = factory(game.setting(0), 0)
    while not game.over:
        game.step([player.act(game.view(0))])
    walkers = player.walkers
    return game.scores[0], walkers.stuck_ticks / max(walkers.walking_ticks, 1), time.process_time() - began


def report(name, shares, stuck, seconds):
    print(
        f"{name:17}{len(shares):4} games, {shares.mean():.1%} of the bound "
        f"(+-{1.96 * shares.std() / len(shares) ** 0.5:.1%}, worst {shares.min():.1%}, best {shares.max():.1%}); "
        f"stuck {stuck.mean():.2%} (worst {stuck.max():.2%}); {np.median(seconds):.2f} s a game",
        flush=True,
    )


def main(first=5000, games=100, compared=12):
    scenario = load_scenario("mining")
    print(f"Seeds from {first}. Targets: 90% of the bound, aiming for 95%; stuck under 1%")

    def measure(factory, seeds):
        rows = [(bound(Simulator(scenario, seed)), *play(scenario, seed, factory)) for seed in seeds]
        bounds, scores, stuck, seconds = np.array(rows).T
        return np.array([scores / bounds, stuck, seconds])

    figures = {}
    for name, factory in PLAYERS.items():
        figures[name] = measure(factory, range(first, first + min(compared, games)))
        report(name, *figures[name])
    if games > compared:
        rest = measure(Coordinated, range(first + compared, first + games))
        report("coordinator", *np.hstack((figures["coordinator"], rest)))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
