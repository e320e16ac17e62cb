"""When a bot needs a new base, and where."""

import numpy as np

from sorts.bots.army import distances, places
from sorts.bots.census import Census, near, select
from sorts.bots.scouting import Knowledge
from sorts.model.kernel import Table
from sorts.model.view import Setting, View
from sorts.navigation.clearance import Points

# In tiles.
FIELD = 13  # from a depot: the patches that count as its own
CLUSTER = 6
_SURVEY = 8  # round a patch: explored before a site is chosen, or the site could be a poor one
DANGER = 28  # from the enemy: its guards would reach a base or a miner there
_RISK = 20  # the same, for a bot that has no other choice

_RESERVE = 1100  # ticks of mining left at which a new base is due
_HAUL = 2  # a round trip, in the time that it takes to dig a load
_CLAIM = 1200  # ticks for which a cluster is not tried again


class Prospects:
    def __init__(self, setting: Setting, knowledge: Knowledge) -> None:
        self._types, self._tile, self._knowledge = setting.types.table, setting.tile, knowledge
        self.dry = False  # whether the patches beside our depots are too few, or will soon be empty
        self.vacant: Points | None = None  # the middle of the best cluster for a new base
        self.leads: Table = knowledge.unexplored()  # the lookouts at which to search for one
        self._claims: list[tuple[int, Points]] = []

    def review(self, view: View, census: Census) -> None:
        knowledge, tile = self._knowledge, self._tile
        patches = knowledge.patches
        ours = near(patches, census.depots, FIELD * tile)
        rate = (1 / (_HAUL * self._types["dig_time"][census.workers["type"]])).sum()
        room = self._types["max_diggers"][patches["type"][ours]].sum()
        self.dry = bool(patches["minerals"][ours].sum() < _RESERVE * rate or room < len(census.workers))

        enemy = knowledge.buildings if len(knowledge.buildings) else knowledge.soldiers
        free = ~ours
        for until, claim in self._claims:
            if until > view.tick:
                free &= distances(places(patches), claim)[:, 0] > CLUSTER * tile
        safe = free & ~near(patches, enemy, DANGER * tile)
        free = free & ~near(patches, enemy, _RISK * tile) if self.dry and not safe.any() else safe
        self.vacant, self.leads = None, knowledge.unexplored()
        if free.any():
            best = self._best(select(patches, free), places(census.buildings[:1]), places(enemy))
            unsurveyed = self.leads & (distances(knowledge.lookouts, best)[:, 0] < _SURVEY * tile)
            self.vacant, self.leads = None if unsurveyed.any() else best, unsurveyed

    def claim(self, view: View) -> None:
        """Take the vacant cluster off the list, so that a base which fails is not begun over and over."""
        if self.vacant is not None:
            self._claims.append((view.tick + _CLAIM, self.vacant))
            self.vacant = None

    def _best(self, patches: Table, home: Points, enemy: Points) -> Points:
        """The cluster that is richest, nearest to us and furthest from the enemy."""
        points = places(patches)
        cluster = distances(points, points) < CLUSTER * self._tile
        cost = distances(points, home)[:, 0]
        if len(enemy):
            cost -= distances(points, enemy).min(axis=1) / 2
        worth = cluster @ patches["minerals"]
        cost -= FIELD * self._tile * worth / max(worth.max(), 1)
        return np.asarray(points[cluster[cost.argmin()]].mean(axis=0, keepdims=True))
