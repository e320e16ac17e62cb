"""The attended groups, on the input link."""

from typing import Any, Final

import numpy as np
from numpy.typing import NDArray

from sorts.engine.interface import INPUT_LINK, Engine, Value
from sorts.middleware.group_nodes import GroupNodes
from sorts.middleware.schema.percepts import (
    GROUP_BEARINGS,
    GROUP_FIGURES,
    GROUP_TRAITS,
    HEALTH_BANDS,
    KINDS,
    SIDES,
)
from sorts.middleware.schema.terms import YES_NO
from sorts.middleware.side import Side
from sorts.model.kernel import Table, kernel
from sorts.model.view import NOBODY, OWN

_NUMBERS: Final = tuple(attribute.name for attribute in GROUP_FIGURES + GROUP_BEARINGS)
_TRAITS: Final = tuple(attribute.name for attribute in GROUP_TRAITS)
_SPLIT: Final = len(_NUMBERS)
_FOE: Final = _NUMBERS.index("nearest-foe")


class GroupPercepts:
    def __init__(self, engine: Engine, side: Side) -> None:
        self._engine = engine
        self._side = side
        self._nodes = GroupNodes(engine, INPUT_LINK)
        self._type_names = [*(kind.name for kind in side.setting.types), "mixed"]
        self._shown: dict[int, tuple[list[int], list[int]]] = {}
        self._orders_shown = 0
        self._tables = _blank_tables(0)

    def write(self) -> None:
        attended, orders = self._side.perception.attended, self._side.orders
        if len(attended) != len(self._tables[0]):
            self._tables = _blank_tables(len(attended))
        number_table, trait_table = self._tables
        _tabulate(attended, number_table, trait_table)
        rows: list[list[Any]] = number_table.tolist()
        shown, nodes, write = self._shown, self._nodes.nodes, self._engine.write
        for gone in self._nodes.keep([numbers[0] for numbers in rows]):
            del shown[gone]
        new_orders = self._orders_shown != orders.version
        self._orders_shown = orders.version
        for numbers, traits in zip(rows, trait_table.tolist(), strict=True):
            group = numbers[0]
            if numbers[_FOE] == NOBODY:
                numbers[_FOE] = numbers[_FOE + 1] = None
            old_numbers, old_traits = shown.get(group, (None, None))
            shown[group] = numbers, traits
            if numbers != old_numbers:
                write(nodes[group], _NUMBERS, numbers)
            if traits != old_traits or new_orders:
                write(nodes[group], _TRAITS, self._words(group, traits))

    def _words(self, group: int, traits: list[int]) -> tuple[Value | None, ...]:
        number, side, kind, band, moving, fighting, under_attack, remembered, last_seen, ready, held = traits
        order = self._side.orders.by_group.get(group)
        return (
            self._type_names[number],
            SIDES[side],
            KINDS[kind],
            HEALTH_BANDS[band],
            YES_NO[moving],
            YES_NO[fighting],
            YES_NO[under_attack],
            YES_NO[remembered],
            last_seen if remembered else None,
            ready,
            YES_NO[held],
            None if side != OWN else order.name if order else "none",
            None if side != OWN else order.role if order else "none",
        )


def _blank_tables(groups: int) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    return np.empty((groups, _SPLIT), np.int64), np.empty((groups, 11), np.int64)


@kernel
def _tabulate(groups: Table, numbers: NDArray[np.int64], traits: NDArray[np.int64]) -> None:
    """Whole numbers in the schema's order: plain lists of them compare faster than records can be read."""
    for row in range(len(groups)):
        g = groups[row]
        figures = (
            *(
                g["id"],
                g["owner"],
                g["members"],
                g["x"],
                g["y"],
                g["x_min"],
                g["x_max"],
                g["y_min"],
                g["y_max"],
            ),
            *(g["spread"], g["hp"], g["health"], g["strength"], g["range"], g["minerals"], g["digging"]),
            *(g["shooting"], np.int32(g["distance"] + 0.5), g["nearest_foe"], g["foe_distance"]),
            np.int32(g["speed"] + 0.5),
        )
        for column in range(len(figures)):
            numbers[row, column] = figures[column]
        counts = (g["workers"], g["soldiers"], g["buildings"], g["patches"])
        kind = len(counts) + (g["type"] == NOBODY)
        for n in range(len(counts)):
            if counts[n] == g["members"]:
                kind = n
        out = traits[row]
        out[0], out[1], out[2] = g["type"], g["side"], kind
        out[3] = (g["health"] >= 35) + (g["health"] >= 70)
        out[4], out[5], out[6], out[7] = g["moving"] > 0, g["fighting"], g["under_attack"], g["remembered"]
        out[8] = g["last_seen"] * g["remembered"]
        out[9], out[10] = g["members"] - g["unfinished"] - g["away"] - g["training"], g["held"]
