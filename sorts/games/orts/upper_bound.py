"""The most that any player could deliver on a map. docs/games.md derives it."""

import numpy as np

from sorts.games.orts.simulator import Simulator
from sorts.model.geometry import gap_at


def bound(world: Simulator) -> int:
    """For the first player, in a world that has not yet stepped."""
    objects, types = world.everything(), world.types
    kinds = types.table[objects["type"]]
    mine = objects["owner"] == 0
    workers, depots, patches = (
        objects[mine & kinds["harvests"]],
        objects[mine & kinds["depot"]],
        objects[kinds["resource"]],
    )
    if not (len(workers) and len(depots) and len(patches)):
        return 0
    worker = types[workers["type"][0]]
    reach = worker.dig_reach + worker.deliver_reach + 2 * worker.radius
    hauls = np.array(
        [max(min(gap_at(p["x"], p["y"], p["radius"], d) for d in depots) - reach, 0) for p in patches]
    )
    time, total = float(len(workers) * world.ticks), 0.0
    for n in np.argsort(hauls):
        cost = worker.dig_time + 2 * hauls[n] / worker.speed / worker.capacity
        amount = min(world.ticks * types[patches["type"][n]].max_diggers / worker.dig_time, time / cost)
        total, time = total + amount, time - amount * cost
    return int(total)
