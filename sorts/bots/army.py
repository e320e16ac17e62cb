"""All of a bot's soldiers, with one goal and one tactic."""

import math

import numpy as np

from sorts.bots.flow import Flow
from sorts.bots.footwork import manoeuvre
from sorts.bots.gunnery import FOE, SOLDIER, muster, shoot
from sorts.model.kernel import Table
from sorts.model.view import Setting, View
from sorts.navigation.clearance import Points
from sorts.navigation.navigator import Navigator


def places(things: Table) -> Points:
    return np.column_stack((things["x"], things["y"]))


def distances(points: Points, to: Points) -> Points:
    """From each of `points` to each of `to`."""
    return np.hypot(points[:, :1] - to[:, 0], points[:, 1:] - to[:, 1])


def heart(points: Points) -> Points:
    """The one point that is nearest to all the rest, as a table of one row."""
    sample = points[:: len(points) // 64 + 1]
    return sample[[distances(sample, sample).sum(axis=1).argmin()]]


class Army:
    def __init__(self, setting: Setting, navigator: Navigator, tactic: int, aim: int, wary: float) -> None:
        self._types, self._navigator = setting.types.table, navigator
        self._tactic, self._aim, self._wary = tactic, aim, wary
        self._flow = Flow(navigator)
        self._soldiers, self._foes = np.zeros(0, SOLDIER), np.zeros(0, FOE)
        self._halt = 0.0
        self.hold = False  # stay just out of range
        self.soldiers = self._soldiers  # as of the last `fight`

    def march(self, soldiers: Table, goals: Points, camp: bool = False) -> None:
        """Send each soldier to the nearest goal, or with `camp` to the edge of the crowd that will stand there."""
        radii = soldiers["radius"]
        self._halt = 1.8 * math.sqrt(radii @ radii) + 2 * radii.max() if camp else 0.0
        self._flow.lead_to(goals, float(radii.max()))

    def fight(self, view: View, actions: Table) -> None:
        objects, types = view.objects, self._types
        if len(self._soldiers) < len(objects):
            self._soldiers, self._foes = np.zeros(2 * len(objects), SOLDIER), np.zeros(2 * len(objects), FOE)
        ours, theirs = muster(objects, types, self._soldiers, self._foes, self._wary)
        self.soldiers, foes = self._soldiers[:ours], self._foes[:theirs]
        if ours:
            shoot(objects, types, self.soldiers, foes, self._aim, actions)
            flow, space = self._flow.distance, self._navigator.space(view)
            manoeuvre(
                objects, types, self.soldiers, foes, self._tactic, flow, self._halt, self.hold, space, actions
            )
