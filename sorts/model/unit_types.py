"""Unit types as data, so that perception and behaviours can ask about abilities and name no type."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class UnitType:
    """A kind of unit, building or neutral object. Zero means that it lacks the ability."""

    name: str
    radius: float = 0  # of a circle; a rectangle has a width and a height instead
    width: float = 0
    height: float = 0
    hp: int = 0  # 0 cannot be hurt
    armor: int = 0
    speed: float = 0  # points a tick
    sight: float = 0  # points
    cost: int = 0
    build_time: int = 0
    range: float = 0  # between hulls
    min_damage: int = 0
    max_damage: int = 0
    cooldown: int = 0
    capacity: int = 0  # minerals carried at once
    dig_time: int = 0  # ticks for one mineral
    dig_reach: float = 0
    deliver_reach: float = 0
    build_reach: float = 0
    depot: bool = False  # takes deliveries
    max_diggers: int = 0  # of a mineral patch
    makes: tuple[str, ...] = ()  # buildings are built, units are trained
    needs: tuple[str, ...] = ()  # finished buildings that the owner must have first
    heal: int = 0  # hit points restored to a friendly unit, once in each cooldown
    heal_reach: float = 0

    @property
    def building(self) -> bool:
        return self.width > 0

    @property
    def armed(self) -> bool:
        return self.max_damage > 0

    @property
    def harvests(self) -> bool:
        return self.capacity > 0

    @property
    def resource(self) -> bool:
        return self.max_diggers > 0

    @property
    def soldier(self) -> bool:
        return self.armed and self.speed > 0 and not self.harvests

    @property
    def damage_rate(self) -> float:
        """Mean damage a tick, before armor."""
        return (self.min_damage + self.max_damage) / 2 / max(self.cooldown, 1)


_FLOATS = "radius width height speed sight range dig_reach deliver_reach build_reach damage_rate"
_INTS = "hp armor cost build_time min_damage max_damage cooldown capacity dig_time max_diggers"
_FLAGS = "depot building armed harvests resource soldier"
TYPE = np.dtype(
    [
        (name, kind)
        for names, kind in ((_FLOATS, "f8"), (_INTS, "i4"), (_FLAGS, "?"))
        for name in names.split()
    ],
    align=True,
)


class UnitTypes:
    """A game's types by number. `table` holds the same figures for kernels."""

    def __init__(self, types: Iterable[UnitType]) -> None:
        self._types = tuple(types)
        self.numbers = {kind.name: number for number, kind in enumerate(self._types)}
        self.table = np.array(
            [tuple(getattr(kind, f) for f in TYPE.names or ()) for kind in self._types], TYPE
        )

    def __getitem__(self, number: int) -> UnitType:
        return self._types[number]

    def __iter__(self) -> Iterator[UnitType]:
        return iter(self._types)

    def __len__(self) -> int:
        return len(self._types)

    def named(self, name: str) -> UnitType:
        return self._types[self.numbers[name]]

    def strengths(self, things: NDArray[np.void]) -> NDArray[np.float64]:
        """Of each thing that has a type and hit points, as the percept `strength` counts it."""
        products: NDArray[np.float64] = things["hp"].clip(0) * self.table["damage_rate"][things["type"]]
        return np.sqrt(products)
