"""What a game's status bar and alerts show, on the input link."""

from bisect import bisect

import numpy as np

from sorts.engine.interface import INPUT_LINK, Engine
from sorts.fsm.train import Train
from sorts.middleware.dispatch import Dispatcher
from sorts.middleware.schema.percepts import CENSUS, GAME, MAP
from sorts.middleware.schema.terms import YES_NO
from sorts.model.unit_types import UnitType
from sorts.model.view import ENEMY, NOBODY, OWN, UNFINISHED
from sorts.perception.summary import RECENT


class StatusPercepts:
    def __init__(self, engine: Engine, dispatcher: Dispatcher) -> None:
        self._engine = engine
        self._dispatcher = dispatcher
        self._side = dispatcher.side
        types = self._side.setting.types
        self._game = engine.add(INPUT_LINK, "game")
        self._map: int | None = engine.add(INPUT_LINK, "map")
        self._census = {
            number: engine.add(INPUT_LINK, "census") for number, kind in enumerate(types) if kind.hp
        }
        self._makers = {product: kind.name for kind in types for product in kind.makes}
        self._costs = sorted({kind.cost for kind in types})
        self._buildings = [number for number, kind in enumerate(types) if kind.building and kind.hp]
        self._shown: tuple[object, ...] = ()
        self._standing = (0, 0)

    def write(self) -> None:
        side = self._side
        view, purse, perception = side.hands.view, side.hands.purse, side.perception
        if self._map is not None:
            self._write_map(self._map)
        spendable = purse.spendable
        price_band = bisect(self._costs, spendable)
        state = (side.holdings.counts.tobytes(), perception.census.tobytes(), side.orders.version, price_band)
        if state != self._shown:
            self._shown = state
            self._write_census(spendable)
        last_hit, base_hit, x, y = side.holdings.alarm.tolist()
        strength = perception.strength.tolist()
        alarm: tuple[int | None, int | None] = (None, None) if x == NOBODY else (x, y)
        means = view.tick, view.minerals, spendable, purse.reserved, self._dispatcher.commands_left
        alerts = YES_NO[view.tick - last_hit < RECENT], YES_NO[view.tick - base_hit < RECENT]
        values = (*means, strength[OWN], strength[ENEMY], *self._standing, *alerts, *alarm)
        self._engine.write(self._game, GAME.names, values)

    def _write_map(self, node: int) -> None:
        setting, home = self._side.setting, self._side.home or (0, 0)
        players = setting.player, len(setting.teams)
        place = setting.width, setting.height, round(home[0]), round(home[1])
        values = (*place, *players, YES_NO[setting.fog], setting.ticks)
        self._engine.write(node, MAP.names, values)
        self._map = None

    def _write_census(self, spendable: int) -> None:
        side = self._side
        types, view = side.setting.types, side.hands.view
        finished, coming = side.holdings.counts.tolist()
        census = side.perception.census.tolist()
        for job in side.orders.jobs():
            # On a grid a building is not on the map until it is finished.
            begun = job.state == "training" or (job.state == "building" and not side.setting.grid)
            coming[job.product] += (job.left if isinstance(job, Train) else 1) - begun
        held = view.objects.take(view.rows[list(side.orders.by_unit)])
        busy = np.bincount(held["type"][held["activity"] != UNFINISHED], minlength=len(types)).tolist()
        self._standing = (
            sum(census[OWN][n] for n in self._buildings),
            sum(census[ENEMY][n] for n in self._buildings),
        )
        for number, node in self._census.items():
            kind, own = types[number], finished[number]
            available = all(finished[types.numbers[name]] for name in kind.needs)
            values = (
                *(kind.name, _kind(kind), self._makers.get(kind.name), kind.cost, round(kind.range)),
                *(own, own - busy[number], coming[number], own + coming[number], census[ENEMY][number]),
                *(YES_NO[kind.cost <= spendable], YES_NO[available]),
            )
            self._engine.write(node, CENSUS.names, values)


def _kind(kind: UnitType) -> str:
    return (
        "worker" if kind.harvests else "soldier" if kind.soldier else "building" if kind.building else "other"
    )
