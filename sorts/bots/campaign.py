"""Where a full-game bot's army goes: it guards, attacks, falls back and hunts."""

import math

import numpy as np
import shapely

from sorts.bots.army import Army, distances, heart, places
from sorts.bots.census import Census, near, select, strength
from sorts.bots.scouting import Knowledge
from sorts.model.kernel import Table
from sorts.model.view import NOBODY, Setting, View
from sorts.navigation import Navigator, Walkers, clearance_at
from sorts.navigation.clearance import Points
from sorts.navigation.navigator import length

# In tiles.
_CAMP = 7  # from the first building
_GUARD = 14  # from any building: an enemy within this is met
_LEASH = 19  # from any building: a guard beyond this comes back
_BATTLE = 16  # from the front: those who count in a fight
_STRIDE = 4  # from the edge of an advancing army to its next halt

_CROWD = 1.8  # the radius of a crowd, over that of a circle with the area of its bodies
_ODDS = 1.2  # our strength over the enemy's, to attack
_ROUT = 0.85  # the same at the front, to fall back
_ESCALATION = 1.5  # the next attack's strength over that of one that failed
_ALERT = 48  # ticks for which guards go on toward a raider that has left their sight


class Campaign:
    def __init__(
        self, setting: Setting, navigator: Navigator, walkers: Walkers, knowledge: Knowledge, army: Army
    ) -> None:
        self._setting, self._types, self._tile = setting, setting.types.table, setting.tile
        self._navigator, self._walkers, self._knowledge, self._army = navigator, walkers, knowledge, army
        self.camp: Points = np.zeros((0, 2))
        self.attacking = False
        self._recalled: set[int] = set()
        self._launched = self._needed = 0.0  # the strength of the last attack, and that for the next
        self._alert = 0

    def pitch_camp(self, census: Census) -> None:
        """On open ground beside the base, toward the middle of the map and off the miners' lanes."""
        navigator, home = self._navigator, places(census.buildings[:1])
        angles = np.linspace(0, math.tau, 24, endpoint=False)
        ring = home + _CAMP * self._tile * np.column_stack((np.cos(angles), np.sin(angles)))
        room = np.array([clearance_at(navigator.clearance, navigator.cell, x, y) for x, y in ring.tolist()])
        lanes = distances(ring, places(self._knowledge.patches)).min(axis=1, initial=_CAMP * self._tile)
        middle = np.array([[self._setting.width / 2, self._setting.height / 2]])
        self.camp = ring[[(4 * room + 2 * lanes - distances(ring, middle)[:, 0]).argmax()]]

    def direct(self, view: View, census: Census, ready: bool) -> None:
        """Guard until `ready` and stronger than all that is known of the enemy; then attack while winning."""
        soldiers, types = census.soldiers, self._types
        if not len(soldiers):
            self.attacking = False
            return
        raiders = self._raiders(census)
        if self.attacking and self._losing(view, soldiers):
            self.attacking, self._needed = False, _ESCALATION * self._launched
        elif not self.attacking and ready:
            self._launched = strength(types, soldiers)
            needed = self._needed if len(census.workers) else 0
            self.attacking = self._launched >= max(_ODDS * strength(types, self._knowledge.soldiers), needed)
        self._recall(view, census)
        if self.attacking:
            self._attack(view, census, raiders)
        elif len(raiders):
            self._alert = view.tick + _ALERT
            self._army.march(soldiers, places(raiders))
        elif view.tick >= self._alert:
            self._army.march(soldiers, self.camp, camp=True)

    def _raiders(self, census: Census) -> Table:
        enemies = census.enemies
        if not len(enemies):
            return enemies
        close = near(enemies, census.buildings, _GUARD * self._tile)
        # A scout would lead the whole army by the nose.
        return select(enemies, close & (~self._types["harvests"][enemies["type"]] | (enemies["reload"] > 0)))

    def _attack(self, view: View, census: Census, raiders: Table) -> None:
        """Soldiers near the army come first, then the nearest building, and then wherever one could hide."""
        knowledge, soldiers = self._knowledge, census.soldiers
        centre, buildings = heart(places(soldiers)), places(knowledge.buildings)
        foes = places(select(census.enemies, self._types["soldier"][census.enemies["type"]]))
        foes = foes[distances(foes, centre)[:, 0] < _BATTLE * self._tile]
        if len(foes):
            self._army.march(soldiers, np.concatenate((foes, places(raiders))))
            return
        goals = buildings if len(buildings) else knowledge.lookouts[knowledge.stale(view)]
        goal = goals[distances(goals, centre).argmin()]
        # The goal is kept only a little ahead of the army's heart, so the leaders wait for the rest.
        radii = soldiers["radius"]
        ahead = _CROWD * math.sqrt(radii @ radii) + _STRIDE * self._tile
        route = self._navigator.path(centre[0], goal, radii.max())
        if route is None or length(route) < ahead + _STRIDE * self._tile:
            self._army.march(soldiers, goal[None])
        else:
            waypoint = shapely.line_interpolate_point(shapely.linestrings(route), ahead)
            self._army.march(soldiers, shapely.get_coordinates(waypoint), camp=True)

    def _losing(self, view: View, soldiers: Table) -> bool:
        known, battle = self._knowledge.soldiers, _BATTLE * self._tile
        in_sight = places(known)[view.rows[known["id"]] != NOBODY]
        if not len(in_sight):
            return False
        ours = places(soldiers)
        front = in_sight[[distances(in_sight, heart(ours)).argmin()]]
        friends = select(soldiers, distances(ours, front)[:, 0] < 1.5 * battle)
        foes = select(known, distances(places(known), front)[:, 0] < battle)
        outnumbered = strength(self._types, friends) < _ROUT * strength(self._types, foes)
        return outnumbered and 4 * len(friends) > len(soldiers)

    def _recall(self, view: View, census: Census) -> None:
        """A walk overrides a soldier's own footwork, so it stops a chase. The soldier still shoots."""
        soldiers, strays = census.soldiers, set()
        if not self.attacking and len(census.enemies):
            ours = places(soldiers)
            far = distances(ours, places(census.buildings)).min(axis=1) > _LEASH * self._tile
            tempted = distances(ours, places(census.enemies)).min(axis=1) < _BATTLE * self._tile
            strays = set(soldiers["id"][far & tempted].tolist())
        for unit in self._recalled - strays:
            self._walkers.halt(unit)
        self._walkers.go(view, sorted(strays - self._recalled), self.camp[0])
        self._recalled = strays
