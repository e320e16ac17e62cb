from pathlib import Path

import pytest

from sorts.errors import MissingExtraError
from sorts.games.microrts.game import MicroRTS
from sorts.games.microrts.install import installed
from sorts.games.microrts.scenario import read_scenario

TYPES = {
    "*": "resource",
    "b": "base",
    "k": "barracks",
    "w": "worker",
    "l": "light",
    "h": "heavy",
    "r": "ranged",
}


@pytest.fixture
def engine():
    """The engine's folder."""
    try:
        return installed()
    except MissingExtraError as error:
        pytest.skip(str(error))


@pytest.fixture
def drawn():
    """A scenario from a drawing. Capitals are player 0's."""

    def read(picture, **keys):
        rows = picture.split()
        objects = [
            {"type": TYPES[c.lower()], "cell": (x, y)}
            | ({"minerals": 20} if c == "*" else {"owner": int(c.islower())})
            for y, row in enumerate(rows)
            for x, c in enumerate(row)
            if c not in ".#"
        ]
        terrain = ["".join(c if c == "#" else "." for c in row) for row in rows]
        return read_scenario({"terrain": terrain, "objects": objects, **keys}, Path("test.toml"))

    return read


@pytest.fixture
def game(engine, drawn):
    games = []

    def start(picture, **keys):
        games.append(MicroRTS(drawn(picture, **keys), 0))
        return games[-1]

    yield start
    for started in games:
        started.close()
