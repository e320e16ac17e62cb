"""A squad on its way in formation: one wing for each of the formation's paths, timed to arrive together."""

from collections.abc import Sequence

import numpy as np

from sorts.fsm.hands import Hands
from sorts.middleware.drill.formation import Formation
from sorts.middleware.drill.ranks import share_out
from sorts.middleware.drill.wing import Wing
from sorts.model.kernel import Table
from sorts.model.places import Point


class March:
    def __init__(self, hands: Hands, formation: Formation, route: Sequence[Point]) -> None:
        self.hands = hands
        self.formation = formation
        self.route = route
        self.wings: list[Wing] = []
        self._wing_of: dict[int, Wing] = {}

    @property
    def under_way(self) -> bool:
        return any(wing.ticks_left for wing in self.wings)

    def forget(self, unit: int) -> None:
        self._wing_of.pop(unit, None)

    def muster(self, units: Table, goal: Point, tolerance: float) -> list[tuple[Wing, Table]]:
        """Each wing that has members among these units, with those. A newcomer joins its nearest neighbour's."""
        ids = units["id"].tolist()
        if not self.wings:
            self._divide(units, goal, tolerance)
        placed = np.array([unit in self._wing_of for unit in ids])
        for new in units[~placed] if not placed.all() else ():
            others = units[placed]
            apart = np.hypot(others["x"] - new["x"], others["y"] - new["y"])
            wing = self._wing_of[int(others["id"][apart.argmin()])] if len(others) else self.wings[0]
            self._wing_of[int(new["id"])], wing.arrived = wing, False
        if len(self.wings) == 1:
            return [(self.wings[0], units)]
        parts = [(wing, units[[self._wing_of[unit] is wing for unit in ids]]) for wing in self.wings]
        return [(wing, its) for wing, its in parts if len(its)]

    def _divide(self, units: Table, goal: Point, tolerance: float) -> None:
        """The paths are laid on the last leg, from the route's end or else from the squad, to the goal."""
        spots = units["x"] + 1j * units["y"]
        start = complex(*self.route[-1]) if self.route else spots.mean()
        line = complex(*goal) - start + 1e-9
        for path in self.formation.paths:
            stops = [self.hands.on_map(start + line * complex(*point)) for point in path.points]
            self.wings.append(Wing(self.hands, self.formation, [*self.route, *stops], tolerance))
        numbers = share_out(self.formation, (spots / line).imag, units["type"]).tolist()
        self._wing_of = {unit: self.wings[n] for unit, n in zip(units["id"].tolist(), numbers, strict=True)}
