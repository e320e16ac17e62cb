import pytest

from sorts.games.orts import Simulator
from sorts.games.orts.scenario import MAPS, read_scenario


@pytest.fixture(scope="session")
def new_world():
    """A 512-point mining map with the given (type, x, y, other keys) objects, where nothing can be built."""

    def make(objects, ticks=600, cliffs=(), worker=None, seed=0, **keys):
        data = {
            "tiles": [32, 32],
            "ticks": ticks,
            "teams": [0],
            "scoring": "minerals",
            "terrain": "\n".join("".join(".#"[(x, y) in cliffs] for x in range(32)) for y in range(32)),
            "types": {"worker": {"makes": [], **(worker or {})}, "control-center": {"makes": []}},
            "objects": [
                {
                    "type": name,
                    "at": [x, y],
                    **({"minerals": 10**6} if name == "mineral" else {"owner": 0}),
                    **more,
                }
                for name, x, y, more in objects
            ],
        }
        return Simulator(read_scenario(data | keys, MAPS / "test.toml"), seed)

    return make
