"""The opponents for the tank battle."""

from sorts.bots.army import Army, distances, heart, places
from sorts.bots.footwork import FIELDS, KITE, STAND
from sorts.bots.gunnery import NEAREST, THRIFTY, WEAKEST
from sorts.model.actions import no_actions
from sorts.model.kernel import Table
from sorts.model.view import ENEMY, OWN, Setting, View
from sorts.navigation.clearance import Points
from sorts.navigation.navigator import Navigator

_PLAN = 16  # ticks between plans
_GATHERED = 0.85  # the share of the soldiers that make an army
_PATIENCE = 400  # ticks spent on gathering, at most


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
    """Gathers one army, hunts soldiers before buildings, and shoots the weakest enemy in range."""

    tactic, aim, wary = STAND, WEAKEST, 1.0

    def __init__(self, setting: Setting, seed: int) -> None:
        super().__init__(setting, seed)
        self._camp: Points | None = None
        self._gathered = False

    def _plan(self, view: View, soldiers: Table, enemies: Table) -> None:
        objects, ours = view.objects, places(soldiers)
        homes = places(objects[self._types["building"][objects["type"]] & (objects["side"] == OWN)])
        reach = self._types["range"][soldiers["type"]].max()
        centre = heart(ours)
        if self._camp is None:
            self._camp = homes[[distances(homes, ours).sum(axis=1).argmin()]] if len(homes) else centre
        together = (
            distances(ours, centre) < 20 * soldiers["radius"].max() * (len(ours) / 50) ** 0.5 + 20
        ).mean()
        self._gathered |= together >= _GATHERED or view.tick > _PATIENCE
        if not self._gathered:
            self._army.march(soldiers, self._camp, camp=True)
            return
        theirs, armed = places(enemies), self._types["soldier"][enemies["type"]]
        cost = distances(theirs, centre)[:, 0] + 2 * reach * ~armed
        if len(homes) and armed.any():
            # The game is lost with the last building, so whatever threatens the safest one comes first.
            threats = distances(theirs[armed], homes)
            keep = (threats.min(axis=0) - distances(centre, homes)[0]).argmax()
            if threats[:, keep].min() < distances(centre, homes)[0, keep] + reach and len(homes) <= 3:
                cost[armed] = threats[:, keep] - 1e4
        goal = theirs[[cost.argmin()]]
        self._army.march(
            soldiers, theirs[(distances(theirs, goal)[:, 0] < reach) & (armed == armed[cost.argmin()])]
        )


class Kite(Focus):
    """A line at full range that backs off while reloading, and wastes no shot."""

    tactic, aim = KITE, THRIFTY


class Fields(Focus):
    """Each soldier climbs a sum of attracting and repelling fields, after the Blekinge entry."""

    tactic, aim = FIELDS, THRIFTY
