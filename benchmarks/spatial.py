"""What each spatial query costs, on maps with random cliffs and two armies."""

import time
from pathlib import Path

from sorts.engine.interface import Command
from sorts.games.orts import Simulator, read_scenario
from sorts.middleware.dispatch import Dispatcher
from sorts.middleware.settings import read_settings
from sorts.middleware.side import Side
from sorts.spatial.ground import Ground
from sorts.spatial.regions import Regions

CASES = ((64, 30), (128, 200), (256, 1000))  # tiles along a side, and units in an army
REPEATS = 10


def measure(tiles, army):
    bases = {"building": "control-center", "units": {"tank": army // 10}, "count": 10}
    keys = {"tiles": [tiles, tiles], "ticks": 10, "cliffs": {"blob": [8, 40]}, "bases": bases}
    world = Simulator(read_scenario(keys, Path("spatial.toml")), 1)
    side, view = Side(world.setting(0), read_settings({"attended-groups": "all"}, {})[0]), world.view(0)
    side.feel(view)
    side.see(view)
    dispatcher, groups = Dispatcher(side), side.perception.attended
    foe = groups[(groups["owner"] == 1) & (groups["soldiers"] > 0)][-1]
    target, goal = (("target", int(foe["id"])),), (("x", int(foe["x"])), ("y", int(foe["y"])))
    queries = dict.fromkeys(("simulate-attack", "find-force", "find-approach", "find-flank"), target)
    queries |= dict.fromkeys(("find-route", "look-between", "find-choke", "survey"), goal)
    queries |= {"find-target": (), "best-buy": ()}
    jobs = {
        name: lambda c=(0, name, given): dispatcher.obey([Command(*c)]) for name, given in queries.items()
    }
    jobs["regions, after a new cliff"] = lambda: Regions(Ground(side.atlas.ground.passable))
    for name, job in jobs.items():
        job()
        start = time.process_time()
        for _ in range(REPEATS):
            side.atlas.update(view.terrain, side.perception.known)  # as on a new tick
            job()
        yield name, (time.process_time() - start) / REPEATS * 1e3


def main():
    columns = [dict(measure(*case)) for case in CASES]
    print(
        f"{'ms, for tiles/units a side':<28}" + "".join(f"{f'{tiles}/{army}':>10}" for tiles, army in CASES)
    )
    for name in columns[0]:
        print(f"{name:<28}" + "".join(f"{column[name]:>10.1f}" for column in columns))


if __name__ == "__main__":
    main()
