"""The whole world as pixels, for an onlooker."""

import numpy as np
from numpy.typing import NDArray

from sorts.model.kernel import Table
from sorts.model.view import CLIFF, Setting

_POINTS = 2  # to a pixel
_GROUND, _CLIFF, _MINERAL, _NEUTRAL = (232, 228, 214), (110, 104, 96), (38, 166, 154), (170, 170, 170)
_TEAMS = ((37, 99, 173), (204, 58, 46), (217, 150, 13), (125, 78, 168))


def picture(setting: Setting, terrain: NDArray[np.int8], objects: Table) -> NDArray[np.uint8]:
    ys, xs = (np.arange(0, side, _POINTS) + _POINTS / 2 for side in (setting.height, setting.width))
    tiles = terrain[np.ix_(*((np.arange(len(places)) * _POINTS) // setting.tile for places in (ys, xs)))]
    pixels: NDArray[np.uint8] = np.array([_GROUND, _CLIFF], np.uint8)[(tiles == CLIFF).astype(np.intp)]
    for body in objects:
        if body["owner"] < len(setting.teams):
            colour = _TEAMS[setting.teams[body["owner"]] % len(_TEAMS)]
        else:
            colour = _MINERAL if setting.types[body["type"]].resource else _NEUTRAL
        down = np.maximum(abs(ys - body["y"]) - body["half_height"], 0)
        across = np.maximum(abs(xs - body["x"]) - body["half_width"], 0)
        rows, columns = (np.flatnonzero(gaps <= body["radius"]) for gaps in (down, across))
        y, x = np.nonzero(np.hypot(down[rows, None], across[columns]) <= body["radius"])
        pixels[rows[y], columns[x]] = colour
    return pixels
