"""Where soldiers step: along the flow while the enemy is far, and by their tactic when it is near."""

import math
from typing import Final

from sorts.bots.flow import downhill
from sorts.model.actions import MOVE, NOTHING
from sorts.model.geometry import gap_at
from sorts.model.kernel import Record, Table, kernel
from sorts.model.view import NOBODY
from sorts.navigation.clearance import Field, clearance_at, is_clear
from sorts.navigation.steering import Space, steer

# Tactics.
STAND: Final = 0  # close to range and stay there
KITE: Final = 1
FIELDS: Final = 2

_CONTACT: Final = 1.9  # in weapon ranges: nearer than this, a soldier leaves the march to fight
_BACK: Final = 1.2  # in weapon ranges: where a soldier reloads, or waits for the line to form
_RING: Final = 12  # the points that a soldier compares in a potential field


@kernel
def _stand_off(unit: Record, kind: Record, foe: Record, its: Record, hold: bool) -> float:
    """The gap to keep: full range when loaded, and otherwise as much more as can be walked back in time."""
    reach = kind["range"] - 0.5
    if not its["armed"] or its["range"] > kind["range"] * _BACK:  # backing off would gain nothing
        return float(reach)
    if hold and its["soldier"]:
        return float(reach * _BACK)
    return float(min(reach + max(unit["reload"] - 1, 0) * kind["speed"], reach * _BACK))


@kernel
def _line_up(objects: Table, soldiers: Table, soldier: Record, wanted: float) -> tuple[float, float]:
    """Toward the wanted gap, and sideways out of the lanes of friends, which spreads a crowd into an arc."""
    unit, foe = objects[soldier["row"]], objects[soldier["foe"]]
    ux, uy = foe["x"] - unit["x"], foe["y"] - unit["y"]
    apart = math.sqrt(ux * ux + uy * uy) + 1e-9
    ux, uy = ux / apart, uy / apart
    forward, sideways = soldier["gap"] - wanted, 0.0
    for friend in soldiers:
        other = objects[friend["row"]]
        dx, dy = other["x"] - unit["x"], other["y"] - unit["y"]
        along, across = dx * ux + dy * uy, dy * ux - dx * uy
        lane = 1.15 * (unit["radius"] + other["radius"])
        if abs(across) < lane and abs(along) < 3 * lane and friend["row"] != soldier["row"]:
            sideways -= math.copysign(lane - abs(across), across) * (1.0 if along > 0 else 0.4)
    if abs(forward) > 2 * unit["radius"]:
        sideways *= abs(forward) / (3 * unit["radius"])
    else:
        sideways *= 0.25
    return ux * forward - uy * sideways, uy * forward + ux * sideways


@kernel
def _climb(
    objects: Table, types: Table, soldiers: Table, foes: Table, soldier: Record, wanted: float, space: Space
) -> tuple[float, float]:
    """The best of a ring of points, and of standing still, in the sum of the fields."""
    unit = objects[soldier["row"]]
    step, radius = types[unit["type"]]["speed"], unit["radius"]
    near, count = space.near, 0
    for n in range(len(foes) + len(soldiers)):
        row = foes[n]["row"] if n < len(foes) else soldiers[n - len(foes)]["row"]
        other = objects[row]
        if n >= len(foes):
            matters = row != soldier["row"] and gap_at(unit["x"], unit["y"], radius, other) < radius + step
        else:
            matters = row == soldier["foe"] or (
                types[other["type"]]["soldier"]
                and gap_at(unit["x"], unit["y"], radius, other) < soldier["gap"] + 2 * step
            )
        if matters and count < len(near):
            near[count]["row"] = row
            count += 1
    best, best_x, best_y = -math.inf, 0.0, 0.0
    for n in range(_RING + 1):
        angle, stride = 2 * math.pi * n / _RING, step if n else 0.0
        dx, dy = stride * math.cos(angle), stride * math.sin(angle)
        x, y = unit["x"] + dx, unit["y"] + dy
        nearest, potential = math.inf, 0.0
        for it in near[:count]:
            other = objects[it["row"]]
            apart = gap_at(x, y, radius, other)
            if other["side"] != unit["side"]:
                nearest = min(nearest, apart)
            elif apart < radius:
                potential -= 0.3 * (radius - apart) ** 2 / radius
        # The enemies' field is the greatest of theirs, not the sum. It has a flat crest just inside the gap.
        potential -= (
            nearest - wanted + step / 2 if nearest > wanted else 2 * max(wanted - step - nearest, 0.0)
        )
        potential -= 2 * max(radius + 1 - clearance_at(space.clearance, space.cell, x, y), 0.0)
        if n == 0 and nearest > wanted + step:  # its own trail repels it, so it does not rest in a dead end
            potential -= step
        if potential > best:
            best, best_x, best_y = potential, dx, dy
    return best_x, best_y


@kernel
def manoeuvre(
    objects: Table,
    types: Table,
    soldiers: Table,
    foes: Table,
    tactic: int,
    flow: Field,
    halt: float,
    hold: bool,
    space: Space,
    actions: Table,
) -> None:
    """Move those who are not firing. The march stops `halt` short of its goal; `hold` keeps out of range."""
    for soldier in soldiers:
        row = soldier["row"]
        unit, action = objects[row], actions[row]
        if action["kind"] != NOTHING:
            continue
        kind = types[unit["type"]]
        dx, dy, marching = 0.0, 0.0, True
        if soldier["foe"] != NOBODY and soldier["gap"] < _CONTACT * kind["range"]:
            foe = objects[soldier["foe"]]
            wanted = kind["range"] - 0.5
            if tactic != STAND:
                wanted = _stand_off(unit, kind, foe, types[foe["type"]], hold)
            dx, dy = foe["x"] - unit["x"], foe["y"] - unit["y"]
            share = max(soldier["gap"] - wanted, 0.0) / (math.sqrt(dx * dx + dy * dy) + 1e-9)
            dx, dy = dx * share, dy * share
            x, y = unit["x"], unit["y"]
            marching = not is_clear(space.clearance, space.cell, x, y, x + dx, y + dy, unit["radius"])
            if tactic == KITE and not marching:
                dx, dy = _line_up(objects, soldiers, soldier, wanted)
            elif tactic == FIELDS and not marching:
                dx, dy = _climb(objects, types, soldiers, foes, soldier, wanted, space)
        if marching:
            dx, dy, left = downhill(flow, unit, space)
            if left < halt:
                continue
        if dx * dx + dy * dy > 0.01:
            action["x"], action["y"] = steer(objects, row, dx, dy, kind["speed"], space)
            action["kind"] = MOVE
