"""What is known of where the opponent lives, and where a scout would learn most."""

from typing import Final

import numpy as np

from sorts.model.view import CLIFF, ENEMY, Setting, View
from sorts.perception import Perception
from sorts.strategy.opponent import Look

Point = tuple[int, int]

# In tiles.
_BASE: Final = 8  # the radius of the ground that a base's buildings stand on
_FIELD: Final = 14  # minerals farther than this from every building are a place to expand to
_ABROAD: Final = 30  # how far from a base unexplored ground is worth a look


class OpponentBase:
    def __init__(self, setting: Setting, perception: Perception) -> None:
        self._types, self._tile, self._perception = setting.types.table, setting.tile, perception
        self.place: Point | None = None  # its first depot that is known, or else any building
        self.look = Look()
        self.stalest: Point | None = None  # of the base's ground

    def update(self, view: View) -> None:
        known, tile = self._perception.known, self._tile
        kinds = known["type"]
        rows = np.flatnonzero((known["side"] == ENEMY) & self._types["building"][kinds])
        if not len(rows):
            self.place = self.stalest = None
            return
        row = rows[self._types["depot"][kinds[rows]].argmax()]
        self.place = round(known["x"][row]), round(known["y"][row])
        ys, xs = self._ground(view, 0, _BASE)
        if len(ys):
            seen = self._perception.last_seen[ys, xs]
            ever = seen[seen >= 0]
            self.look = Look(len(ever) / len(seen), int(ever.mean()) if len(ever) else 0)
            self.stalest = (
                int(xs[seen.argmin()]) * tile + tile // 2,
                int(ys[seen.argmin()]) * tile + tile // 2,
            )

    def site(self, view: View, since: int) -> Point | None:
        """Where it may have built since that tick: a known mineral field, or else unexplored ground near it."""
        if self.place is None:
            return None
        known, tile, last_seen = self._perception.known, self._tile, self._perception.last_seen
        places = known["x"] + 1j * known["y"]
        patches = places[self._types["resource"][known["type"]]]
        buildings = places[self._types["building"][known["type"]]]
        free = patches[np.abs(patches[:, None] - buildings).min(axis=1) > _FIELD * tile]
        sites = free[last_seen[(free.imag // tile).astype(int), (free.real // tile).astype(int)] < since]
        if not len(sites):
            ys, xs = self._ground(view, _FIELD, _ABROAD)
            sites = ((xs + 0.5 + 1j * (ys + 0.5)) * tile)[last_seen[ys, xs] < 0]
        if not len(sites):
            return None
        nearest = sites[np.abs(sites - complex(*self.place)).argmin()]
        return round(nearest.real), round(nearest.imag)

    def _ground(self, view: View, near: int, far: int) -> tuple[np.ndarray, ...]:
        """The rows and columns of the tiles between two distances from the base."""
        assert self.place is not None
        x, y = (part // self._tile for part in self.place)
        top, left = max(y - far, 0), max(x - far, 0)
        window = view.terrain[top : y + far + 1, left : x + far + 1]
        apart = np.hypot(np.arange(len(window))[:, None] + top - y, np.arange(window.shape[1]) + left - x)
        ys, xs = np.nonzero((apart >= near) & (apart <= far) & (window != CLIFF))
        return ys + top, xs + left
