"""Grouping beside scipy's k-d tree, and the cost of a whole tick of perception."""

import time
from collections.abc import Callable
from functools import partial
from itertools import count

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import cKDTree

from sorts.model.unit_types import UnitType, UnitTypes
from sorts.model.view import ENEMY, OBJECT, OWN, Setting, View
from sorts.perception import Perception, Vision, group

SAMPLES = 16  # different inputs in turn, so that the processor cannot learn one by heart
CLASSES = 4


def scipy_plain(xy: np.ndarray, classes: np.ndarray, radius: float) -> np.ndarray:
    """A default tree, with the class as a third coordinate."""
    tree = cKDTree(np.column_stack([xy, classes * (2 * radius + 1)]))
    return components(tree, radius)


def scipy_tuned(xy: np.ndarray, classes: np.ndarray, radius: float) -> np.ndarray:
    """A quickly built tree, with the classes side by side: the fastest use of scipy that we found."""
    apart = xy.copy()
    apart[:, 0] += classes * (np.ptp(xy[:, 0]) + 2 * radius + 1)
    return components(cKDTree(apart, balanced_tree=False, compact_nodes=False), radius)


def components(tree: cKDTree, radius: float) -> np.ndarray:
    pairs = tree.query_pairs(radius, output_type="ndarray")
    graph = coo_array((np.ones(len(pairs)), (pairs[:, 0], pairs[:, 1])), shape=(tree.n, tree.n))
    return connected_components(graph, directed=False)[1]


def microseconds(calls: list[Callable[[], object]]) -> float:
    """The mean CPU time of a call, in the best of three rounds."""
    rounds = []
    for _ in range(3):
        start, made = time.process_time(), 0
        while time.process_time() - start < 0.03:
            for call in calls:
                call()
            made += len(calls)
        rounds.append((time.process_time() - start) / made)
    return min(rounds) * 1e6


def scatter(random: np.random.Generator, objects: int, clustered: bool) -> np.ndarray:
    """Points at the density of 130 on a map of 1,024 by 1,024, evenly or in clusters of about 20."""
    side = 1024 * (objects / 130) ** 0.5
    if not clustered:
        return random.uniform(0, side, (objects, 2))
    centres = random.uniform(0, side, (objects // 20, 2))
    return (random.choice(centres, objects) + random.normal(0, 30, (objects, 2))).clip(0, side)


def compare_grouping() -> None:
    print(
        f"{'objects':>8} {'layout':>10} {'radius':>7} {'ours µs':>9} {'plain scipy':>16} {'tuned scipy':>16}"
    )
    random = np.random.default_rng(0)
    for objects in (130, 1_300, 13_000):
        for layout in ("even", "clustered"):
            inputs = [
                (scatter(random, objects, layout == "clustered"), random.integers(0, CLASSES, objects))
                for _ in range(SAMPLES if objects < 10_000 else 2)
            ]
            for radius in (0, 8, 32, 64, 128, 256, 512):
                assert all((group(*each, radius) == scipy_tuned(*each, radius)).all() for each in inputs)
                ours, *peers = (
                    microseconds([partial(function, *each, radius) for each in inputs])
                    for function in (group, scipy_plain, scipy_tuned)
                )
                beside = " ".join(f"{peer:9.0f} {peer / ours:5.1f}x" for peer in peers)
                print(f"{objects:8} {layout:>10} {radius:7} {ours:9.1f} {beside}")


def time_seeing(objects: int) -> float:
    """Microseconds for `see` with default vision, while two armies of two types jostle in clusters."""
    random = np.random.default_rng(0)
    types = UnitTypes(UnitType(name, radius=4, hp=100, speed=3, max_damage=5) for name in "ab")
    table = np.zeros(objects, OBJECT)
    table["id"], table["hp"], table["radius"] = np.arange(objects), 100, 4
    table["type"], table["owner"] = random.integers(0, 2, (2, objects))
    table["side"] = np.where(table["owner"], ENEMY, OWN)
    table["x"], table["y"] = scatter(random, objects, clustered=True).T
    tiles = round(64 * (objects / 130) ** 0.5)
    setting = Setting(0, (0, 1), types, 16 * tiles, 16 * tiles, 16, True, 10_000)
    eyes = Perception(setting, Vision.of_map(setting.width, setting.height))
    terrain, visible = np.zeros((tiles, tiles), np.int8), np.ones((tiles, tiles), bool)
    views, ticks = [], count()
    for _ in range(SAMPLES):
        table = table.copy()
        table["vx"], table["vy"] = random.uniform(-2, 2, (2, objects))
        table["x"] += table["vx"]
        table["y"] += table["vy"]
        views.append(View(0, 0, table, table["id"].copy(), np.zeros(0, np.int32), 0, terrain, 0, visible))

    def see(view: View) -> None:
        view.tick = next(ticks)
        eyes.see(view)

    see(views[0])
    return microseconds([partial(see, view) for view in views])


def main() -> None:
    compare_grouping()
    print(f"\n{'objects':>8} {'see µs':>9}")
    for objects in (130, 500, 2_000, 8_000):
        print(f"{objects:8} {time_seeing(objects):9.1f}")


if __name__ == "__main__":
    main()
