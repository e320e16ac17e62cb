"""What is known of where the opponent lives, and where a scout would learn most."""

from typing import Final

import numpy as np

from sorts.model.view import CLIFF, ENEMY, Setting, View
from sorts.perception import Perception
from sorts.strategy.opponent import Look

Point = tuple[int, int]

_SECTORS: Final = 6  # a base is looked over a slice at a time
_KNOWN_FIELD: Final = 0.6  # a known field counts as so much nearer than ground that may hold none

# In tiles.
_BASE: Final = 8  # the radius of the ground that a base's buildings stand on
_FIELD: Final = 17  # minerals farther than this from every building are a place to expand to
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
            around = (xs + 0.5 + 1j * (ys + 0.5)) * tile - complex(*self.place)
            sectors = ((np.angle(around) / (2 * np.pi) + 0.5) * _SECTORS).astype(int) % _SECTORS
            mean = np.bincount(sectors, seen)[sectors] / np.bincount(sectors)[sectors]
            stale = around[(mean == mean.min())]
            middle = stale[np.abs(stale - stale.mean()).argmin()] + complex(*self.place)
            self.stalest = round(middle.real), round(middle.imag)

    def site(self, view: View, since: float, scout: tuple[float, float] | None) -> Point | None:
        """Where it may have built since that tick: a known mineral field, or unexplored ground."""
        if self.place is None:
            return None
        known, tile, last_seen = self._perception.known, self._tile, self._perception.last_seen
        places = known["x"] + 1j * known["y"]
        patches = places[self._types["resource"][known["type"]]]
        buildings = places[self._types["building"][known["type"]]]
        free = patches[np.abs(patches[:, None] - buildings).min(axis=1) > _FIELD * tile]
        fields = free[last_seen[(free.imag // tile).astype(int), (free.real // tile).astype(int)] < since]
        ys, xs = self._ground(view, _FIELD, _ABROAD)
        sites = np.concatenate((fields, ((xs + 0.5 + 1j * (ys + 0.5)) * tile)[last_seen[ys, xs] < 0]))
        if not len(sites):
            return None
        # Expansions are sought outward from its base. The walk counts too, so that a scout sweeps.
        cost = 2 * np.abs(sites - complex(*self.place)) + (np.abs(sites - complex(*scout)) if scout else 0)
        cost[: len(fields)] *= _KNOWN_FIELD
        best = sites[cost.argmin()]
        return round(best.real), round(best.imag)

    def _ground(self, view: View, near: int, far: int) -> tuple[np.ndarray, ...]:
        """The rows and columns of the tiles between two distances from the base."""
        assert self.place is not None
        x, y = (part // self._tile for part in self.place)
        top, left = max(y - far, 0), max(x - far, 0)
        window = view.terrain[top : y + far + 1, left : x + far + 1]
        apart = np.hypot(np.arange(len(window))[:, None] + top - y, np.arange(window.shape[1]) + left - x)
        ys, xs = np.nonzero((apart >= near) & (apart <= far) & (window != CLIFF))
        return ys + top, xs + left
