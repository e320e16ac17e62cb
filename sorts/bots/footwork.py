"""Where soldiers step: along the flow while the enemy is far, and by their tactic when it is near."""

import math
from typing import Final

import numpy as np

from sorts.bots.flow import downhill
from sorts.bots.line import INSIDE
from sorts.model.actions import MOVE, NOTHING
from sorts.model.geometry import gap_at
from sorts.model.kernel import Record, Table, kernel
from sorts.navigation.clearance import Field, clearance_at, is_clear
from sorts.navigation.steering import Space, steer

# Tactics. All but the first keep pace with the army on the march, and take places on a firing line.
STAND: Final = 0  # close to range and stay there
FAN: Final = 1  # the same, in line abreast
KITE: Final = 2  # back out of range to reload
FIELDS: Final = 3  # the same, by climbing a potential field

# In weapon ranges.
_BACK: Final = 1.2  # where a soldier reloads
_SIEGE: Final = 0.7  # how near it goes when backing off gains nothing, which lets the rear ranks fire too
_SAFE: Final = 1.3  # nearer than this to an enemy, it waits for nobody

_LANE: Final = 1.8  # in hull widths: the room that friends leave each other, to back off through
_LEAD: Final = 80.0  # points that a soldier may be ahead of the middle of its army
_BATTLE: Final = 0.15  # once this share of the army is firing, nobody waits
_JAM: Final = 14  # ticks without headway that make a jam
_RING: Final = 12  # the points that a soldier compares in a potential field

# Where a soldier last made headway, and the ticks since; these are negative while it backs out of a jam.
TRAIL = np.dtype([("x", "f8"), ("y", "f8"), ("way_out", "f8"), ("ticks", "i8")])


@kernel
def _stand_off(unit: Record, kind: Record, its: Record, gap: float, tactic: int) -> float:
    """The gap to keep. A soldier who kites waits out of range, and comes back as its gun is ready."""
    reach = float(kind["range"] - INSIDE)
    if tactic == STAND:
        return reach
    if not its["armed"] or its["range"] > kind["range"] * _BACK:
        return min(reach * _SIEGE, gap)
    if tactic == FAN:
        return min(reach, gap)
    return float(min(reach + 2 * max(unit["reload"] - 1, 0) * kind["speed"], reach * _BACK))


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
        lane = _LANE * (unit["radius"] + other["radius"])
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
                potential -= (radius - apart) ** 2 / radius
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
def _unjam(unit: Record, trail: Record, dx: float, dy: float, step: float) -> tuple[float, float]:
    """Soldiers wedged in a gap each try another way for a moment, at different times."""
    moved = abs(unit["x"] - trail["x"]) + abs(unit["y"] - trail["y"]) > 2 * unit["radius"]
    if unit["reload"] > 0 or (moved and trail["ticks"] >= 0):
        trail["x"], trail["y"], trail["ticks"] = unit["x"], unit["y"], 0
    trail["ticks"] += 1
    if trail["ticks"] > _JAM + unit["id"] % 8:
        trail["ticks"] = -4 - unit["id"] % 5
        trail["way_out"] += 2.4 + unit["id"]
    if trail["ticks"] < 0:
        return 3 * step * math.cos(trail["way_out"]), 3 * step * math.sin(trail["way_out"])
    return dx, dy


@kernel
def _is_ahead(soldiers: Table, soldier: Record) -> bool:
    """Whether most of the army has much further to go. Those with no way to the goal are not waited for."""
    behind = 0
    for friend in soldiers:
        behind += soldier["left"] + _LEAD < friend["left"] < math.inf
    return 2 * behind > len(soldiers)


@kernel
def _engage(
    objects: Table, types: Table, soldiers: Table, foes: Table, soldier: Record, tactic: int, space: Space
) -> tuple[float, float]:
    """The way to go near the enemy. It is the march's way while an obstacle keeps the soldier out of range."""
    unit, foe = objects[soldier["row"]], objects[soldier["foe"]]
    kind, x, y = types[unit["type"]], unit["x"], unit["y"]
    if soldier["flanking"]:
        return soldier["x"] - x, soldier["y"] - y
    dx, dy = foe["x"] - x, foe["y"] - y
    share = max(soldier["gap"] - kind["range"] + INSIDE, 0.0) / (math.sqrt(dx * dx + dy * dy) + 1e-9)
    dx, dy = dx * share, dy * share
    if share > 0 and not is_clear(space.clearance, space.cell, x, y, x + dx, y + dy, unit["radius"]):
        return soldier["way_x"], soldier["way_y"]
    if tactic == STAND:
        return dx, dy
    wanted = _stand_off(unit, kind, types[foe["type"]], soldier["gap"], tactic)
    if tactic == FIELDS:
        return _climb(objects, types, soldiers, foes, soldier, wanted, space)
    return _line_up(objects, soldiers, soldier, wanted)


@kernel
def manoeuvre(
    objects: Table,
    types: Table,
    soldiers: Table,
    foes: Table,
    trails: Table,
    tactic: int,
    flow: Field,
    halt: float,
    contact: float,
    space: Space,
    actions: Table,
) -> None:
    """Move those who are not firing. They march to `halt` points from the goal, or `contact` ranges from a foe."""
    firing = 0
    for soldier in soldiers:
        unit = objects[soldier["row"]]
        soldier["way_x"], soldier["way_y"], soldier["left"] = downhill(flow, unit, space)
        firing += unit["reload"] > 0
    in_step = tactic != STAND and halt == 0 and firing < _BATTLE * len(soldiers)
    for soldier in soldiers:
        row = soldier["row"]
        unit, action, kind = objects[row], actions[row], types[objects[row]["type"]]
        if action["kind"] != NOTHING:
            continue
        if in_step and soldier["gap"] > _SAFE * kind["range"] and _is_ahead(soldiers, soldier):
            continue
        if soldier["gap"] < contact * kind["range"]:
            dx, dy = _engage(objects, types, soldiers, foes, soldier, tactic, space)
        elif soldier["left"] >= halt:
            dx, dy = soldier["way_x"], soldier["way_y"]
        else:
            continue
        dx, dy = _unjam(unit, trails[unit["id"]], dx, dy, kind["speed"])
        if dx * dx + dy * dy > 0.01:
            action["x"], action["y"] = steer(objects, row, dx, dy, kind["speed"], space)
            action["kind"] = MOVE
