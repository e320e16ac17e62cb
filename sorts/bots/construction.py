"""Workers on their way to put up buildings."""

from dataclasses import dataclass

from sorts.bots.army import distances, places
from sorts.model.actions import BLOCKED_SITE, BUILD
from sorts.model.kernel import Table
from sorts.model.view import AWAY, NOBODY, Setting, View
from sorts.navigation import Navigator, Walkers, find_site
from sorts.navigation.clearance import Points

_PATIENCE = 32  # ticks for a sheep or a friend to leave a site
_SHUN = 400  # ticks for which a site that failed is not tried again
_RETRY = 48  # ticks between searches that find nothing


@dataclass
class Job:
    product: int
    x: float
    y: float
    failures: int = 0


class Construction:
    def __init__(self, setting: Setting, navigator: Navigator, walkers: Walkers) -> None:
        self._types, self._navigator, self._walkers = setting.types, navigator, walkers
        self.jobs: dict[int, Job] = {}  # by builder, until the foundation is laid
        self.cramped = False  # whether the last search found no explored ground to build on
        self._failed: list[tuple[int, Job]] = []
        self._next_search = 0

    def begin(self, view: View, workers: Table, product: int, near: Points, keep_free: Points) -> None:
        """Send the handiest worker to the free site nearest a point."""
        if view.tick < self._next_search or not len(workers):
            return
        self._failed = [(until, job) for until, job in self._failed if until > view.tick]
        jobs = [*self.jobs.values(), *(job for _, job in self._failed)]
        taken = [(job.product, job.x, job.y) for job in jobs] + [(product, x, y) for x, y in keep_free]
        site = find_site(self._navigator, view, product, near[0], taken=taken)
        self.cramped = site is None
        if site is None:
            self._next_search = view.tick + _RETRY
            return
        cost = distances(places(workers), near * 0 + site)[:, 0] + 8 * workers["minerals"]
        builder = int(workers["id"][cost.argmin()])
        self.jobs[builder] = Job(product, *site)
        self._walk(view, builder)

    def work(self, view: View, actions: Table) -> None:
        """Call every tick."""
        for builder, job in list(self.jobs.items()):
            row = view.rows[builder]
            if row != NOBODY and view.objects[row]["activity"] == AWAY:
                del self.jobs[builder]
            elif row == NOBODY or job.failures > _PATIENCE:
                self._failed.append((view.tick + _SHUN, self.jobs.pop(builder)))
            elif not self._walkers.walking(builder):
                refusal = view.objects[row]["refusal"]
                job.failures += refusal != 0
                if refusal not in (0, BLOCKED_SITE):
                    job.failures += _PATIENCE // 4
                    self._walk(view, builder)
                elif view.minerals >= self._types[job.product].cost:
                    actions[row] = (job.x, job.y, 0, BUILD, NOBODY, job.product)

    def _walk(self, view: View, builder: int) -> None:
        job = self.jobs[builder]
        kind, reach = (
            self._types[job.product],
            self._types[view.objects[view.rows[builder]]["type"]].build_reach,
        )
        self._walkers.approach_box(view, builder, job.x, job.y, kind.width / 2, kind.height / 2, reach)
