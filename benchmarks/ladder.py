"""Each reference opponent against the rung below it.

python -m benchmarks.ladder [GAME ...] [--seeds 8001-8050] [--jobs N]
"""

import argparse
from statistics import fmean

import sorts

RUNGS = {
    "mining": [("spread", "nearest")],
    "tanks": [("focus", "charge"), ("kite", "focus"), ("fields", "focus")],
    "full": [("rush", "turtle"), ("boom", "turtle")],
}
TARGET = 0.7


def gathering(match):
    upper, lower = match.table
    return (
        f"{upper.mean_score:.0f} minerals to {lower.mean_score:.0f} (target: more)",
        upper.mean_score > lower.mean_score,
    )


def fighting(match):
    upper = match.table[0]
    seats = [fmean(game.winner == 0 for game in match.games if game.seat == seat) for seat in (0, 1)]
    return (
        f"won {upper.wins} of {upper.games}, {seats[0]:.0%} from seat 0 and {seats[1]:.0%} from seat 1 "
        f"(target: {TARGET:.0%}); {upper.draws} drawn, longest {max(game.ticks for game in match.games)} ticks",
        min(seats) >= TARGET,
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("games", nargs="*", metavar="GAME", help=f"{', '.join(RUNGS)}; all by default")
    parser.add_argument("--seeds", default="8001-8050")
    parser.add_argument("--jobs", type=int, default=1)
    options = parser.parse_args()
    if unknown := [game for game in options.games if game not in RUNGS]:
        parser.error(f"there is no ladder for {unknown[0]}")
    for game in options.games or RUNGS:
        for upper, lower in RUNGS[game]:
            match = sorts.match(game, [f"bot:{upper}", f"bot:{lower}"], options.seeds, jobs=options.jobs)
            text, met = (gathering if game == "mining" else fighting)(match)
            if forfeits := sum(standing.forfeits for standing in match.table):
                text, met = f"{text}; {forfeits} forfeited", False
            print(f"{game}: {upper} against {lower}: {text}{'' if met else ' MISSED'}", flush=True)


if __name__ == "__main__":
    main()
