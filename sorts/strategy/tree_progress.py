"""How a player's own strategy is going."""

from typing import Final

from sorts.model.unit_types import UnitTypes
from sorts.strategy.tree import Strategy, Tree

_SETBACK_HALF_LIFE: Final = 480  # ticks
_LATE: Final = 2.0  # a strategy is overdue after so many times its share of the timetable


class Progress:
    def __init__(self, tree: Tree, types: UnitTypes) -> None:
        self.tree = tree
        self.played: list[str] = []
        self.adopted = self.switched = 0  # ticks: of the last change, and of the last that was no transition
        self._costs = {kind.name: kind.cost for kind in types}
        self._trade = [0.0, 0.0]  # minerals' worth lost and destroyed, as of `_traded`
        self._traded = 0
        self._targets = {
            name: {goal.type: max(int(g.number) for g in s.goals if g.type == goal.type) for goal in s.goals}
            for name, s in tree.strategies.items()
        }

    @property
    def current(self) -> Strategy | None:
        return self.tree.strategies[self.played[-1]] if self.played else None

    def adopt(self, name: str, tick: int) -> None:
        if self.played[-1:] == [name]:
            return
        if not self.played or self.played[-1] not in self.tree.strategies[name].after or self._falls_to(name):
            self.switched, self._trade = tick, [0.0, 0.0]
        self.played.append(name)
        self.adopted = tick

    def _falls_to(self, name: str) -> bool:
        return self.tree.strategies[self.played[-1]].fallback == name

    def mourn(self, tick: int, kind: str, own: bool) -> None:
        self._trade, self._traded = list(self.trade(tick)), tick
        self._trade[not own] += self._costs[kind]

    def trade(self, tick: int) -> tuple[float, float]:
        """The worth of what it has lost and destroyed since the last switch, the latest counting most."""
        weight = 0.5 ** ((tick - self._traded) / _SETBACK_HALF_LIFE)
        return self._trade[0] * weight, self._trade[1] * weight

    def overdue(self, tick: int) -> bool:
        if (current := self.current) is None:
            return False
        began = max((self.tree.strategies[parent].time for parent in current.after), default=0)
        return tick - self.adopted > _LATE * (current.time - began)

    def distance(self, name: str, have: dict[str, int]) -> int:
        """The percent of a strategy's goals, by cost, that is yet to be bought. It is 0 only once all are."""
        goals = [
            (count, have[kind], self._costs[kind] or 1)
            for kind, count in self._targets[name].items()
            if kind in have
        ]
        whole = sum(count * cost for count, _, cost in goals)
        lacking = sum(max(count - owned, 0) * cost for count, owned, cost in goals)
        return -(-100 * lacking // max(whole, 1))

    def departure(self, name: str, have: dict[str, int]) -> int:
        """The same, leaving out what the adopted strategy would buy anyway."""
        planned = self._targets[self.played[-1]] if self.played else {}
        return self.distance(name, {kind: max(count, planned.get(kind, 0)) for kind, count in have.items()})
