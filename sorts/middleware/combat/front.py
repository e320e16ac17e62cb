"""What a fight looks like on this tick: who can fire how soon, and what an exchange of shots would cost."""

import math
from typing import Final

import numpy as np

from sorts.middleware.combat.fighters import FOES, Ints, mean_hit, neighbours
from sorts.model.geometry import gap, gap_at
from sorts.model.kernel import Record, Table, kernel
from sorts.model.view import AWAY, OWN

# By row.
MARK: Final = np.dtype(
    [
        ("wait", "f8"),  # ticks after this one until it can fire
        ("support", "f8"),  # of an enemy: the damage that fighters could soon bring to bear on it together
        ("hp_left", "f8"),  # of an enemy: after the shots that are planned for it
        ("firepower", "f8"),  # of an enemy: the damage that could still be aimed at it on this tick
    ]
)


@kernel
def ramp(value: float) -> float:
    """0 below -1, and 1 above 1."""
    return min(max(0.5 + value / 2, 0.0), 1.0)


@kernel
def survey(
    objects: Table,
    types: Table,
    fighters: Table,
    tactics: Table,
    bulk: float,
    cells: Ints,
    work: Ints,
    marks: Table,
) -> float:
    """Fill in the marks. A loaded weapon with a victim in range is taken to fire. Returns the longest range."""
    following, found, longest = work[0], work[1], 0.0
    for number in range(len(types)):
        longest = max(longest, types[number]["range"])
    for row in range(len(objects)):
        mark = marks[row]
        mark["wait"], mark["support"], mark["hp_left"] = (
            max(objects[row]["reload"] - 1, 0),
            0.0,
            objects[row]["hp"],
        )
    for row in range(len(objects)):
        unit = objects[row]
        fighter, own = fighters[unit["id"]], types[unit["type"]]
        if unit["side"] != OWN or unit["activity"] == AWAY or not fighter["enlisted"]:
            continue
        horizon = tactics[fighter["tactic"]]["horizon"]
        reach = longest + (horizon + 1) * own["speed"]
        foes = found[: neighbours(objects, row, FOES, reach, bulk, cells, following, found)]
        for other in foes:
            foe = objects[other]
            kind, apart = types[foe["type"]], gap(unit, foe)
            if unit["reload"] == 0 and apart <= own["range"]:
                marks[row]["wait"] = own["cooldown"] - 1
            if foe["reload"] == 0 and kind["armed"] and apart <= kind["range"]:
                marks[other]["wait"] = kind["cooldown"] - 1
        for other in foes:
            foe = objects[other]
            soon = max((gap(unit, foe) - own["range"]) / own["speed"], marks[row]["wait"])
            marks[other]["support"] += mean_hit(own, types[foe["type"]]) * ramp(horizon - soon)
    return longest


@kernel
def outranges(kind: Record, own: Record) -> bool:
    """Whether it is no use to back away from this kind of enemy."""
    return bool(
        kind["range"] > own["range"] or (kind["range"] == own["range"] and kind["speed"] > own["speed"])
    )


@kernel
def price_of_shot(
    objects: Table, types: Table, row: int, quarry: int, tactic: Record, spare: bool, foes: Ints, marks: Table
) -> float:
    """The fire that going in for a shot would draw, for each point of damage dealt.

    An enemy fires once however many come into its range, so those who go in together share the price.
    """
    unit, victim = objects[row], objects[quarry]
    own = types[unit["type"]]
    dx, dy = victim["x"] - unit["x"], victim["y"] - unit["y"]
    way = max(gap(unit, victim) - own["range"], 0.0)
    share = way / (math.sqrt(dx * dx + dy * dy) + 1e-9)
    x, y, arrival = (
        unit["x"] + dx * share,
        unit["y"] + dy * share,
        max(way / own["speed"], marks[row]["wait"]),
    )
    price, incoming = 0.0, 0.0
    for other in foes:
        foe = objects[other]
        kind = types[foe["type"]]
        if not kind["armed"] or outranges(kind, own):
            continue
        ahead_x, ahead_y = x - tactic["lead"] * foe["vx"], y - tactic["lead"] * foe["vy"]
        inside = (kind["range"] - gap_at(ahead_x, ahead_y, unit["radius"], foe)) / own["speed"]
        ready = ramp((arrival + tactic["escape"] - marks[other]["wait"]) / 3)
        hit = mean_hit(kind, own) * ramp((inside + tactic["cover"]) / 2) * max(ready, tactic["unready"])
        price += hit / max(marks[other]["support"], mean_hit(own, kind))
        incoming += hit
    wounds = 1 - unit["hp"] / max(own["hp"], 1)
    return float(price + spare * tactic["dread"] * wounds * min(incoming / max(unit["hp"], 1), 2.0))
