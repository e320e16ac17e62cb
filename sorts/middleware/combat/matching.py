"""Whom each type of a squad should take on: the type that it counters, and the one enemy to bring down first."""

from collections.abc import Sequence
from typing import Final

import numpy as np

from sorts.middleware.combat.fighters import mean_hit
from sorts.model.kernel import Record, Table
from sorts.model.view import NOBODY

_EDGE: Final = 0.07  # in logarithms. With two types a side, a swap must kill about a third faster
_VOLLEYS: Final = 3  # an enemy that falls to so many is killed sooner by whoever has it in range
_LOYALTY: Final = 0.6  # the share of its cost that the present victim counts for


def match_types(types: Table, ours: Sequence[int], theirs: Sequence[int]) -> dict[int, int]:
    """The enemy type for each own type that has a comparative advantage against one.

    A gun that is best against everything should still leave to others what they are least bad at. So the time
    to kill is measured against what the gun's speed and the victim's toughness would each predict.
    """
    if len(ours) < 2 or len(theirs) < 2:
        return {}
    shots = np.ceil([[types[foe]["hp"] / mean_hit(types[own], types[foe]) for foe in theirs] for own in ours])
    speed = -np.log(shots)
    edge = speed - speed.mean(axis=0) - speed.mean(axis=1)[:, None] + speed.mean()
    return {own: theirs[int(row.argmax())] for own, row in zip(ours, edge, strict=True) if row.max() > _EDGE}


def are_standing(foes: Table) -> bool:
    return bool(4 * np.count_nonzero(np.hypot(foes["vx"], foes["vy"])) <= len(foes))


def choose_victim(types: Table, ours: Table, foes: Table, present: int) -> int:
    """The enemy whose fire some like units can silence soonest, or NOBODY unless it is tough and outranged."""
    weapon: Record = types[ours["type"][0]]
    hits = {number: mean_hit(weapon, types[number]) for number in set(foes["type"].tolist())}
    volley = len(ours) * np.array([hits[number] for number in foes["type"].tolist()])
    apart = np.hypot(foes["x"] - ours["x"][:, None], foes["y"] - ours["y"][:, None])
    walk = np.maximum(apart - weapon["range"], 0).mean(axis=0) / weapon["speed"]
    ticks = walk + foes["hp"] / volley * weapon["cooldown"]
    cost = ticks / types["damage_rate"][foes["type"]] * np.where(foes["id"] == present, _LOYALTY, 1)
    best = cost.argmin()
    kind = types[foes["type"][best]]
    worth_it = kind["hp"] > _VOLLEYS * volley[best] and kind["range"] < weapon["range"]
    return int(foes["id"][best]) if worth_it else NOBODY
