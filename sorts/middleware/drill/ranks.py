"""A formation's places for a given force, and the sharing of a force among its paths."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from sorts.middleware.drill.formation import Formation

Floats = NDArray[np.float64]


def lay_out(formation: Formation, counts: Sequence[int], pitches: Sequence[float], room: float) -> Floats:
    """Rows of (how far back, how far to the right, its rank's half width), for each class from the front.

    `pitches` are the distances between neighbours' centres. A rank is cut to fit where the outermost
    centres may be only `room` apart, so a narrow way makes a long column.
    """
    places: list[tuple[float, float, float]] = []
    back, number, last_pitch = 0.0, 0, 0.0
    for count, pitch in zip(counts, pitches, strict=True):
        if formation.files is not None:
            files = formation.files
        elif formation.ranks is not None:
            files = math.ceil(count / formation.ranks)
        else:
            files = math.ceil(math.sqrt(count))
        left, fitting = count, int(min(room / pitch, count)) + 1
        while left:
            abreast = min(files + formation.widen * number, fitting, left)
            half = (abreast - 1) * pitch / 2
            back += (pitch + last_pitch) / 2
            asides = (n * pitch - half for n in range(abreast))
            places += [(back + formation.sweep * abs(aside), aside, half) for aside in asides]
            left, number, last_pitch = left - abreast, number + 1, pitch
    layout = np.array(places)
    layout[:, 0] -= layout[:, 0].min()
    return layout


def share_out(formation: Formation, asides: Floats, kinds: NDArray[np.int32]) -> NDArray[np.intp]:
    """The path for each unit. Every path gets its share of each type, from the side that it leaves on."""
    paths = formation.paths
    order = np.argsort([path.points[0][1] if path.points else 0 for path in paths], kind="stable")
    bounds = np.cumsum([paths[n].share for n in order])
    chosen = np.empty(len(asides), np.intp)
    for kind in set(kinds.tolist()):
        alike = np.flatnonzero(kinds == kind)
        middles = (np.arange(len(alike)) + 0.5) / len(alike) * bounds[-1]
        chosen[alike[np.argsort(asides[alike], kind="stable")]] = order[np.searchsorted(bounds, middles)]
    return chosen
