"""Which of a squad are too hurt to fight, and where they shelter."""

from dataclasses import dataclass, field
from typing import Final

import numpy as np
from numpy.typing import NDArray

from sorts.model.kernel import Table
from sorts.model.places import Point

_MENDED: Final = 20  # percent above the limit at which a healed unit returns
_AT_HAND: Final = 128.0  # points beyond an enemy's range within which a fight is on
_SAFE: Final = 48.0  # and beyond which a unit is in shelter
_FLIGHT: Final = 96.0  # how far it sets out to run


@dataclass
class Wounded:
    below: float  # percent of full hit points
    refuge: Point | None  # without one they keep behind the rest, for as long as those fight
    out: set[int] = field(default_factory=set)
    hurt: int = 0  # how many were under the limit when last sorted

    def have_grown(self, ours: Table, types: Table) -> bool:
        return bool(np.count_nonzero(100 * ours["hp"] < self.below * types["hp"][ours["type"]]) > self.hurt)

    def sort(self, ours: Table, gunners: Table, types: Table) -> dict[int, complex | None]:
        """Note who is out. Returns where each of those should run to, or None if it is safe where it is."""
        health, ids = 100 * ours["hp"] / types["hp"][ours["type"]], ours["id"].tolist()
        self.hurt = int(np.count_nonzero(health < self.below))
        was_out = np.array([unit in self.out for unit in ids])
        unfit = health < np.where(was_out, min(self.below + _MENDED, 100), self.below)
        places: dict[int, complex | None] = {}
        if self.refuge is not None:
            places = dict.fromkeys(ours["id"][unfit].tolist(), complex(*self.refuge))
        elif unfit.any() and not unfit.all() and len(gunners):
            places = _shelters(ours, unfit, gunners, types)
        self.out = set(places)
        return places


def _shelters(ours: Table, unfit: NDArray[np.bool_], foes: Table, types: Table) -> dict[int, complex | None]:
    spots, theirs = ours["x"] + 1j * ours["y"], foes["x"] + 1j * foes["y"]
    reach = (
        types["range"][foes["type"]] + foes["radius"] + np.maximum(foes["half_width"], foes["half_height"])
    )
    margins = np.abs(spots[:, None] - theirs) - reach - ours["radius"][:, None]
    at_hand = margins.min(axis=0) < _AT_HAND
    if not at_hand.any():
        return {}
    # Away from the enemy and toward the side that the fit are on, so a pursuer has to pass those.
    rear = spots[~unfit].mean() - theirs[at_hand].mean() + 1e-9
    places: dict[int, complex | None] = {}
    for row in np.flatnonzero(unfit).tolist():
        away = spots[row] - theirs[margins[row].argmin()] + 1e-9
        way = away / abs(away) + rear / abs(rear) + 1e-9
        safe = margins[row].min() > _SAFE
        places[int(ours["id"][row])] = None if safe else complex(spots[row] + _FLIGHT * way / abs(way))
    return places
