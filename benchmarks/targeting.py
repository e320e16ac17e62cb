"""Five against five: does shooting the weakest enemy beat stock targeting, as Safadi and others found?"""

import argparse
from dataclasses import dataclass
from pathlib import Path
from random import Random

import numpy as np

from sorts.files import RULES
from sorts.lab.contest import Contest
from sorts.lab.games import load_game
from sorts.lab.players import load_player
from sorts.model.actions import ATTACK, MOVE, STOP, no_actions
from sorts.model.view import ENEMY, OWN


class Soldiers:
    """Each picks a target by itself, walks into range and fires. None knows what the others do."""

    def __init__(self, policy, setting, seed):
        self.policy, self.types, self.random = policy, setting.types, Random(seed)
        self.targets, self.met = {}, {}

    def act(self, view):
        actions = no_actions(len(view.objects))
        enemies = view.objects[view.objects["side"] == ENEMY]
        for unit, action in zip(view.objects, actions, strict=True):
            if unit["side"] != OWN or not len(enemies):
                continue
            kind = self.types[unit["type"]]
            gaps = np.hypot(enemies["x"] - unit["x"], enemies["y"] - unit["y"]) - 2 * kind.radius
            chosen = self.choose(unit["id"], kind, enemies, gaps)
            enemy = enemies[chosen]
            self.targets[unit["id"]] = enemy["id"] if gaps[chosen] <= kind.range else None
            if gaps[chosen] <= kind.range:
                action["kind"], action["target"] = STOP if unit["reload"] else ATTACK, enemy["id"]
                continue
            # One step at a time, and aside when a friend is in the way.
            angle = np.arctan2(enemy["y"] - unit["y"], enemy["x"] - unit["x"])
            angle += self.random.choice((-1.6, 1.6)) * unit["blocked"]
            action["kind"] = MOVE
            action["x"] = unit["x"] + kind.speed * np.cos(angle)
            action["y"] = unit["y"] + kind.speed * np.sin(angle)
        return actions

    def choose(self, unit, kind, enemies, gaps):
        in_range = np.flatnonzero(gaps <= kind.range)
        if self.policy.startswith("weakest"):
            sensed = np.flatnonzero(gaps <= kind.sight) if self.policy == "weakest" else in_range
            # Of equals, the one that it met first.
            met = self.met.setdefault(unit, {})
            for n in sorted(sensed, key=gaps.__getitem__):
                met.setdefault(enemies["id"][n], len(met))
            return min(sensed, key=lambda n: (enemies["hp"][n], met[enemies["id"][n]]), default=gaps.argmin())
        # A stock unit keeps its target while it can hit it.
        kept = in_range[enemies["id"][in_range] == self.targets.get(unit)]
        if len(kept):
            return kept[0]
        return self.random.choice(in_range) if self.policy == "random" and len(in_range) else gaps.argmin()


@dataclass(frozen=True)
class Policy:
    name: str

    def seat(self, setting, seed, listener, output):
        return Soldiers(self.name, setting, seed)


def battles(ours, stock, seeds):
    """The wins, and the mean losses a battle."""
    scenario = load_game("tanks", Path("five-against-five.toml"))
    wins = losses = 0
    for seed in seeds:
        with Contest("tanks", scenario, [ours, stock], seed, seat=seed % 2) as contest:
            while not contest.world.over:
                contest.step()
            result = contest.result()
        wins += result.winner == 0
        losses += result.players[1].score
    return wins, losses / len(seeds)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--battles", type=int, default=200)
    seeds = range(parser.parse_args().battles)
    coordinator = load_player(str(RULES / "examples" / "simple-tanks.soar"))
    print("Published: weakest against stock won 10 of 10, and lost 2.9 a battle.")
    for stock in ("nearest", "random"):
        players = {name: Policy(name) for name in (stock, "weakest", "weakest in range")}
        for name, ours in (players | {"SORTS": coordinator}).items():
            wins, losses = battles(ours, Policy(stock), seeds)
            print(f"{name:>16} against {stock:<8} won {wins} of {len(seeds)}, and lost {losses:.1f} a battle")


if __name__ == "__main__":
    main()
