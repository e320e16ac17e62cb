"""Check each primitive action, and begin it."""

import math

from sorts.games.orts.motion import Terrain, chain, fits, obstacles
from sorts.games.orts.state import ONE, Ints, below, scramble, spawn, within
from sorts.model.actions import (
    ATTACK,
    BAD_TARGET,
    BLOCKED_SITE,
    BUILD,
    BUSY,
    CROWDED,
    DELIVER,
    DIG,
    MISSING_BUILDING,
    MOVE,
    OUT_OF_REACH,
    STOP,
    TOO_FEW_MINERALS,
    TRAIN,
    UNABLE,
)
from sorts.model.kernel import Record, Table, kernel
from sorts.model.view import AWAY, DIGGING, IDLE, MOVING, NOBODY, TRAINING, UNFINISHED

MAKES, NEEDS = 0, 1  # the tech tree is `tech[MAKES, maker, product]` and `tech[NEEDS, product, building]`


@kernel
def halt(bodies: Table, body: Record) -> None:
    if body["activity"] == DIGGING:
        bodies[body["patch"]]["diggers"] -= 1
        body["patch"], body["remaining"] = NOBODY, 0
    if body["activity"] == DIGGING or body["activity"] == MOVING:
        body["activity"] = IDLE


@kernel
def _move(bodies: Table, body: Record, kind: Record, action: Record) -> int:
    if kind["speed"] <= 0:
        return UNABLE
    if not (abs(action["x"]) < 1e6 and abs(action["y"]) < 1e6 and action["speed"] >= 0):  # NaN fails these
        return BAD_TARGET
    halt(bodies, body)
    # Rounded toward the unit, so that a point one step away is never a hair too far.
    body["goal_x"] = body["x"] + int(action["x"] * ONE - body["x"])
    body["goal_y"] = body["y"] + int(action["y"] * ONE - body["y"])
    body["pace"] = ONE * (min(action["speed"], kind["speed"]) if action["speed"] > 0 else kind["speed"])
    body["activity"] = MOVING
    return 0


@kernel
def _use(world: Record, bodies: Table, players: Table, types: Table, body: Record, action: Record) -> int:
    """Shoot at, dig at or deliver to the action's target."""
    if action["target"] == NOBODY:
        return BAD_TARGET
    target = bodies[action["target"]]
    kind, its = types[body["type"]], types[target["type"]]
    if not (kind["armed"] if action["kind"] == ATTACK else kind["harvests"]):
        return UNABLE
    if action["kind"] == ATTACK:
        if its["hp"] == 0 or players[target["owner"]]["team"] == players[body["owner"]]["team"]:
            return BAD_TARGET
        if body["reload"] > 0:
            return BUSY
        if not within(body, target, kind["range"]):
            return OUT_OF_REACH
        if body["activity"] == DIGGING:
            halt(bodies, body)
        world["damage_stream"] = scramble(world["damage_stream"])
        damage = kind["min_damage"] + below(
            world["damage_stream"], kind["max_damage"] - kind["min_damage"] + 1
        )
        dx, dy = body["x"] - target["x"], body["y"] - target["y"]
        apart = math.sqrt(dx * dx + dy * dy)
        target["hit"] += max(damage - its["armor"], 0)
        target["hit_dx"] += int(ONE * dx / apart)
        target["hit_dy"] += int(ONE * dy / apart)
        target["hit_by"] = body["owner"]
        body["reload"], body["shooting"], body["target"] = kind["cooldown"], True, action["target"]
    elif action["kind"] == DIG:
        if not its["resource"]:
            return BAD_TARGET
        if body["patch"] == action["target"]:
            return 0
        if body["minerals"] >= kind["capacity"]:
            return BUSY
        if not within(body, target, kind["dig_reach"]):
            return OUT_OF_REACH
        if target["diggers"] >= its["max_diggers"]:
            return CROWDED
        halt(bodies, body)
        target["diggers"] += 1
        body["activity"], body["patch"], body["remaining"] = DIGGING, action["target"], kind["dig_time"]
    else:
        if not its["depot"] or target["owner"] != body["owner"] or target["activity"] == UNFINISHED:
            return BAD_TARGET
        if not within(body, target, kind["deliver_reach"]):
            return OUT_OF_REACH
        owner = players[body["owner"]]
        owner["stock"] += body["minerals"]
        owner["gathered"] += body["minerals"]
        body["minerals"] = 0
    return 0


