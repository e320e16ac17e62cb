"""Where a force can bring its weapons to bear."""

import math
from functools import lru_cache
from typing import Final

import numpy as np

from sorts.model.kernel import Table
from sorts.model.unit_types import UnitType, UnitTypes
from sorts.spatial.ground import Field

_RESPONSE: Final = 16  # ticks of walking over which a unit's influence fades


def reach(kind: UnitType, tile: int) -> float:
    """From its centre to the farthest tile that it can hit. A tile's width allows for the victim's hull and place."""
    return kind.range + kind.radius + math.hypot(kind.width, kind.height) / 2 + tile


def fade(kind: UnitType, tile: int) -> float:
    """How far beyond its reach it is still felt."""
    return tile + kind.speed * _RESPONSE


def influence_map(types: UnitTypes, things: Table, shape: tuple[int, ...], tile: int) -> Field:
    """[y, x]: the summed strength that can fire on each tile, with a share of what soon could.

    `things` have a type, hit points and a place. Cliffs stop no shot, and are passed over.
    """
    height, width = shape
    field = np.zeros((height, width))
    xs = (things["x"] // tile).astype(np.int64).clip(0, width - 1)
    ys = (things["y"] // tile).astype(np.int64).clip(0, height - 1)
    posts, post = np.unique((things["type"].astype(np.int64) * height + ys) * width + xs, return_inverse=True)
    for key, strength in zip(posts.tolist(), np.bincount(post, types.strengths(things)), strict=True):
        kind, y, x = types[key // width // height], key // width % height, key % width
        disc = _disc(reach(kind, tile) / tile, fade(kind, tile) / tile, max(height, width))
        r = len(disc) // 2
        top, left = max(y - r, 0), max(x - r, 0)
        window = field[top : y + r + 1, left : x + r + 1]
        window += strength * disc[top - y + r :, left - x + r :][: len(window), : window.shape[1]]
    return field


@lru_cache(maxsize=128)
def _disc(full: float, fading: float, most: int) -> Field:
    radius = min(int(full + fading), most)
    offsets = np.arange(-radius, radius + 1)
    disc: Field = ((full + fading - np.hypot(offsets[:, None], offsets)) / fading).clip(0, 1)
    return disc
