"""Points on the map, and how tables of objects lie from them. `geometry` measures between hulls instead."""

import numpy as np
from numpy.typing import NDArray

from sorts.model.kernel import Table

Point = tuple[float, float]


def middle(objects: Table) -> Point:
    return float(objects["x"].sum()) / len(objects), float(objects["y"].sum()) / len(objects)


def distances(objects: Table, place: Point) -> NDArray[np.float64]:
    """From each object's centre."""
    apart: NDArray[np.float64] = np.hypot(objects["x"] - place[0], objects["y"] - place[1])
    return apart