@kernel
def _may_make(
    world: Record, bodies: Table, players: Table, types: Table, tech: Ints, body: Record, action: Record
) -> int:
    product = action["type"]
    if not 0 <= product < len(types) or not tech[MAKES, body["type"], product]:
        return UNABLE
    if types[product]["building"] != (action["kind"] == BUILD) or world["count"] + 1 >= len(bodies):
        return UNABLE
    if body["activity"] == TRAINING:
        return BUSY
    for needed in range(len(types)):
        if tech[NEEDS, product, needed]:
            has = False
            for number in range(world["count"]):
                it = bodies[number]
                if it["type"] == needed and it["owner"] == body["owner"]:
                    has |= it["alive"] > 0 and it["activity"] != UNFINISHED
            if not has:
                return MISSING_BUILDING
    return TOO_FEW_MINERALS if players[body["owner"]]["stock"] < types[product]["cost"] else 0


@kernel
def _found(
    world: Record,
    bodies: Table,
    types: Table,
    number: int,
    action: Record,
    terrain: Terrain,
    cells: Ints,
    near: Ints,
) -> int:
    """Lay a building's foundation, and take its builder off the map."""
    body = bodies[number]
    if not (0 <= action["x"] * ONE <= world["width"] and 0 <= action["y"] * ONE <= world["height"]):
        return BLOCKED_SITE
    x, y = int(action["x"] * ONE), int(action["y"] * ONE)
    new = spawn(world, bodies, types, action["type"] + 0, body["owner"] + 0, x, y)
    site, refusal = bodies[new], 0
    if not within(body, site, types[body["type"]]["build_reach"]):
        refusal = OUT_OF_REACH
    else:
        halt(bodies, body)
        body["activity"] = AWAY
        if not fits(world, bodies, new, x, y, terrain, near, obstacles(world, bodies, new, 0, cells, near)):
            body["activity"], refusal = IDLE, BLOCKED_SITE
    if refusal:
        site["alive"] = False
        world["count"] -= 1
        return refusal
    site["activity"], site["builder"], site["remaining"] = (
        UNFINISHED,
        number,
        types[action["type"]]["build_time"],
    )
    body["x"], body["y"], body["builder"] = x, y, new
    chain(bodies, new, cells)
    return 0


@kernel
def obey(
    world: Record,
    bodies: Table,
    players: Table,
    types: Table,
    tech: Ints,
    number: int,
    action: Record,
    terrain: Terrain,
    cells: Ints,
    near: Ints,
) -> int:
    """Returns the reason for a refusal, or 0."""
    body, what = bodies[number], action["kind"]
    if body["activity"] == AWAY or body["activity"] == UNFINISHED:
        return BUSY
    if what == STOP:
        halt(bodies, body)
        return 0
    if what == MOVE:
        return BUSY if body["activity"] == TRAINING else _move(bodies, body, types[body["type"]], action)
    if what == ATTACK or what == DIG or what == DELIVER:  # noqa: SIM109
        return _use(world, bodies, players, types, body, action)
    if what != BUILD and what != TRAIN:
        return UNABLE
    refusal = _may_make(world, bodies, players, types, tech, body, action)
    if not refusal and what == BUILD:
        refusal = _found(world, bodies, types, number, action, terrain, cells, near)
    if not refusal:
        product = types[action["type"]]
        players[body["owner"]]["stock"] -= product["cost"]
        body["product"], body["remaining"] = action["type"], product["build_time"]
        if what == TRAIN:
            halt(bodies, body)
            body["activity"] = TRAINING
    return refusal
