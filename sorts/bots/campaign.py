"""Where a full-game bot's army goes: it guards, attacks, falls back and hunts."""

import math

import numpy as np

from sorts.bots.army import Army, distances, heart, places
from sorts.bots.census import Census, Role, cast_roles, select, strength
from sorts.bots.scouting import Knowledge
from sorts.model.kernel import Table
from sorts.model.view import NOBODY, Setting, View
from sorts.navigation import Navigator, Walkers, clearance_at
from sorts.navigation.clearance import Points

# In tiles.
_CAMP = 7  # from a depot
_GUARD = 14  # from any building: an enemy within this is met
_LEASH = 19  # from any building: a guard beyond this comes back
_BATTLE = 16  # from the front: those who count in a fight

_ODDS = 1.35  # our strength over the enemy's, to attack
_ROUT = 0.85  # the same at the front, to fall back
_REST = 160  # ticks between falling back and the next attack
_UNSEEN = 24  # the most soldiers that the enemy is supposed to have trained since we last met
_WORKS = 1.5  # and the buildings that it is supposed to train them in
_ALERT = 48  # ticks for which guards go on toward a raider that has left their sight


def _crowd(soldiers: Table) -> float:
    """The radius of the ground that they cover when they stand together."""
    return 1.8 * math.sqrt(soldiers["radius"] @ soldiers["radius"])


class Campaign:
    def __init__(
        self, setting: Setting, navigator: Navigator, walkers: Walkers, knowledge: Knowledge, army: Army
    ) -> None:
        self._setting, self._types, self._tile = setting, setting.types.table, setting.tile
        self._navigator, self._walkers, self._knowledge, self._army = navigator, walkers, knowledge, army
        self.camp: Points = np.zeros((0, 2))
        self.attacking = False
        self._recruit = cast_roles(setting.types).get(Role.LIGHT)
        self._recalled: set[int] = set()
        self._repulsed: int | None = None  # when an attack last fell back
        self._alert = 0

    def pitch_camp(self, census: Census) -> None:
        """On open ground beside the most exposed depot, facing the enemy and off the miners' lanes."""
        navigator, enemy = self._navigator, places(self._knowledge.buildings[:1])
        front = enemy if len(enemy) else np.array([[self._setting.width / 2, self._setting.height / 2]])
        homes = places(census.depots if len(census.depots) else census.buildings)
        angles, crowd = np.linspace(0, math.tau, 24, endpoint=False), _crowd(census.soldiers)
        ring = np.column_stack((np.cos(angles), np.sin(angles))) * (_CAMP * self._tile + crowd / 2)
        ring += homes[distances(homes, front).argmin()]
        room = np.array([clearance_at(navigator.clearance, navigator.cell, x, y) for x, y in ring.tolist()])
        traffic = np.concatenate((places(self._knowledge.patches), places(census.workers)))
        lanes = distances(ring, traffic).min(axis=1, initial=_CAMP * self._tile / 2 + crowd)
        self.camp = ring[[(4 * room + 3 * lanes - distances(ring, front)[:, 0]).argmax()]]

    def direct(self, view: View, census: Census, ready: bool) -> None:
        """Guard until `ready` and stronger than all that is known of the enemy; then attack while winning."""
        soldiers = census.soldiers
        if self.attacking and (not len(soldiers) or self._losing(view, soldiers)):
            self.attacking, self._repulsed = False, view.tick
        if not len(soldiers):
            return
        if ready and not self.attacking:
            self.attacking = strength(self._types, soldiers) >= _ODDS * self._estimate(view)
        raiders = self._raiders(census)
        self._recall(view, census)
        if self.attacking:
            self._attack(view, census, raiders)
        elif len(raiders):
            self._alert = view.tick + _ALERT
            self._army.march(soldiers, raiders)
        elif view.tick >= self._alert:
            self._army.march(soldiers, self.camp, camp=True)

    def at_peace(self, view: View) -> bool:
        return not self.attacking and view.tick >= max(self._alert, (self._repulsed or 0) + 2 * _REST)

    def _estimate(self, view: View) -> float:
        """The enemy's strength. The first attack is a gamble on what has been seen; later ones are not."""
        known = strength(self._types, self._knowledge.soldiers)
        if self._repulsed is None or self._recruit is None:
            return known
        since = view.tick - self._repulsed
        recruits = min(_WORKS * since / max(self._types["build_time"][self._recruit], 1), _UNSEEN)
        recruit = np.array(
            [(self._recruit, self._types["hp"][self._recruit])], [("type", "i4"), ("hp", "i4")]
        )
        return math.inf if since < _REST else known + recruits * strength(self._types, recruit)

    def _raiders(self, census: Census) -> Points:
        """The enemies near our buildings or, with none in sight, where they seem to be firing from."""
        enemies, gunfire = census.enemies, self._knowledge.gunfire
        if not len(enemies) and not len(gunfire):
            return gunfire
        # A scout would lead the whole army by the nose.
        hostile = places(enemies)[~self._types["harvests"][enemies["type"]] | (enemies["reload"] > 0)]
        homes, guard = places(census.buildings), _GUARD * self._tile
        hostile = hostile[distances(hostile, homes).min(axis=1) < guard]
        return np.asarray(hostile) if len(hostile) else gunfire[distances(gunfire, homes).min(axis=1) < guard]

    def _attack(self, view: View, census: Census, raiders: Points) -> None:
        """Soldiers near the army come first, then the nearest raider, building or place where one could hide."""
        knowledge, soldiers = self._knowledge, census.soldiers
        centre, buildings = heart(places(soldiers)), places(knowledge.buildings)
        foes = places(select(census.enemies, self._types["soldier"][census.enemies["type"]]))
        foes = foes[distances(foes, centre)[:, 0] < _BATTLE * self._tile]
        if len(foes):
            self._army.march(soldiers, np.concatenate((foes, raiders)))
            return
        goals = buildings if len(buildings) else knowledge.lookouts[knowledge.stale(view)]
        goals = np.concatenate((goals, raiders))
        self._army.march(soldiers, goals[[distances(goals, centre).argmin()]])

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
