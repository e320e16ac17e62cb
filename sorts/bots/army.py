"""All of a bot's soldiers, with one goal and one tactic."""

import math

import numpy as np

from sorts.bots.flow import Flow
from sorts.bots.footwork import FAN, FIELDS, KITE, STAND, TRAIL, manoeuvre
from sorts.bots.gunnery import FOE, SOLDIER, muster, shoot
from sorts.bots.line import give_places
from sorts.model.kernel import Table
from sorts.model.view import Setting, View
from sorts.navigation.clearance import Points
from sorts.navigation.navigator import Navigator

# In weapon ranges: how near an enemy must be for a soldier to leave the march or the camp.
# One army lets nobody stray, and a kiting line needs room to form.
_CONTACT = {STAND: 1.9, FAN: 1.4, KITE: 3.0, FIELDS: 3.0}
_CONTACT_IN_CAMP = 1.9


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
    """`tactic` is one of `footwork`'s and `aim` one of `gunnery`'s. For `wary`, see `gunnery.muster`."""

    def __init__(self, setting: Setting, navigator: Navigator, tactic: int, aim: int, wary: float) -> None:
        self._types, self._navigator = setting.types.table, navigator
        self._tactic, self._aim, self._wary = tactic, aim, wary
        self._flow = Flow(navigator)
        self._soldiers, self._foes, self._trails = np.zeros(0, SOLDIER), np.zeros(0, FOE), np.zeros(0, TRAIL)
        self._halt = 0.0
        self.soldiers = self._soldiers  # as of the last `fight`

    def march(self, soldiers: Table, goals: Points, camp: bool = False) -> None:
        """Send each soldier to the nearest goal, or with `camp` to the edge of the crowd that will stand there."""
        radii = soldiers["radius"]
        self._halt = 1.8 * math.sqrt(radii @ radii) + 2 * radii.max() if camp else 0.0
        self._flow.lead_to(goals, float(radii.max()))

    def fight(self, view: View, actions: Table) -> None:
        """Fill in this tick's action for each soldier."""
        objects, types, tactic = view.objects, self._types, self._tactic
        self._make_room(view)
        ours, theirs = muster(objects, types, self._soldiers, self._foes, self._wary)
        soldiers, foes = self._soldiers[:ours], self._foes[:theirs]
        self.soldiers = soldiers
        if not ours:
            return
        shoot(objects, types, soldiers, foes, self._aim, actions)
        space, flow, halt = self._navigator.space(view), self._flow.distance, self._halt
        contact = _CONTACT_IN_CAMP if halt else _CONTACT[tactic]
        if tactic != STAND:
            give_places(objects, types, soldiers, foes, contact, tactic != FAN, space)
        manoeuvre(objects, types, soldiers, foes, self._trails, tactic, flow, halt, contact, space, actions)

    def _make_room(self, view: View) -> None:
        if len(self._soldiers) < (rows := len(view.objects)):
            self._soldiers, self._foes = np.zeros(2 * rows, SOLDIER), np.zeros(2 * rows, FOE)
        if len(self._trails) < (ids := len(view.rows)):
            self._trails = np.concatenate((self._trails, np.zeros(ids, TRAIL)))
