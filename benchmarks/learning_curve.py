"""Does Soar-RL learn to fight? The example agent's wins as it trains, beside the same agent with no training."""

import argparse
from statistics import fmean

import sorts
from sorts.files import MAPS, RULES

AGENT = RULES / "examples" / "learn-tactics.soar"
SKIRMISH = MAPS / "skirmish.toml"
FIRST_SEED = 10_000  # the example's settings were chosen on seeds under 3,000
BLOCK = 10


def row(label, games):
    won = sum(game.winner == 0 for game in games)
    margin = fmean(game.players[0].score - game.players[1].score for game in games)
    print(f"{label:>10} {won:5} of {len(games):<4} {won / len(games):4.0%} {margin:+12.0f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=10, help="learners, each starting from nothing")
    parser.add_argument("--games", type=int, default=60, help="games for each")
    options = parser.parse_args()
    starts = range(FIRST_SEED, FIRST_SEED + options.runs * options.games, options.games)
    runs = [
        sorts.train("tanks", AGENT, seeds=range(s, s + options.games), map=SKIRMISH).games for s in starts
    ]
    print(f"{'games':>10} {'won':>18} {'score margin':>12}")
    last = [game.seed for run in runs for game in run[-BLOCK:]]
    row("untrained", [sorts.play("tanks", AGENT, seed=seed, map=SKIRMISH) for seed in last])
    for first in range(0, options.games, BLOCK):
        games = [game for run in runs for game in run[first : first + BLOCK]]
        row(f"{first + 1}-{min(first + BLOCK, options.games)}", games)
    print("Each learner's wins in its last ten:", *(sum(g.winner == 0 for g in run[-BLOCK:]) for run in runs))


if __name__ == "__main__":
    main()
