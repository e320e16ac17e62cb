"""One tick of the world: orders and shots, then deaths, work and motion."""

from typing import Final

import numpy as np

from sorts.games.orts.motion import Terrain, advance, chain, emerge, index_bodies
from sorts.games.orts.orders import halt, obey
from sorts.games.orts.state import ONE, Ints, below, scramble, spawn
from sorts.model.actions import NOTHING
from sorts.model.kernel import Record, Table, kernel
from sorts.model.view import AWAY, DIGGING, IDLE, MOVING, NOBODY, TRAINING, UNFINISHED

_GRAZING: Final = 24  # the mean ticks for which a sheep stands
_STROLL: Final = 64 * ONE


@kernel
def step(
    worlds: Table,
    bodies: Table,
    players: Table,
    types: Table,
    tech: Ints,
    actions: Table,
    terrain: Terrain,
    cells: Ints,
    work: Ints,
) -> None:
    """`actions` is by world id, with world ids as targets. It is left empty."""
    world, order, near = worlds[0], work[0], work[1]
    living = _begin(world, bodies, order)
    index_bodies(world, bodies, cells)
    for n in range(living):
        number = order[n] + 0
        action = actions[number]
        if action["kind"] != NOTHING:
            bodies[number]["refusal"] = obey(
                world, bodies, players, types, tech, number, action, terrain, cells, near
            )
            action["kind"] = NOTHING
    for n in range(living):  # only now, so that the dying have fired too
        _suffer(world, bodies, players, types, bodies[order[n]])
    for n in range(living):
        number = order[n] + 0
        body = bodies[number]
        if not body["alive"]:
            continue
        body["reload"] = max(body["reload"] - 1, 0)
        if body["activity"] == DIGGING:
            _dig(bodies, types, body)
        elif body["activity"] >= AWAY:
            _make(world, bodies, players, types, number, terrain, cells, near)
        elif body["activity"] == IDLE and body["owner"] == len(players) - 1:
            _wander(world, body, types[body["type"]]["speed"])
        if body["activity"] == MOVING:
            advance(world, bodies, number, terrain, cells, near)
    world["tick"] += 1
    take_stock(worlds, bodies, players, types)


@kernel
def _begin(world: Record, bodies: Table, order: Ints) -> int:
    """Clear the last tick's news, and shuffle the living so that no seat moves first. Returns their number."""
    living = 0
    for number in range(world["count"]):
        body = bodies[number]
        body["died"] = False
        if body["alive"]:
            body["vx"] = body["vy"] = body["hit"] = body["hit_dx"] = body["hit_dy"] = 0
            body["shooting"] = body["refusal"] = body["blocked"] = 0
            body["target"] = NOBODY
            world["order_stream"] = scramble(world["order_stream"])
            other = below(world["order_stream"], living + 1)
            order[living] = order[other]
            order[other] = number
            living += 1
    return living


@kernel
def _suffer(world: Record, bodies: Table, players: Table, types: Table, body: Record) -> None:
    body["hp"] = max(body["hp"] - body["hit"], 0)
    if body["hit"] and body["hp"] == 0:
        halt(bodies, body)
        body["alive"], body["died"] = False, True
        kind, killer = types[body["type"]], players[body["hit_by"]]
        players[body["owner"]]["lost"] += kind["cost"]
        killer["destroyed"] += kind["cost"]
        if kind["building"]:
            killer["razed"] += 1
            killer["last_razed"] = world["tick"]


@kernel
def _dig(bodies: Table, types: Table, body: Record) -> None:
    patch, kind = bodies[body["patch"]], types[body["type"]]
    body["remaining"] -= 1
    if body["remaining"] <= 0 and patch["minerals"] > 0:
        patch["minerals"] -= 1
        body["minerals"] += 1
        body["remaining"] = kind["dig_time"]
    if patch["minerals"] == 0 and patch["alive"]:
        patch["alive"], patch["died"] = False, True
    if body["minerals"] >= kind["capacity"] or not patch["alive"]:
        halt(bodies, body)


@kernel
def _make(
    world: Record,
    bodies: Table,
    players: Table,
    types: Table,
    number: int,
    terrain: Terrain,
    cells: Ints,
    near: Ints,
) -> None:
    """Go on with a building or a unit. Whoever finds no room to come out tries again on the next tick."""
    body = bodies[number]
    body["remaining"] = max(body["remaining"] - 1, 0)
    if body["activity"] == AWAY:
        site = body["builder"] + 0
        done = body["remaining"] == 0 or not bodies[site]["alive"]
        if done and emerge(world, bodies, number, site, terrain, cells, near):
            body["product"], body["builder"], body["remaining"] = NOBODY, NOBODY, 0
            chain(bodies, number, cells)
    elif body["remaining"] == 0 and body["activity"] == UNFINISHED:
        body["activity"], body["builder"] = IDLE, NOBODY
        players[body["owner"]]["made"] += types[body["type"]]["cost"]
    elif body["remaining"] == 0 and body["activity"] == TRAINING and world["count"] < len(bodies):
        new = spawn(
            world, bodies, types, body["product"] + 0, body["owner"] + 0, body["x"] + 0, body["y"] + 0
        )
        if emerge(world, bodies, new, number, terrain, cells, near):
            chain(bodies, new, cells)
            players[body["owner"]]["made"] += types[body["product"]]["cost"]
            body["activity"], body["product"] = IDLE, NOBODY
        else:
            bodies[new]["alive"] = False
            world["count"] -= 1


@kernel
def _wander(world: Record, body: Record, speed: float) -> None:
    if speed > 0:
        first = scramble(world["sheep_stream"])
        second = scramble(first)
        world["sheep_stream"] = scramble(second)
        if below(first, _GRAZING + 0) == 0:
            body["goal_x"] = body["x"] + below(second, 2 * _STROLL) - _STROLL
            body["goal_y"] = body["y"] + below(world["sheep_stream"], 2 * _STROLL) - _STROLL
            body["pace"], body["activity"] = speed * ONE, MOVING


@kernel
def take_stock(worlds: Table, bodies: Table, players: Table, types: Table) -> None:
    """Count what each player has left, and fold this state into the digest."""
    world = worlds[0]
    digest = world["digest"]
    for number in range(len(players)):
        players[number]["buildings"] = players[number]["units"] = 0
        digest = scramble(digest ^ np.uint64(players[number]["stock"]))
    for number in range(world["count"]):
        body = bodies[number]
        if body["alive"]:
            owner = players[body["owner"]]
            owner["buildings"] += types[body["type"]]["building"]
            owner["units"] += types[body["type"]]["speed"] > 0
            place = body["x"] << 32 | body["y"]
            condition = body["hp"] << 40 ^ body["minerals"] << 16 ^ body["reload"] << 4 ^ body["activity"]
            digest = scramble(scramble(digest ^ np.uint64(place)) ^ np.uint64(condition))
            digest ^= digest >> np.uint64(29)
    world["digest"] = digest
