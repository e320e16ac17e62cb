"""What each player can see. Sight is decided tile by tile, is shared in a team, and passes over cliffs."""

import math
from typing import Final

import numpy as np
from numpy.typing import NDArray

from sorts.games.orts.motion import Terrain
from sorts.games.orts.state import ONE, Ints
from sorts.model.actions import NOTHING
from sorts.model.kernel import Record, Table, kernel
from sorts.model.view import ALLY, AWAY, DIGGING, ENEMY, NEUTRAL, NOBODY, OWN

Mask = NDArray[np.bool_]

# The rows of a player's `names` table.
ID_OF: Final = 0  # by world id
WORLD_ID: Final = 1  # by id
ROW: Final = 2  # by id: in the view, or NOBODY
DIED: Final = 3  # a list of ids

# The entries of a player's `tally`.
IDS: Final = 0
OBJECTS: Final = 1
DEATHS: Final = 2
ROSTER: Final = 3
TERRAIN_VERSION: Final = 4


@kernel
def _light(world: Record, bodies: Table, players: Table, types: Table, team: int, visible: Mask) -> None:
    """Mark the tiles that lie, even in part, within sight of the team's hulls."""
    rows, columns = visible.shape
    tile, count = world["tile"], world["count"]
    for j in range(rows):
        for i in range(columns):
            visible[j, i] = False
    for number in range(count):
        body = bodies[number]
        if body["alive"] and body["activity"] != AWAY and players[body["owner"]]["team"] == team:
            x, y, wide, high = body["x"], body["y"], body["half_width"], body["half_height"]
            sight = int(types[body["type"]]["sight"] * ONE) + body["radius"]
            for j in range(max(y - sight - high, 0) // tile, min((y + sight + high) // tile + 1, rows)):
                dy = max(abs(j * tile + tile // 2 - y) - tile // 2 - high, 0)
                across = int(math.sqrt(max(sight * sight - dy * dy, 0))) + wide
                # Dividing floats is as exact here, and quicker.
                line = visible[j, int(max(x - across, 0) / tile) : int((x + across) / tile) + 1]
                for i in range(len(line)):
                    line[i] = True


@kernel
def _lit(body: Record, tile: int, visible: Mask) -> bool:
    across, down = body["radius"] + body["half_width"], body["radius"] + body["half_height"]
    for j in range((body["y"] - down) // tile, (body["y"] + down - 1) // tile + 1):
        for i in range((body["x"] - across) // tile, (body["x"] + across - 1) // tile + 1):
            if visible[j, i]:
                return True
    return False


@kernel
def observe(
    worlds: Table,
    bodies: Table,
    players: Table,
    types: Table,
    player: int,
    terrain: Terrain,
    known: Terrain,
    visible: Mask,
    names: Ints,
    tally: Ints,
    objects: Table,
) -> None:
    """Fill a player's view. The neutral owner's number stands for an onlooker who sees all."""
    world, team = worlds[0], players[player]["team"]
    onlooker = player == len(players) - 1
    fog = world["fog"] and not onlooker
    if fog:
        _light(world, bodies, players, types, team, visible)
        learned = False
        for j in range(visible.shape[0]):
            for i in range(visible.shape[1]):
                news = (known[j, i] ^ terrain[j, i]) * visible[j, i]  # without a branch, a row goes at once
                known[j, i] ^= news
                learned |= news != 0
        tally[TERRAIN_VERSION] += learned

    tally[DEATHS], changed = 0, False
    for number in range(world["count"]):
        body, name = bodies[number], names[ID_OF, number]
        was_seen = name != NOBODY and names[ROW, name] != NOBODY
        if body["activity"] == AWAY:
            seen = body["alive"] > 0 and (body["owner"] == player or onlooker)
        else:
            seen = body["alive"] > 0 and (not fog or _lit(body, world["tile"], visible))
        if name == NOBODY and (seen or onlooker):
            name = names[ID_OF, number] = tally[IDS]
            names[WORLD_ID, name] = number
            tally[IDS] += 1
        if body["died"] and was_seen:
            names[DIED, tally[DEATHS]] = name
            tally[DEATHS] += 1
        if name != NOBODY:
            names[ROW, name] = 0 if seen else NOBODY
        changed |= seen != was_seen
    tally[ROSTER] += changed

    row = 0
    for name in range(tally[IDS]):
        if names[ROW, name] == NOBODY:
            continue
        names[ROW, name] = row
        body, it = bodies[names[WORLD_ID, name]], objects[row]
        row += 1
        owner = body["owner"]
        it["id"], it["type"], it["owner"], it["hp"] = name, body["type"], owner, body["hp"]
        it["side"] = ALLY if players[owner]["team"] == team else ENEMY
        if owner == player or owner == len(players) - 1:
            it["side"] = NEUTRAL if owner == len(players) - 1 else OWN
        it["x"], it["y"], it["vx"], it["vy"] = (
            body["x"] / ONE,
            body["y"] / ONE,
            body["vx"] / ONE,
            body["vy"] / ONE,
        )
        it["radius"] = body["radius"] / ONE
        it["half_width"], it["half_height"] = body["half_width"] / ONE, body["half_height"] / ONE
        it["activity"], it["minerals"], it["reload"] = body["activity"], body["minerals"], body["reload"]
        it["hit"], it["shooting"] = body["hit"], body["shooting"] > 0
        force = max(math.sqrt(body["hit_dx"] ** 2 + body["hit_dy"] ** 2), 1.0)
        it["hit_dx"], it["hit_dy"] = body["hit_dx"] / force, body["hit_dy"] / force
        target = body["patch"] if body["activity"] == DIGGING else body["target"]
        if target != NOBODY:
            target = names[ID_OF, target]
        it["target"] = target if target != NOBODY and names[ROW, target] != NOBODY else NOBODY
        it["product"] = NOBODY
        if owner == player or onlooker:
            it["product"], it["remaining"] = (
                body["product"],
                body["remaining"] * (body["activity"] != DIGGING),
            )
            it["refusal"], it["blocked"] = body["refusal"], body["blocked"] > 0
    tally[OBJECTS] = row


@kernel
def translate(bodies: Table, player: int, names: Ints, ids: int, given: Table, actions: Table) -> None:
    """Enter a player's actions for its own objects by world id. A target that is out of sight is nobody."""
    for name in range(ids):
        row, number = names[ROW, name], names[WORLD_ID, name]
        if row != NOBODY and bodies[number]["owner"] == player and given[row]["kind"] != NOTHING:
            actions[number] = given[row]
            target = given[row]["target"]
            in_sight = 0 <= target < ids and names[ROW, target] != NOBODY
            actions[number]["target"] = names[WORLD_ID, target] if in_sight else NOBODY
