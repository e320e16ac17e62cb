"""A unit's next move near the enemy: each that it has is played out against several guesses at the enemy."""

from typing import Final

import numpy as np

from sorts.middleware.tiles.skirmish import (
    ACTOR,
    BLOCKED,
    CHASE_ACROSS,
    CHASE_DOWN,
    EMPTY,
    FLEE,
    HOLD,
    HORIZON,
    STALK,
    STEPPING,
    STRIKING,
    UNBORN,
    WAITING,
    Cells,
    can_hit,
    pick_victim,
    play_out,
    step,
    strike,
)
from sorts.model.kernel import Record, Table, kernel
from sorts.model.view import DIGGING, MOVING, NEUTRAL, NOBODY, OWN
from sorts.navigation.tiles.board import AROUND, FREE, Grid

# What `choose` answers, if it is not the row of an enemy to strike. A step is STEP less its place in AROUND.
CARRY_ON: Final = -1
WAIT: Final = -2
STEP: Final = -3

_SPAN: Final = 8  # tiles around the unit that are played out
_SIDE: Final = 2 * _SPAN + 3
_MOST: Final = 20  # actors, the nearest first, which bounds the time for a choice
_ALERT: Final = 3  # steps outside the longer reach, within which an armed enemy calls for thought
_WAITS: Final = (1, 3, 6)
_GUESSES: Final = (CHASE_ACROSS, CHASE_DOWN, STALK, HOLD)
_GLOOM: Final = 0.25  # the weight of the worst guess, beside the mean
_BUILDING: Final = 0.4  # a building's worth, for each mineral of its cost
_BLOW: Final = 0.03  # a blow now is surer than one that is foreseen


def new_stage() -> tuple[Table, Cells]:
    """Room for a scene, and for the copy that is played out."""
    return np.zeros((2, _MOST), ACTOR), np.zeros((2, _SIDE, _SIDE), np.int8)


@kernel
def _fill(actor: Record, kind: Record, own: bool, tile: int) -> None:
    actor["own"], actor["hp"], actor["full_hp"], actor["swing"] = (
        own,
        kind["hp"],
        kind["hp"],
        kind["cooldown"],
    )
    actor["damage"] = (kind["min_damage"] + kind["max_damage"] + 1) // 2
    actor["reach"] = int((kind["range"] / tile + 1) ** 2)
    actor["stride"] = int(tile / kind["speed"] + 0.5) if kind["speed"] else 0
    actor["worth"] = kind["cost"] * (_BUILDING if kind["building"] else 1.0)


@kernel
def cast(objects: Table, types: Table, claims: Grid, tile: int, everyone: Table) -> int:
    """An actor for each row, and after those one for each unit that is about to appear. Returns how many."""
    for row in range(len(objects)):
        thing, actor = objects[row], everyone[row]
        kind = types[thing["type"]]
        _fill(actor, kind, thing["side"] == OWN, tile)
        x, y = int(thing["x"] / tile), int(thing["y"] / tile)
        actor["x"], actor["y"], actor["aim_x"], actor["aim_y"] = x, y, x, y
        actor["hp"] = 0 if thing["side"] == NEUTRAL else thing["hp"]
        actor["free_at"], actor["doing"] = min(thing["reload"], HORIZON + 1), WAITING
        actor["working"] = thing["minerals"] > 0 or thing["activity"] == DIGGING
        if thing["activity"] == MOVING:
            actor["doing"] = STEPPING
            actor["aim_x"], actor["aim_y"] = x + np.sign(thing["vx"]), y + np.sign(thing["vy"])
        for other in objects:
            if thing["shooting"] and other["id"] == thing["target"]:
                actor["doing"] = STRIKING
                actor["aim_x"], actor["aim_y"] = int(other["x"] / tile), int(other["y"] / tile)
    count = len(objects)
    for row in range(len(objects)):
        maker = objects[row]
        if maker["product"] == NOBODY:
            continue
        if types[maker["type"]]["speed"]:  # a building dies with its builder
            everyone[row]["worth"] += 1
        for dx, dy in AROUND:
            x, y = everyone[row]["x"] + dx, everyone[row]["y"] + dy
            inside = 0 <= x < claims.shape[1] and 0 <= y < claims.shape[0]
            if inside and claims[y, x] == row and maker["remaining"] < HORIZON:
                actor = everyone[count]
                _fill(actor, types[maker["product"]], maker["side"] == OWN, tile)
                actor["x"], actor["y"], actor["aim_x"], actor["aim_y"] = x, y, x, y
                actor["free_at"], actor["doing"], actor["working"] = maker["remaining"], UNBORN, False
                count += 1
    return count


@kernel
def is_threatened(everyone: Table, row: int) -> bool:
    me = everyone[row]
    for other in everyone:
        if other["hp"] > 0 and not other["own"] and other["damage"] > 0:
            steps = abs(other["aim_x"] - me["x"]) + abs(other["aim_y"] - me["y"])
            steps = min(steps, abs(other["x"] - me["x"]) + abs(other["y"] - me["y"]))
            if steps <= np.sqrt(2 * max(other["reach"], me["reach"])) + _ALERT:
                return True
    return False


