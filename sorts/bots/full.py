"""The opponents for the full game. They differ only in what they buy and when they attack."""

from sorts.bots.army import Army, places
from sorts.bots.campaign import Campaign
from sorts.bots.census import Census, Role, cast_roles, without
from sorts.bots.construction import Construction
from sorts.bots.economy import BuildOrder, Economy
from sorts.bots.footwork import KITE
from sorts.bots.gunnery import THRIFTY
from sorts.bots.harvest import Harvest
from sorts.bots.militia import Militia
from sorts.bots.prospects import Prospects
from sorts.bots.scouting import Knowledge, Scouts
from sorts.model.actions import no_actions
from sorts.model.kernel import Table
from sorts.model.view import Setting, View
from sorts.navigation import Navigator, Walkers

WORKER, LIGHT, HEAVY, DEPOT, LIGHT_WORKS, HEAVY_WORKS = Role

_PLAN = 16  # ticks between plans; half as many with an enemy in sight
_REVIEW = 64  # ticks between looks at the mineral fields
_DECAMP = 512  # and between choices of a camp
_MOURNING = 300  # ticks before a dead scout is replaced
_HUNTERS = 6  # soldiers who fan out to find the last building
_PULL = 0.6  # how much a scout minds its distance from home, against that which it has to walk
_RECOVERY: BuildOrder = ((DEPOT, 1), (WORKER, 6))


class Commander:
    order: BuildOrder
    troops: tuple[Role, ...]  # what the remaining minerals go on, the most wanted first
    wave: tuple[Role, int] | None = None  # what makes the first attack; with None, it stays at its base
    scout_at = 0  # the workers that it has when one is sent to find the enemy

    def __init__(self, setting: Setting, seed: int) -> None:
        self._types, self._cast = setting.types.table, cast_roles(setting.types)
        self._navigator = navigator = Navigator(setting)
        self._walkers = walkers = Walkers(setting, navigator)
        self._knowledge = knowledge = Knowledge(setting, navigator)
        self._harvest = Harvest(setting, navigator, walkers, knowledge)
        self._militia = Militia(setting, walkers)
        self._scouts = Scouts(setting, knowledge, walkers)
        self._construction = Construction(setting, navigator, walkers)
        self._prospects = Prospects(setting, knowledge)
        self._economy = Economy(setting, self._prospects, self._construction)
        self._army = Army(setting, navigator, KITE, THRIFTY, 1.0)
        self._campaign = Campaign(setting, navigator, walkers, knowledge, self._army)
        self._scout: int | None = None
        self._next_scout = 0
        self._roused = self._contact = False

    def act(self, view: View) -> Table:
        actions = no_actions(len(view.objects))
        self._navigator.update(view)
        self._knowledge.listen(view)
        if view.tick % (_PLAN // 2 if self._contact else _PLAN) == 0:
            self._plan(view, actions)
        self._construction.work(view, actions)
        self._harvest.work(view, actions)
        self._militia.fight(view, actions)
        self._walkers.step(view, actions)
        # At peace there are only recruits strolling to the camp, so half the ticks will do.
        if view.tick % 2 or self._contact or not self._campaign.at_peace(view):
            self._army.fight(view, actions)
        return actions

    def _plan(self, view: View, actions: Table) -> None:
        census, campaign = Census(self._types, view), self._campaign
        if not len(census.buildings):
            return
        self._contact = len(census.enemies) > 0
        self._knowledge.update(view, census)
        if view.tick % _REVIEW == 0:
            self._prospects.review(view, census)
        if view.tick % _DECAMP == 0:
            campaign.pitch_camp(census)
        campaign.direct(view, census, self._ready(census))
        self._explore(view, census)

        busy = {self._scout, *self._construction.jobs}
        self._militia.call_up(view, census, without(census.workers, busy))
        free = without(census.workers, busy | self._militia.targets.keys())
        moving = [(DEPOT, len(census.depots) + 1)] if self._prospects.dry and self.wave else []
        order = (*_RECOVERY, *moving, *self.order)
        self._economy.spend(view, census, order, self.troops, free, campaign.camp, actions)
        self._harvest.employ(view, census, without(free, self._construction.jobs))

    def _ready(self, census: Census) -> bool:
        """Whether the first attack has its numbers, or no more soldiers are to be had."""
        if self.wave is None:
            return False
        role, count = self.wave
        self._roused |= bool((census.soldiers["type"] == self._cast.get(role)).sum() >= count)
        return self._roused or not len(census.workers)

    def _explore(self, view: View, census: Census) -> None:
        """One worker looks for room to build, for the enemy or for minerals. Soldiers help in the last hunt."""
        knowledge, prospects, workers = self._knowledge, self._prospects, census.workers
        found, wanted, outward = len(knowledge.buildings) > 0, knowledge.unexplored(), -_PULL
        if self._construction.cramped:
            needed = True
        elif self.wave and not found and not (prospects.dry and prospects.leads.any()):
            needed, outward = len(workers) >= self.scout_at, _PULL
        else:
            needed, wanted = prospects.dry or self.wave is not None, wanted & prospects.leads
        if self._scout is not None and self._scout not in workers["id"]:
            self._scout, self._next_scout = None, view.tick + _MOURNING
        if not (needed and wanted.any()):
            self._scout = None
        elif self._scout is None and view.tick >= self._next_scout:
            free = without(workers, {*self._construction.jobs, *self._militia.targets})
            self._scout = int(free["id"][free["minerals"].argmin()]) if len(free) > 1 else None
        scouts = [] if self._scout is None else [self._scout]
        if self._campaign.attacking and not found:
            wanted = knowledge.stale(view)
            scouts += census.soldiers["id"][: min(_HUNTERS, len(census.soldiers) // 4)].tolist()
        self._scouts.send(view, scouts, wanted, places(census.buildings[:1]), outward)


class Turtle(Commander):
    """Gathers, keeps a growing army at its one base, and fights only what comes near."""

    order = (
        (LIGHT_WORKS, 1),
        (LIGHT, 4),
        (WORKER, 9),
        (LIGHT, 10),
        (WORKER, 14),
        (HEAVY_WORKS, 1),
        (WORKER, 20),
    )
    troops = (LIGHT, HEAVY)


class Rush(Commander):
    """Attacks early with cheap soldiers from two works, and builds its economy behind the attack."""

    order = (
        (LIGHT_WORKS, 1),
        (LIGHT, 4),
        (WORKER, 11),
        (LIGHT_WORKS, 2),
        (LIGHT, 10),
        (WORKER, 22),
        (HEAVY_WORKS, 1),
        (DEPOT, 2),
        (WORKER, 36),
        (HEAVY_WORKS, 2),
    )
    troops, wave, scout_at = (HEAVY, LIGHT), (LIGHT, 8), 7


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
        (WORKER, 36),
        (HEAVY_WORKS, 2),
    )
    troops, wave, scout_at = (HEAVY, LIGHT), (HEAVY, 12), 12
