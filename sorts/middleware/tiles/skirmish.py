"""The next few seconds of a fight on a grid, played out with simple habits on both sides.

Steps and blows take effect when they end, and a blow lands on whatever then stands on its tile. So a fight turns on
who is free at the right moment, which no distance tells.
"""

from typing import Final

import numpy as np
from numpy.typing import NDArray

from sorts.model.kernel import Record, Table, kernel
from sorts.model.view import NOBODY
from sorts.navigation.tiles.board import AROUND

Cells = NDArray[np.int8]  # [y, x]: the number of the actor there, or one of these
EMPTY: Final = -1
BLOCKED: Final = -2

# What an actor is in the middle of.
WAITING: Final = 0
STEPPING: Final = 1
STRIKING: Final = 2
UNBORN: Final = 3

# Habits. All but the last strike whenever they can.
HOLD: Final = 0
CHASE_ACROSS: Final = 1  # at the nearest enemy, closing the gap in x first
CHASE_DOWN: Final = 2
STALK: Final = 3  # chase, but wait for one that is coming, and take no step during which it could be struck
FLEE: Final = 4

ACTOR = np.dtype(
    [
        ("worth", "f4"),  # to the planner: negative for its own
        *((name, "i2") for name in ("x", "y", "aim_x", "aim_y", "hp", "full_hp", "damage")),
        ("reach", "i2"),  # squared, in tiles
        ("stride", "i2"),  # ticks for a step; 0 if it is fixed
        ("swing", "i2"),  # ticks for a blow
        ("free_at", "i2"),
        ("doing", "i1"),
        ("habit", "i1"),
        ("own", "?"),
        ("working", "?"),  # it has other things to do than fight
    ],
    align=True,
)

HORIZON: Final = 45  # ticks
_FADE: Final = 0.008  # of an event's worth, for each tick until it happens
_WOUND: Final = 0.7  # the share of an actor's worth that lies in its hit points; the rest goes with its life
_NOTICE: Final = 7  # steps within which a chaser minds an enemy


@kernel
def in_reach(actor: Record, x: int, y: int) -> bool:
    return bool(actor["damage"] > 0 and (actor["x"] - x) ** 2 + (actor["y"] - y) ** 2 <= actor["reach"])


@kernel
def _is_foe(actor: Record, other: Record) -> bool:
    return bool(other["own"] != actor["own"] and other["hp"] > 0 and other["doing"] != UNBORN)


@kernel
def can_hit(actor: Record, other: Record, now: int) -> bool:
    """Whether it is in reach, and will still be there when the blow lands."""
    leaves = other["doing"] == STEPPING and other["free_at"] <= now + actor["swing"]
    return _is_foe(actor, other) and in_reach(actor, other["x"], other["y"]) and not leaves


@kernel
def pick_victim(actors: Table, actor: Record, now: int) -> int:
    """The most dangerous enemy for the blows that it takes, counting those already aimed at it."""
    best, most = NOBODY, -1.0
    for n in range(len(actors)):
        other = actors[n]
        if can_hit(actor, other, now):
            hp = other["hp"]
            for friend in actors:
                if friend["doing"] == STRIKING and friend["hp"] > 0 and friend["own"] == actor["own"]:
                    hp -= friend["damage"] * (friend["aim_x"] == other["x"] and friend["aim_y"] == other["y"])
            blows = (hp + actor["damage"] - 1) // actor["damage"]
            score = (other["damage"] + 0.01 + 0.1 * (other["reach"] > 1)) / blows if hp > 0 else 0.0
            if score > most:
                best, most = n, score
    return best


@kernel
def strike(actor: Record, victim: Record, now: int) -> None:
    actor["doing"], actor["free_at"] = STRIKING, now + actor["swing"]
    actor["aim_x"], actor["aim_y"] = victim["x"], victim["y"]


@kernel
def step(actor: Record, x: int, y: int, now: int, cells: Cells) -> None:
    actor["doing"], actor["free_at"], actor["aim_x"], actor["aim_y"] = STEPPING, now + actor["stride"], x, y
    cells[y, x] = BLOCKED


@kernel
def _bound_for(actor: Record) -> tuple[int, int]:
    return (actor["aim_x"], actor["aim_y"]) if actor["doing"] == STEPPING else (actor["x"], actor["y"])