@kernel
def _set_scene(everyone: Table, row: int, tolls: Grid, caution: float, actors: Table, cells: Cells) -> int:
    """Copy the unit's surroundings, with the unit as actor 0 in the middle. Returns the number of actors."""
    left, top, count = everyone[row]["x"] - _SPAN - 1, everyone[row]["y"] - _SPAN - 1, 0
    for j in range(_SIDE):
        for i in range(_SIDE):
            inside = 0 < i < _SIDE - 1 and 0 < j < _SIDE - 1
            inside &= 0 <= left + i < tolls.shape[1] and 0 <= top + j < tolls.shape[0]
            cells[j, i] = EMPTY if inside and tolls[top + j, left + i] == FREE else BLOCKED
    for steps in range(_SPAN + 1):
        for other in everyone:
            i, j = other["x"] - left, other["y"] - top
            if abs(i - _SPAN - 1) + abs(j - _SPAN - 1) == steps and other["hp"] > 0 and count < _MOST:
                actors[count] = other
                actor = actors[count]
                actor["x"], actor["y"] = i, j
                actor["aim_x"] = min(max(other["aim_x"] - left, 0), _SIDE - 1)
                actor["aim_y"] = min(max(other["aim_y"] - top, 0), _SIDE - 1)
                if actor["doing"] == STEPPING and not (
                    0 < actor["aim_x"] < _SIDE - 1 and 0 < actor["aim_y"] < _SIDE - 1
                ):
                    actor["doing"] = WAITING
                actor["worth"] *= -caution if actor["own"] else 1.0
                cells[j, i] = BLOCKED if actor["doing"] == UNBORN else count
                count += 1
    return count


@kernel
def _judge(scene: Table, stage: Cells, count: int, option: int, wait: int) -> float:
    """What comes of one move, if the unit and its friends then do the best of a few simple things."""
    actors, cells, best = scene[1, :count], stage[1], -1e9
    for plan in (STALK, HOLD, FLEE):
        total, worst = 0.0, 1e9
        for guess in _GUESSES:
            for j in range(_SIDE):
                for i in range(_SIDE):
                    cells[j, i] = stage[0, j, i]
            for n in range(count):
                actors[n] = scene[0, n]
                actor = actors[n]
                if actor["own"]:
                    actor["habit"] = plan if n == 0 else HOLD if actor["working"] or plan == HOLD else STALK
                else:
                    actor["habit"] = HOLD if actor["working"] and guess != CHASE_ACROSS else guess
            me = actors[0]
            if option >= 0:
                strike(me, actors[option], 0)
            elif option <= STEP:
                step(me, me["x"] + AROUND[STEP - option][0], me["y"] + AROUND[STEP - option][1], 0, cells)
            else:
                me["free_at"] = wait
            gain = play_out(actors, cells)
            total, worst = total + gain, min(worst, gain)
        best = max(best, (1 - _GLOOM) * total / len(_GUESSES) + _GLOOM * worst)
    return best


@kernel
def choose(
    everyone: Table,
    row: int,
    tolls: Grid,
    intended: int,
    chore: int,
    zeal: float,
    caution: float,
    scene: Table,
    stage: Cells,
) -> int:
    """`intended` is the step that its order calls for, or WAIT, or CARRY_ON for work that takes `chore` ticks.

    `zeal` is what keeping to that is worth, and `caution` what own losses count for beside the enemy's.
    """
    count = _set_scene(everyone, row, tolls, caution, scene[0], stage[0])
    actors, me = scene[0, :count], scene[0, 0]
    best, most, victim = WAIT, -1e9, pick_victim(actors, me, 0)
    for n in range(count):
        if can_hit(me, actors[n], 0):
            gain = _judge(scene, stage, count, n, 0) + _BLOW * (1 + (n == victim))
            if gain > most:
                best, most = n, gain
    if victim != NOBODY:
        zeal = 0.0
    for n in range(len(AROUND)):
        if stage[0, me["y"] + AROUND[n][1], me["x"] + AROUND[n][0]] == EMPTY:
            gain = _judge(scene, stage, count, STEP - n, 0) + (zeal if intended == STEP - n else -0.005)
            if gain > most:
                best, most = STEP - n, gain
    for wait in _WAITS:
        gain = _judge(scene, stage, count, WAIT, wait) + zeal * (intended == WAIT)
        if gain > most:
            best, most = WAIT, gain
    if intended == CARRY_ON and _judge(scene, stage, count, WAIT, chore) + zeal > most:
        return CARRY_ON
    for other in range(len(everyone) if best >= 0 else 0):
        dx, dy = everyone[other]["x"] - everyone[row]["x"], everyone[other]["y"] - everyone[row]["y"]
        if dx == actors[best]["x"] - me["x"] and dy == actors[best]["y"] - me["y"]:
            return other
    return best
