"""How often does the attack simulation pick the winner of a fight that is then played out?

The attack coordinator plays one side, against the scripted armies and against itself. The forces are within a
factor of two in strength. Seeds below 10,000 are for fitting, and the figures are measured on later ones.
"""

import argparse
import math
import time
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from random import Random

import numpy as np

from sorts.files import MAPS, RULES, read_toml
from sorts.games.orts import read_scenario
from sorts.lab.contest import Contest
from sorts.lab.players import load_player
from sorts.model.unit_types import UnitTypes
from sorts.strategy.battle import Battle, make_up
from sorts.strategy.battle_line import CONDUCT

COORDINATOR = str(RULES / "examples" / "simple-tanks.soar")
RIVALS = ("bot:charge", "bot:focus", "bot:kite", COORDINATOR)
MEASURED_FROM = 10_000
TICKS = 1200

LANCER = {"cost": 75, "hp": 130, "armor": 1, "radius": 5, "speed": 4.5, "sight": 96, "range": 8}
LANCER |= {"min-damage": 10, "max-damage": 14, "cooldown": 10}


@dataclass
class Fight:
    rival: str
    changed: bool  # whether the ruleset's figures were
    types: UnitTypes
    ours: np.ndarray
    theirs: np.ndarray
    won: bool | None  # None if both sides lived, or neither
    losses: tuple[int, int]
    ticks: int


def draw_types(random, changed):
    bundled = read_toml(MAPS / "orts.toml")["types"]
    types = {"marine": dict(bundled["marine"]), "tank": dict(bundled["tank"]), "lancer": dict(LANCER)}
    for figures in types.values() if changed else ():
        for names in (["hp"], ["range"], ["cooldown"], ["min-damage", "max-damage"]):
            factor = 1.6 ** random.uniform(-1, 1)
            figures |= {name: round(figures[name] * factor) for name in names}
        figures["speed"] *= 1.3 ** random.uniform(-1, 1)
        figures["armor"] = random.choice((0, 0, 1, 2))
    return types


def draw_force(random, types, owner, strength):
    """Up to three bodies, some wounded and some lagging behind, and their summed strength."""
    bodies, total = [], 0.0
    shares = [random.uniform(0.3, 1) for _ in range(random.choice((1, 2, 2, 3)))]
    for n, share in enumerate(shares):
        name = random.choice(list(types))
        figures = types[name]
        hp = round(figures["hp"] * (random.uniform(0.3, 0.9) if random.random() < 0.3 else 1))
        each = math.sqrt(hp * (figures["min-damage"] + figures["max-damage"]) / 2 / figures["cooldown"])
        count = max(round(strength * share / sum(shares) / each), 2)
        behind = random.uniform(80, 240) if n and random.random() < 0.25 else random.uniform(0, 50)
        at = [512 + (170 + behind) * (2 * owner - 1), 384 + random.uniform(-70, 70)]
        bodies.append({"type": name, "owner": owner, "at": at, "count": count, "hp": hp})
        total += count * each
    return bodies, total


