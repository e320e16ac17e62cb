"""What formations cost on the march, and what each form of conduct does in small battles, beside plain orders."""

import argparse
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from sorts.bots import BOTS
from sorts.engine.interface import Command, Value
from sorts.files import RULES, read_text
from sorts.games.orts import Simulator, read_scenario
from sorts.middleware.attachments import find_attachments
from sorts.middleware.dispatch import Dispatcher
from sorts.middleware.settings import read_settings
from sorts.middleware.side import Side
from sorts.model.kernel import Table

Force = Mapping[str, int]

MARCHERS: tuple[Force, ...] = ({"tank": 6}, {"tank": 12, "marine": 4}, {"tank": 5, "raider": 4, "brute": 3})
BATTLES: tuple[tuple[Force, Force, str], ...] = (
    ({"tank": 5}, {"tank": 5}, "focus"),
    ({"tank": 4, "marine": 6}, {"tank": 4, "marine": 6}, "kite"),
    ({"lancer": 6, "marine": 10}, {"brute": 5, "marine": 12}, "charge"),
    ({"tank": 3, "marine": 10}, {"brute": 4, "marine": 10}, "focus"),
)
CONDUCT: dict[str, Value] = {
    "formation": "block",
    "withdraw-below": 25,
    "match-types": "yes",
    "concentrate": "yes",
}
LIBRARY = RULES / "lib" / "drill.soar"


def play(
    objects: list[dict[str, Any]], rival: str, order: Mapping[str, Value], seed: int, **keys: Any
) -> Iterator[tuple[Table, Table]]:
    """Until player 0's attack-move ends: its soldiers, and every soldier's cost, with the enemy's negative."""
    bases = [{"type": "control-center", "owner": owner, "at": [40 + 700 * owner, 40]} for owner in (0, 1)]
    scenario = {"ruleset": "arms.toml", "ticks": 1200, "objects": [*objects, *bases], **keys}
    world = Simulator(read_scenario(scenario, Path("orders.toml")), seed)
    settings, _ = read_settings({"owner-grouping": "yes", "grouping-radius": 90}, {})
    side = Side(world.setting(0), settings, attached=find_attachments({str(LIBRARY): read_text(LIBRARY)}))
    bot, receipt = BOTS[rival](world.setting(1), seed), None
    while not world.over and (receipt is None or receipt.status == "running"):
        view = world.view(0)
        side.feel(view)
        side.see(view)
        if receipt is None:
            groups = side.perception.attended
            group = int(groups["id"][(groups["owner"] == 0) & (groups["buildings"] == 0)][0])
            (receipt,) = Dispatcher(side).obey(
                [Command(0, "attack-move", (("group", group), *order.items()))]
            )
        world.step([side.act(), bot.act(world.view(1))])
        things = world.everything()
        kinds = world.types.table[things["type"]]
        yield (
            things[kinds["soldier"] & (things["owner"] == 0)],
            kinds["cost"] * kinds["soldier"] * (1 - 2 * things["owner"]),
        )


def placed(force: Force, owner: int, x: int, random: np.random.Generator) -> list[dict[str, Any]]:
    return [
        {"type": kind, "owner": owner, "at": [x, int(random.integers(220, 290))], "count": n}
        for kind, n in force.items()
    ]


def march(force: Force, formation: str, seed: int) -> tuple[int, float]:
    """The ticks that it takes to cross broken ground in fog, and the greatest spread on the way."""
    objects = placed(force, 0, 150, np.random.default_rng(seed))
    order: dict[str, Value] = {"x": 850, "y": 850, "formation": formation}
    frames = play(objects, "idle", order, seed, tiles=[64, 64], fog=True, cliffs={"share": 0.1})
    spreads = [
        np.hypot(ours["x"] - ours["x"].mean(), ours["y"] - ours["y"].mean()).max() for ours, _ in frames
    ]
    return len(spreads), max(spreads)


def battle(ours: Force, theirs: Force, rival: str, conduct: Mapping[str, Value], seed: int) -> int:
    """The cost of own survivors, less the enemy's."""
    random, costs = np.random.default_rng(seed), np.zeros(1)
    objects = placed(ours, 0, 200, random) + placed(theirs, 1, 620, random)
    for _, costs in play(objects, rival, {"x": 650, "y": 256, **conduct}, seed, tiles=[50, 32]):
        if costs.min() == 0 or costs.max() == 0:
            break
    return int(costs.sum())


def named(force: Force) -> str:
    return " + ".join(f"{count} {kind}" for kind, count in force.items())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--seeds", type=int, default=24, help="battles for each figure; a quarter as many marches"
    )
    seeds = range(100, 100 + parser.parse_args().seeds)
    for force in MARCHERS:
        for formation in ("none", "block", "screen"):
            ticks, spread = np.mean([march(force, formation, seed) for seed in seeds[::4]], axis=0)
            print(f"{named(force):32} {formation:8} {ticks:4.0f} ticks, spread {spread:3.0f}", flush=True)
    ways = {"plain": {}, **{key: {key: value} for key, value in CONDUCT.items()}, "all four": CONDUCT}
    for ours, theirs, rival in BATTLES:
        print(f"{named(ours)} against bot:{rival} with {named(theirs)}")
        for name, conduct in ways.items():
            margins = np.array([battle(ours, theirs, rival, conduct, seed) for seed in seeds])
            print(
                f"  {name:16} {margins.mean():5.0f} +- {margins.std() / len(margins) ** 0.5:.0f}", flush=True
            )


if __name__ == "__main__":
    main()
