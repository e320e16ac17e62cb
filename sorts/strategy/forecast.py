"""What comes in, what the producers spend, and how long each base will last."""

import math
from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Final

import numpy as np
from numpy.typing import NDArray

from sorts.model.kernel import Table
from sorts.model.unit_types import UnitType, UnitTypes
from sorts.model.view import OWN, TRAINING, UNFINISHED, Setting

MINUTE: Final = 480  # ticks
NEVER: Final = 999_999  # ticks, for what will not happen at the present rates
HAUL: Final = 10  # tiles from a depot's wall within which patches belong to its base

_WINDOW: Final = 240  # ticks over which income is measured: a few round trips
_AT_WORK: Final = 96  # ticks for which a producer still counts as working after its last product
_RELAY: Final = 1.75  # miners that can take turns at one place, at most
_DEPTH: Final = 3.5  # tiles; patches that lie further behind the nearest are reached through its crowd
_USABLE: Final = 0.4  # of a cluster's digging places; with more in use, the miners jam each other's lanes


class Income:
    """The rate at which the stock rises. A purchase hides its tick's deliveries, so that tick is left out."""

    def __init__(self, stock: int) -> None:
        self._stock = stock
        self._gains: deque[int] = deque(maxlen=_WINDOW)

    def note(self, stock: int) -> None:
        """Call once a tick."""
        if stock >= self._stock:
            self._gains.append(stock - self._stock)
        self._stock = stock

    @property
    def rate(self) -> float:
        return sum(self._gains) / max(len(self._gains), _WINDOW / 4)


class Spending:
    """What producers spend a tick: each on what it made last, or else on the product that costs most a tick."""

    def __init__(self, types: UnitTypes) -> None:
        self._types = types
        self._most = [
            max((appetite(types.named(name)) for name in kind.makes), default=0.0) for kind in types
        ]
        self._produces = np.array(self._most) > 0
        self._last: dict[int, tuple[int, float]] = {}  # by producer: when it last worked, and at what rate

    def rates(self, tick: int, objects: Table, ordered: Iterable[int]) -> tuple[float, float]:
        """What all producers could spend, and what those that are at work or on their way will."""
        could = will = sum(self._most[number] for number in ordered)
        producers = objects.compress(self._produces[objects["type"]] & (objects["side"] == OWN))
        last = {}
        for id, number, activity, product in producers[["id", "type", "activity", "product"]].tolist():
            last[id] = self._last.get(id, (tick, self._most[number]))
            if activity == TRAINING:
                last[id] = tick, appetite(self._types[product])
            elif activity == UNFINISHED:
                last[id] = tick, self._most[number]
            worked, rate = last[id]
            could += rate
            will += rate * (tick - worked <= _AT_WORK)
        self._last = last
        return could, will


@dataclass(frozen=True)
class Base:
    """An own depot, with the patches and the miners that are nearest to it."""

    id: int
    x: float
    y: float
    finished: bool
    patches: int
    minerals: int
    miners: int
    room: int  # how many miners it can use
    lasts: int  # ticks until its patches are empty


def appetite(product: UnitType) -> float:
    """What it costs a tick to train this without a pause."""
    return 0.0 if product.building else product.cost / max(product.build_time, 1)


def ticks_until(amount: float, rate: float) -> int:
    """How long it takes to gather an amount."""
    if amount <= 0:
        return 0
    return min(math.ceil(amount / rate), NEVER) if rate > 0 else NEVER


def hauls(depots: Table, things: Table) -> NDArray[np.float64]:
    """[depot, thing]: the gap between their hulls."""
    dx, dy = (
        np.maximum(np.abs(depots[axis][:, None] - things[axis]) - depots[half][:, None] - things[half], 0)
        for axis, half in (("x", "half_width"), ("y", "half_height"))
    )
    return np.asarray(np.hypot(dx, dy) - things["radius"] - depots["radius"][:, None])


def own_depots(types: UnitTypes, known: Table) -> Table:
    depots: Table = known[types.table["depot"][known["type"]] & (known["side"] == OWN)]
    return depots


def survey_bases(setting: Setting, known: Table, miners: Table) -> list[Base]:
    types = setting.types
    depots, patches = own_depots(types, known), known[types.table["resource"][known["type"]]]
    worker = next((kind for kind in types if kind.harvests and kind.speed), None)
    if not len(depots) or worker is None:
        return []
    gaps = hauls(depots, patches)
    homes, gaps = gaps.argmin(axis=0), gaps.min(axis=0)
    crews = np.bincount(hauls(depots, miners).argmin(axis=0), minlength=len(depots)).tolist()
    digging = max(worker.capacity * worker.dig_time, 1)
    trips = digging + 2 * np.maximum(gaps, 0) / worker.speed
    places = np.maximum(_USABLE * types.table["max_diggers"][patches["type"]], 1)
    places = places * np.minimum(trips / digging, _RELAY)
    bases = []
    for n, (id, x, y, activity) in enumerate(depots[["id", "x", "y", "activity"]].tolist()):
        served = (homes == n) & (gaps <= HAUL * setting.tile)
        count, minerals = int(served.sum()), int(patches["minerals"][served].sum())
        foremost = gaps <= gaps[served].min(initial=math.inf) + _DEPTH * setting.tile
        room = round(places[served & foremost].sum())
        rate = crews[n] * worker.capacity * count / trips[served].sum() if count else 0
        lasts = ticks_until(minerals, rate)
        bases.append(Base(id, x, y, activity != UNFINISHED, count, minerals, crews[n], room, lasts))
    return bases