def play(seed, players):
    random = Random(seed)
    changed, rival = seed % 2 == 1, RIVALS[seed // 2 % len(RIVALS)]
    types, ratio = draw_types(random, changed), 0.0
    while not 0.5 <= ratio <= 2:
        size = 40 * 7 ** random.random()
        ours, strength = draw_force(random, types, 0, size)
        theirs, against = draw_force(random, types, 1, size * 2 ** random.uniform(-1, 1))
        ratio = strength / against
    keys = {"tiles": [64, 48], "ticks": TICKS, "scoring": "units", "types": types, "objects": ours + theirs}
    scenario = read_scenario(keys, Path("fight.toml"))
    with Contest("tanks", scenario, [players[COORDINATOR], players[rival]], seed) as contest:
        world = contest.world
        before = world.everything().copy()
        while not world.over:
            contest.step()
        after = world.everything()
    cost, alive = world.types.table["cost"], [bool((after["owner"] == owner).any()) for owner in (0, 1)]
    worth = [[int(cost[t["type"][t["owner"] == owner]].sum()) for t in (before, after)] for owner in (0, 1)]
    return Fight(
        "coordinator" if rival == COORDINATOR else rival,
        changed,
        world.types,
        before[before["owner"] == 0],
        before[before["owner"] == 1],
        alive[0] if alive[0] != alive[1] else None,
        tuple(first - last for first, last in worth),
        world.tick,
    )


def fights(seeds):
    players = {name: load_player(name) for name in RIVALS}
    return [play(seed, players) for seed in seeds]


def strength(types, side):
    return np.sqrt(side["hp"] * types.table["damage_rate"][side["type"]]).sum()


def log_loss(decided, conduct):
    chances = np.array([Battle(f.types, conduct=conduct).simulate(f.ours, f.theirs).chance for f in decided])
    return -np.log(0.01 + 0.98 * np.where([f.won for f in decided], chances, 1 - chances)).mean()


def fit(decided, rounds):
    """Try each figure of the conduct higher and lower, in ever smaller steps, and keep what helps."""
    best = CONDUCT.copy()
    least = log_loss(decided, best)
    for turn in range(rounds):
        for name in best.dtype.names:
            for sign in (1, -1):
                trial = best.copy()
                trial[name] *= (1 + (0.15 if name == "edge" else 0.6) * 0.7**turn) ** sign
                if (loss := log_loss(decided, trial)) < least:
                    best, least = trial, loss
                    break
        print(f"log loss {least:.3f}", {name: round(float(best[name][0]), 2) for name in best.dtype.names})


def report(played):
    decided = [f for f in played if f.won is not None]
    estimates = [Battle(f.types).simulate(f.ours, f.theirs) for f in decided]
    won = np.array([f.won for f in decided])
    right = np.array([e.winner == "own" for e in estimates]) == won
    ratios = np.array([strength(f.types, f.ours) / strength(f.types, f.theirs) for f in decided])
    # The baseline is also given the threshold that suits these very fights best.
    even = max(ratios, key=lambda ratio: ((ratios >= ratio) == won).sum())
    parts = {"all": np.ones(len(won), bool), "strengths within 25%": np.abs(np.log(ratios)) < math.log(1.25)}
    parts["bundled figures"] = np.array([not f.changed for f in decided])
    parts["changed figures"] = ~parts["bundled figures"]
    parts |= {
        f"against {r}": np.array([f.rival == r for f in decided]) for r in sorted({f.rival for f in decided})
    }
    print(
        f"{len(decided)} of {len(played)} fights had a winner, which was the coordinator in {won.mean():.0%}."
    )
    print(f"{'Winner picked (target 85%)':<28}fights  simulation  strength  strength x {1 / even:.2f}")
    for name, part in parts.items():
        shares = (right[part].mean(), *(((ratios >= t) == won)[part].mean() for t in (1, even)))
        print(f"{name:<28}{part.sum():>6}" + "".join(f"{share:>11.1%}" for share in shares))
    blind = [Battle(f.types).simulate(f.ours, f.theirs, gathered=True).winner == "own" for f in decided]
    print(f"From types and hit points alone, without places: {(blind == won).mean():.1%}")
    for n, (name, field) in enumerate((("own", "ours"), ("enemy", "theirs"))):
        errors = [
            abs(getattr(e, f"{name}_losses") - f.losses[n])
            / f.types.table["cost"][getattr(f, field)["type"]].sum()
            for e, f in zip(estimates, decided, strict=True)
        ]
        print(f"Mean error in {name} losses: {np.mean(errors):.0%} of the force's cost")
    spans = np.array([e.ticks / f.ticks for e, f in zip(estimates, decided, strict=True)])
    print("Ticks, estimated over played, at the quartiles:", np.quantile(spans, (0.25, 0.5, 0.75)).round(2))
    chances = np.array([e.chance for e in estimates])
    for low, high in pairwise((0, 0.1, 0.5, 0.9, 1)):
        part = (chances > low) & (chances <= high)
        print(f"Given a chance of {low:.0%} to {high:.0%}: won {won[part].sum()} of {part.sum()}")


def speed(types):
    random, battle = np.random.default_rng(0), Battle(types)
    for size in (10, 30, 100, 1000, 10_000):
        sides = [make_up(types, {"marine": size - size // 3, "tank": size // 3}) for _ in range(2)]
        for n, side in enumerate(sides):
            side["x"], side["y"] = random.normal(0, 5 * math.sqrt(size), (2, size))
            side["x"] += n * (300 + 30 * math.sqrt(size))
        start = time.process_time()
        for _ in range(50):
            battle.simulate(*sides)
        print(f"{size:>6} a side: {(time.process_time() - start) / 50 * 1e3:.2f} ms")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--fights", type=int, default=800)
    parser.add_argument(
        "--fit", type=int, metavar="ROUNDS", help="search for the conduct, on the early seeds"
    )
    options = parser.parse_args()
    if options.fit:
        fit([f for f in fights(range(options.fights)) if f.won is not None], options.fit)
        return
    played = fights(range(MEASURED_FROM, MEASURED_FROM + options.fights))
    report(played)
    speed(played[0].types)


if __name__ == "__main__":
    main()
