"""The opponents for the full game. They differ only in what they buy and when they attack."""

import numpy as np

from sorts.bots.army import Army, places
from sorts.bots.campaign import Campaign
from sorts.bots.census import Census, Role, cast_roles, select
from sorts.bots.construction import Construction
from sorts.bots.economy import BuildOrder, Economy
from sorts.bots.footwork import KITE
from sorts.bots.gunnery import THRIFTY
from sorts.bots.militia import Militia
from sorts.bots.mining import Miners
from sorts.bots.scouting import Knowledge, Scouts
from sorts.model.actions import no_actions
from sorts.model.kernel import Table
from sorts.model.view import Setting, View
from sorts.navigation import Navigator, Walkers

WORKER, LIGHT, HEAVY, DEPOT, LIGHT_WORKS, HEAVY_WORKS = Role

_PLAN = 8  # ticks between plans
_HUNTERS = 6  # soldiers who fan out to find the last building
_RECOVERY: BuildOrder = ((DEPOT, 1), (WORKER, 6))


class Commander:
    order: BuildOrder
    troops: tuple[Role, ...]  # what the remaining minerals go on, the most wanted first
    wave: int | None  # how many of the first of `troops` make an attack; with None, it never leaves its base
    scout_at: int  # the workers that it has when one is sent to find the enemy

    def __init__(self, setting: Setting, seed: int) -> None:
        self._types, self._cast = setting.types.table, cast_roles(setting.types)
        self._navigator = navigator = Navigator(setting)
        self._walkers = walkers = Walkers(setting, navigator)
        self._knowledge = knowledge = Knowledge(setting, navigator)
        self._miners = Miners(setting, navigator, walkers)
        self._militia = Militia(setting, walkers)
        self._scouts = Scouts(setting, knowledge, walkers)
        self._construction = Construction(setting, navigator, walkers)
        self._economy = Economy(setting, knowledge, self._construction)
        self._army = Army(setting, navigator, KITE, THRIFTY, 1.0)
        self._campaign = Campaign(setting, navigator, walkers, knowledge, self._army)
        self._mining: list[int] = []
        self._scout: int | None = None
        self._next_scout = 0

    def act(self, view: View) -> Table:
        actions = no_actions(len(view.objects))
        self._navigator.update(view)
        self._knowledge.mourn(view)
        if view.tick % _PLAN == 0:
            self._plan(view, actions)
        self._construction.work(view, actions)
        self._miners.work(view, actions, self._mining)
        self._militia.fight(view, actions)
        self._walkers.step(view, actions)
        self._army.fight(view, actions)
        return actions

    def _plan(self, view: View, actions: Table) -> None:
        census, campaign = Census(self._types, view), self._campaign
        if not len(census.buildings):
            return
        self._knowledge.update(view, census)
        if not len(campaign.camp):
            campaign.pitch_camp(census)
        dry = self._economy.running_dry(census)
        spearhead = (census.soldiers["type"] == self._cast.get(self.troops[0])).sum()
        ready = self.wave is not None and (spearhead >= self.wave or not len(census.workers))
        campaign.direct(view, census, bool(ready))
        self._explore(view, census, dry)

        self._militia.call_up(view, census, self._free(census.workers))
        free = self._free(census.workers)
        free = select(free, ~np.isin(free["id"], list(self._militia.targets)))
        moving = [(DEPOT, len(census.depots) + 1)] if dry and self.wave is not None else []
        order = (*_RECOVERY, *moving, *self.order)
        self._economy.spend(view, census, order, self.troops, free, campaign.camp, actions)
        self._mining = self._free(free)["id"].tolist()

    def _free(self, workers: Table) -> Table:
        jobs = self._construction.jobs
        return select(
            workers, np.array([n not in jobs and n != self._scout for n in workers["id"].tolist()], bool)
        )

    def _explore(self, view: View, census: Census, dry: bool) -> None:
        knowledge, workers = self._knowledge, census.workers
        found, wanted = len(knowledge.buildings) > 0, knowledge.unexplored()
        seeking = self.wave is not None and not found and len(workers) >= self.scout_at
        prospecting = self._construction.cramped or (
            (dry or (self.wave is not None and found)) and wanted.any() and self._economy.lacks_field(census)
        )
        if self._scout is not None and self._scout not in workers["id"]:
            self._scout, self._next_scout = None, view.tick + 300
        if not ((seeking or prospecting) and wanted.any()):
            self._scout = None
        elif self._scout is None and view.tick >= self._next_scout and len(free := self._free(workers)):
            self._scout = int(free["id"][free["minerals"].argmin()])
        scouts = [] if self._scout is None else [self._scout]
        if self._campaign.attacking and not found:
            wanted = knowledge.stale(view)
            scouts += census.soldiers["id"][: min(_HUNTERS, len(census.soldiers) // 2)].tolist()
        outward = 0.6 if seeking and not self._construction.cramped else -0.6
        self._scouts.send(
            view, scouts, wanted, places(census.buildings[:1]), 0 if len(scouts) > 1 else outward
        )


class Turtle(Commander):
    """Gathers, keeps a growing army at home, and fights only what comes near."""

    order = (
        (LIGHT_WORKS, 1),
        (LIGHT, 4),
        (WORKER, 9),
        (LIGHT, 10),
        (WORKER, 14),
        (HEAVY_WORKS, 1),
        (WORKER, 20),
    )
    troops, wave, scout_at = (LIGHT, HEAVY), None, 0


class Rush(Commander):
    """Cheap soldiers from the first tick, sent early and reinforced without a pause."""

    order = (
        (LIGHT_WORKS, 1),
        (LIGHT, 4),
        (WORKER, 9),
        (LIGHT, 6),
        (WORKER, 12),
        (LIGHT_WORKS, 2),
        (LIGHT, 25),
        (WORKER, 20),
    )
    troops, wave, scout_at = (LIGHT,), 8, 7


class Boom(Commander):
    """Workers and a second base first, then long-ranged soldiers who back off while they reload."""

    order = (
        (WORKER, 9),
        (LIGHT_WORKS, 1),
        (WORKER, 14),
        (LIGHT, 4),
        (HEAVY_WORKS, 1),
        (WORKER, 24),
        (HEAVY, 4),
        (DEPOT, 2),
        (WORKER, 40),
    )
    troops, wave, scout_at = (HEAVY, LIGHT), 12, 12
