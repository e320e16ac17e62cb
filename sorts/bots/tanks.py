"""The opponents for the tank battle."""

import math

from sorts.bots.army import Army, distances, heart, places
from sorts.bots.footwork import FAN, FIELDS, KITE, STAND
from sorts.bots.gunnery import NEAREST, THRIFTY, WEAKEST
from sorts.model.actions import no_actions
from sorts.model.kernel import Table
from sorts.model.view import ENEMY, OWN, Setting, View
from sorts.navigation.clearance import Points
from sorts.navigation.navigator import Navigator

_PLAN = 16  # ticks between plans
_DETOUR = 2.0  # in weapon ranges: how much further an army goes for a soldier than for a building
_FEW = 3  # with this many buildings left, an army looks to their defence


class Charge:
    """Each soldier goes for the nearest enemy."""

    tactic, aim, wary = STAND, NEAREST, 0.0

    def __init__(self, setting: Setting, seed: int) -> None:
        self._types = setting.types.table
        self._navigator = Navigator(setting)
        self._army = Army(setting, self._navigator, self.tactic, self.aim, self.wary)

    def act(self, view: View) -> Table:
        objects = view.objects
        actions = no_actions(len(objects))
        self._navigator.update(view)
        if view.tick % _PLAN == 0:
            soldiers = objects[self._types["soldier"][objects["type"]] & (objects["side"] == OWN)]
            enemies = objects[objects["side"] == ENEMY]
            if len(soldiers) and len(enemies):
                self._plan(view, soldiers, enemies)
        self._army.fight(view, actions)
        return actions

    def _plan(self, view: View, soldiers: Table, enemies: Table) -> None:
        self._army.march(soldiers, places(enemies))


class Focus(Charge):
    """One army with one goal. It hunts soldiers before buildings, and shoots the weakest enemy in range.

    It gathers on the way, since an army that gathers in a camp comes out as a crowd and is outflanked.
    """

    tactic, aim, wary = FAN, WEAKEST, 1.0
    front = 1.0  # in weapon ranges: enemies this near to its quarry are goals too

    def _plan(self, view: View, soldiers: Table, enemies: Table) -> None:
        reach = self._types["range"][soldiers["type"]].max()
        centre, theirs = heart(places(soldiers)), places(enemies)
        armed = self._types["soldier"][enemies["type"]]
        quarry = (distances(theirs, centre)[:, 0] + _DETOUR * reach * ~armed).argmin()
        goals = theirs[
            (distances(theirs, theirs[[quarry]])[:, 0] < self.front * reach) & (armed == armed[quarry])
        ]
        raiders = self._raiders(view.objects, centre, theirs[armed], reach)
        self._army.march(soldiers, raiders if len(raiders) else goals)

    def _raiders(self, objects: Table, centre: Points, theirs: Points, reach: float) -> Points:
        """The game is lost with the last building. These enemies could reach the safest one before the army."""
        homes = places(objects[self._types["building"][objects["type"]] & (objects["side"] == OWN)])
        if not 0 < len(homes) <= _FEW or not len(theirs):
            return theirs[:0]
        leads = distances(centre, homes) + reach - distances(theirs, homes)
        return theirs[leads[:, leads.max(axis=0).argmin()] > 0]


class Kite(Focus):
    """A line at full range along the enemy's whole front. It backs off while reloading, and wastes no shot."""

    tactic, aim, front = KITE, THRIFTY, math.inf


class Fields(Focus):
    """Each soldier climbs a sum of attracting and repelling fields, after the Blekinge entry."""

    tactic, aim, front = FIELDS, THRIFTY, math.inf
