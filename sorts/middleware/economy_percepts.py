"""The forecasts, on the input link. They cost nothing until the rules send `forecast`."""

from collections.abc import Hashable, Iterator, Mapping

from sorts.engine.interface import INPUT_LINK, Engine, Value
from sorts.fsm.harvest import Harvest
from sorts.middleware.economy_queries import planned, templates
from sorts.middleware.schema.economy import BASE, BUDGET, ECONOMY, LAYOUT
from sorts.middleware.schema.terms import YES_NO, Percept
from sorts.middleware.side import Side
from sorts.strategy.base_ground import with_planned
from sorts.strategy.base_plots import buildings_by_base, centers
from sorts.strategy.forecast import MINUTE, Base, Income, Spending, appetite, survey_bases, ticks_until

Rows = Mapping[Hashable, tuple[Value, ...]]

_SLOW = 4  # updates between surveys of the bases, which change slowly and cost most


class EconomyPercepts:
    def __init__(self, engine: Engine, side: Side) -> None:
        self._engine, self._side = engine, side
        types = side.setting.types
        self._products = [kind for kind in types if any(kind.name in maker.makes for maker in types)]
        self._templates = {name: it for name, it in templates(side).items() if it.order}
        self._nodes: dict[str, dict[Hashable, int]] = {it.name: {} for it in (ECONOMY, BUDGET, BASE, LAYOUT)}
        self._income: Income | None = None
        self._spending = Spending(types)
        self._bases: list[Base] = []
        self._tick = self._due = self._survey_due = self._spendable = 0
        self._version = -1
        self._planned: object = None

    def write(self) -> None:
        side = self._side
        if not side.forecast_every:
            if self._income is not None:
                self._income, self._due, self._survey_due, self._planned = None, 0, 0, None
                for percept in (ECONOMY, BUDGET, BASE, LAYOUT):
                    self._show(percept, {})
            return
        view, spendable = side.hands.view, side.hands.purse.spendable
        if self._income is None:
            self._income = Income(view.minerals)
        elif view.tick != self._tick:
            self._income.note(view.minerals)
        # A purchase shows at once, or rules would spend the same minerals twice.
        bought, self._spendable, self._tick = spendable < self._spendable, spendable, view.tick
        if bought or view.tick >= self._due or self._ordered():
            self._due = view.tick + side.forecast_every
            self._update(self._income.rate, spendable)

    def _ordered(self) -> bool:
        """Whether a building has been ordered, begun or given up."""
        orders = self._side.orders
        changed, self._version = orders.version != self._version, orders.version
        return changed and (planned(self._side), len(self._side.hands.navigator.fixed)) != self._planned

    def _update(self, income: float, spendable: int) -> None:
        side = self._side
        view, types, sites = side.hands.view, side.setting.types, planned(side)
        state = sites, len(side.hands.navigator.fixed)
        if state != self._planned or view.tick >= self._survey_due:
            self._planned, self._survey_due = state, view.tick + _SLOW * side.forecast_every
            self._survey(sites)
        owed = sum(
            types[job.product].cost
            for job in side.orders.jobs()
            if job.state in ("walking", "saving") and not side.hands.purse.promised(job.unit)
        )
        could, will = self._spending.rates(view.tick, view.objects, [site[0] for site in sites])
        rates = [round(rate * MINUTE) for rate in (income, could, will)]
        miners, room, left = (
            sum(getattr(b, key) for b in self._bases) for key in ("miners", "room", "minerals")
        )
        spare = spendable - owed + rates[0] - rates[2]
        self._show(ECONOMY, {0: (*rates, owed, spare, miners, room, left, ticks_until(left, income))})
        budgets: Rows = {
            it.name: (it.name, ticks_until(it.cost + owed - spendable, income), round(appetite(it) * MINUTE))
            for it in self._products
        }
        self._show(BUDGET, budgets)

    def _survey(self, sites: list[tuple[int, float, float]]) -> None:
        side, view = self._side, self._side.hands.view
        mining = [unit for unit, doing in side.hands.behaviours.items() if isinstance(doing, Harvest)]
        self._bases = survey_bases(side.setting, side.perception.known, view.objects[view.rows[mining]])
        self._show(BASE, {base.id: _row(base) for base in self._bases})
        self._show(LAYOUT, {row[:3]: row for row in self._layouts(sites)})

    def _layouts(self, sites: list[tuple[int, float, float]]) -> Iterator[tuple[Value, ...]]:
        setting, navigator = self._side.setting, self._side.hands.navigator
        for name, template in self._templates.items():
            if template.missing(setting.types, {}):
                hubs = centers(setting.types, navigator.fixed, template)
                counts = buildings_by_base(setting.tile, with_planned(navigator, sites), hubs)
                for (x, y), standing in zip(hubs[["x", "y"]].tolist(), counts, strict=True):
                    if missing := template.missing(setting.types, standing):
                        yield name, round(x), round(y), missing[0].name, len(missing)

    def _show(self, percept: Percept, rows: Rows) -> None:
        nodes = self._nodes[percept.name]
        for key in [key for key in nodes if key not in rows]:
            self._engine.remove(nodes.pop(key))
        for key, values in rows.items():
            if key not in nodes:
                nodes[key] = self._engine.add(INPUT_LINK, percept.name)
            self._engine.write(nodes[key], percept.names, values)


def _row(base: Base) -> tuple[Value, ...]:
    saturation = min(round(100 * base.miners / base.room), 999) if base.room else 999
    place = base.id, round(base.x), round(base.y), YES_NO[base.finished]
    return *place, base.patches, base.minerals, base.miners, base.room, saturation, base.lasts