@kernel
def _act(actors: Table, actor: Record, now: int, cells: Cells) -> None:
    habit, nearest, least, exposed, touching, pressed = (
        actor["habit"],
        NOBODY,
        _NOTICE + 1,
        False,
        False,
        False,
    )
    for n in range(len(actors)):
        other = actors[n]
        if _is_foe(actor, other):
            x, y = _bound_for(other)
            dx, dy = abs(x - actor["x"]), abs(y - actor["y"])
            touching |= in_reach(actor, other["x"], other["y"])
            if other["damage"] > 0:
                soon = max(other["free_at"], now) + other["swing"] < now + actor["stride"]
                exposed |= soon and dx * dx + dy * dy <= other["reach"]
                pressed |= (dx + dy - 1) ** 2 <= other["reach"]
            steps = dx + dy + 2 * (actor["own"] and other["damage"] == 0)
            if steps < least:
                nearest, least = n, steps
    fleeing = habit == FLEE and pressed and not exposed
    if touching and not fleeing:
        victim = pick_victim(actors, actor, now)
        if victim != NOBODY:
            strike(actor, actors[victim], now)
            return
    if nearest == NOBODY or actor["stride"] == 0 or habit == HOLD or (habit == FLEE and not fleeing):
        return
    x, y = _bound_for(actors[nearest])
    if habit == STALK and (exposed or in_reach(actor, x, y)):
        return
    if not actor["own"]:  # scripts go for where a unit is, not for where it will be
        x, y = actors[nearest]["x"], actors[nearest]["y"]
    best_x, best_y, least = NOBODY, NOBODY, 2**20
    for dx, dy in AROUND:
        i, j = actor["x"] + dx, actor["y"] + dy
        if cells[j, i] == EMPTY:
            cost = 64 * (abs(x - i) + abs(y - j))
            cost += (dy != 0) if habit == CHASE_ACROSS else (dx != 0) if habit == CHASE_DOWN else 0
            cost += (
                2
                * max(abs(x - i), abs(y - j))
                * (habit >= STALK or cost > 64 * (abs(x - i + dx) + abs(y - j + dy)))
            )
            cost = -cost if fleeing else cost
            if cost < least:
                best_x, best_y, least = i, j, cost
    if best_x != NOBODY:
        step(actor, best_x, best_y, now, cells)


@kernel
def _land(actors: Table, now: int, cells: Cells) -> float:
    """End all that is due. Steps end first, and blows that land together all count. Returns the gain."""
    gain = 0.0
    for n in range(len(actors)):
        actor = actors[n]
        if actor["free_at"] == now and actor["hp"] > 0 and actor["doing"] in (STEPPING, UNBORN):
            cells[actor["y"], actor["x"]] = EMPTY
            actor["x"], actor["y"], actor["doing"] = actor["aim_x"], actor["aim_y"], WAITING
            cells[actor["y"], actor["x"]] = n
    for actor in actors:
        if actor["free_at"] == now and actor["doing"] == STRIKING:
            actor["doing"] = WAITING
            there = cells[actor["aim_y"], actor["aim_x"]]
            if there >= 0 and actors[there]["hp"] > 0:
                victim = actors[there]
                wound = min(actor["damage"], victim["hp"])
                victim["hp"] -= wound
                gain += victim["worth"] * (
                    _WOUND * wound / victim["full_hp"] + (1 - _WOUND) * (victim["hp"] == 0)
                )
    for actor in actors:
        if actor["hp"] == 0:
            cells[actor["y"], actor["x"]] = EMPTY
            if actor["doing"] == STEPPING:
                cells[actor["aim_y"], actor["aim_x"]] = EMPTY
            actor["hp"], actor["doing"] = NOBODY, WAITING
    return gain


@kernel
def play_out(actors: Table, cells: Cells) -> float:
    """The worth of what the enemy loses, less that of own losses. The edge of `cells` must be BLOCKED."""
    now, gain = 0, 0.0
    while True:
        soonest = HORIZON + 1
        for actor in actors:
            if actor["hp"] > 0:
                if actor["free_at"] <= now and actor["damage"] > 0:
                    _act(actors, actor, now, cells)
                if actor["free_at"] > now:
                    soonest = min(soonest, actor["free_at"])
        if soonest > HORIZON:
            return gain
        now = soonest
        gain += _land(actors, now, cells) * (1 - _FADE * now)
