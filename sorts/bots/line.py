"""The firing line: the curve at full range from the enemy's soldiers, and each soldier's place on it."""

import math
from typing import Final

from sorts.model.kernel import Record, Table, kernel
from sorts.navigation.clearance import is_clear
from sorts.navigation.steering import Space

INSIDE: Final = 0.5  # points kept in hand, so that rounding never leaves a shot short
_SEARCH: Final = 60  # places tried, a radius apart, to the left and the right in turn


@kernel
def _onto_line(
    objects: Table, types: Table, foes: Table, x: float, y: float, reach: float
) -> tuple[float, float, float, float]:
    """The point of the line that is nearest to (x, y), and the line's direction there."""
    nearest, row = math.inf, 0
    for foe in foes:
        other = objects[foe["row"]]
        square = (other["x"] - x) ** 2 + (other["y"] - y) ** 2
        if square < nearest and types[other["type"]]["soldier"]:
            nearest, row = square, foe["row"]
    other, apart = objects[row], math.sqrt(nearest) + 1e-9
    ux, uy, reach = (x - other["x"]) / apart, (y - other["y"]) / apart, reach + other["radius"]
    return other["x"] + ux * reach, other["y"] + uy * reach, -uy, ux


@kernel
def _find_place(
    objects: Table, types: Table, soldiers: Table, foes: Table, soldier: Record, space: Space
) -> None:
    """Follow the line both ways, to the first free place that the soldier can drive straight to."""
    unit = objects[soldier["row"]]
    radius, (rows, columns) = unit["radius"], space.terrain.shape
    reach = types[unit["type"]]["range"] - INSIDE + radius
    here = there = _onto_line(objects, types, foes, unit["x"], unit["y"], reach)
    for tried in range(_SEARCH):
        if tried:
            x, y, along_x, along_y = there
            stride = radius if tried & 1 else -radius
            here, there = (
                _onto_line(objects, types, foes, x + along_x * stride, y + along_y * stride, reach),
                here,
            )
        x, y = here[0], here[1]
        free = 0 < x < columns * space.tile and 0 < y < rows * space.tile
        for friend in soldiers:
            if friend["placed"] and (friend["x"] - x) ** 2 + (friend["y"] - y) ** 2 < 4 * radius * radius:
                free = False
                break
        if free and is_clear(space.clearance, space.cell, unit["x"], unit["y"], x, y, radius):
            soldier["x"], soldier["y"], soldier["placed"], soldier["flanking"] = x, y, True, tried > 0
            return


@kernel
def give_places(
    objects: Table, types: Table, soldiers: Table, foes: Table, contact: float, kiting: bool, space: Space
) -> None:
    """The nearest choose first, so the rear ranks go round to the wings. One who kites gives its place up to reload."""
    for soldier in soldiers:
        unit = objects[soldier["row"]]
        soldier["placed"] = soldier["flanking"] = False
        soldier["asking"] = (
            soldier["gap"] < contact * types[unit["type"]]["range"]
            and types[objects[soldier["foe"]]["type"]]["soldier"]
            and not (kiting and unit["reload"] > 2)
        )
    while True:
        least, first = math.inf, 0
        for n in range(len(soldiers)):
            if soldiers[n]["asking"] and soldiers[n]["gap"] < least:
                least, first = soldiers[n]["gap"], n
        if least == math.inf:
            return
        soldier, unit = soldiers[first], objects[soldiers[first]["row"]]
        soldier["asking"] = False
        if least <= types[unit["type"]]["range"]:
            soldier["x"], soldier["y"], soldier["placed"] = unit["x"], unit["y"], True
        else:
            _find_place(objects, types, soldiers, foes, soldier, space)
