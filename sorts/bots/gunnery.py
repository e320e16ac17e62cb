"""Who faces whom, and who shoots at what."""

import math
from typing import Final

import numpy as np

from sorts.model.actions import ATTACK
from sorts.model.geometry import gap
from sorts.model.kernel import Table, kernel
from sorts.model.view import ENEMY, NOBODY, OWN

# Ways to choose a target.
NEAREST: Final = 0
WEAKEST: Final = 1
THRIFTY: Final = 2  # as many kills as possible, and no shot at the doomed

_LESSER: Final = 1e6  # added to the rank of a target that is no soldier

SOLDIER = np.dtype(
    [
        ("gap", "f8"),  # to `foe`
        ("row", "i8"),
        ("foe", "i8"),  # the row of the nearest enemy that matters most, or NOBODY
        ("choices", "i8"),  # the enemies that it could shoot now
        ("way_x", "f8"),  # the offset to its next point on the march
        ("way_y", "f8"),
        ("left", "f8"),  # the distance that it has left to march
        ("x", "f8"),  # its place on the firing line, if `placed`
        ("y", "f8"),
        ("asking", "?"),  # for a place
        ("placed", "?"),
        ("flanking", "?"),  # its place is not the one straight ahead
    ],
    align=True,
)
FOE = np.dtype(
    [
        ("hp", "f8"),  # what it should have left after the shots assigned so far
        ("exposure", "f8"),  # the damage that could still be aimed at it on this tick
        ("row", "i8"),
    ]
)


@kernel
def muster(objects: Table, types: Table, soldiers: Table, foes: Table, wary: float) -> tuple[int, int]:
    """List both sides. An enemy that is no soldier counts as `wary` weapon ranges further off than it is."""
    ours = theirs = 0
    for row in range(len(objects)):
        thing, kind = objects[row], types[objects[row]["type"]]
        if thing["side"] == OWN and kind["soldier"]:
            soldiers[ours]["row"] = row
            ours += 1
        elif thing["side"] == ENEMY and kind["hp"] > 0:
            foes[theirs]["row"], foes[theirs]["hp"], foes[theirs]["exposure"] = row, thing["hp"], 0.0
            theirs += 1
    for soldier in soldiers[:ours]:
        unit = objects[soldier["row"]]
        kind, best = types[unit["type"]], math.inf
        soldier["foe"], soldier["gap"], soldier["choices"] = NOBODY, math.inf, 0
        for foe in foes[:theirs]:
            other = objects[foe["row"]]
            apart = gap(unit, other)
            if apart <= kind["range"] and unit["reload"] == 0:
                soldier["choices"] += 1
                foe["exposure"] += (kind["min_damage"] + kind["max_damage"]) / 2
            rank = apart if types[other["type"]]["soldier"] else apart + wary * kind["range"]
            if rank < best:
                best, soldier["foe"], soldier["gap"] = rank, foe["row"], apart
    return ours, theirs


@kernel
def shoot(objects: Table, types: Table, soldiers: Table, foes: Table, policy: int, actions: Table) -> None:
    """Those with the fewest choices pick first, which leaves the others to finish what they began."""
    for turn in range(1, 5):
        for soldier in soldiers:
            if min(soldier["choices"], 4) != turn:
                continue
            unit = objects[soldier["row"]]
            kind, best, chosen = types[unit["type"]], math.inf, NOBODY
            mean = (kind["min_damage"] + kind["max_damage"]) / 2
            soon = soldier["gap"] < kind["range"] + kind["speed"] * kind["cooldown"]
            if policy != NEAREST and soon and types[objects[soldier["foe"]]["type"]]["soldier"]:
                best = _LESSER  # the shot is kept for a soldier who could come before the next is ready
            for n in range(len(foes)):
                foe, other = foes[n], objects[foes[n]["row"]]
                rank, its = gap(unit, other), types[other["type"]]
                if rank > kind["range"]:
                    continue
                if policy != NEAREST:
                    rank = foe["hp"] / (its["damage_rate"] + 1e-2) + (0 if its["soldier"] else _LESSER)
                if policy == THRIFTY and foe["exposure"] < foe["hp"]:
                    rank *= 2
                foe["exposure"] -= mean
                if rank < best and foe["hp"] > 0:
                    best, chosen = rank, n
            if chosen != NOBODY:
                target, action = objects[foes[chosen]["row"]], actions[soldier["row"]]
                action["kind"], action["target"] = ATTACK, target["id"]
                if policy == THRIFTY:  # a poor roll is allowed for, so that few get away
                    foes[chosen]["hp"] -= (3 * mean + kind["min_damage"]) / 4 - types[target["type"]]["armor"]
