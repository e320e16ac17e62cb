"""The world's state: whole numbers only, so that a seed fixes the game on any machine."""

from typing import Final

import numpy as np
from numpy.typing import NDArray

from sorts.model.kernel import Record, Table, kernel
from sorts.model.view import IDLE, NOBODY

Ints = NDArray[np.int32]

ONE: Final = 256  # fixed-point units in a point

# By world id. A dead object keeps its row.
BODY = np.dtype(
    [
        (name, "i4")
        for name in (
            *("x", "y", "vx", "vy", "goal_x", "goal_y", "pace", "radius", "half_width", "half_height"),
            *("type", "owner", "hp", "alive", "died", "activity", "minerals", "reload", "target", "shooting"),
            *("hit", "hit_dx", "hit_dy", "hit_by", "remaining", "product", "refusal", "blocked"),
            "patch",  # where it digs
            "diggers",  # how many dig at it
            "builder",  # who is away building it
            "next",  # in its cell's chain
        )
    ]
)

# By player, with a last row for the neutral owner.
PLAYER = np.dtype(
    [
        (name, "i8")
        for name in (
            "team",
            "stock",
            "gathered",
            "made",
            "destroyed",
            "lost",
            "razed",
            "last_razed",
            "buildings",
            "units",
        )
    ]
)

WORLD = np.dtype(
    [
        *((name, "i8") for name in ("tick", "count", "width", "height", "tile", "bulk", "fog")),
        # One random stream for each consumer, so that a sheep's turn never changes a shot's damage.
        *((name, "u8") for name in ("order_stream", "damage_stream", "sheep_stream", "digest")),
    ]
)


@kernel
def scramble(state: np.uint64) -> np.uint64:
    """The next state of a 64-bit linear congruential generator."""
    return state * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)


@kernel
def below(state: np.uint64, limit: int) -> int:
    """A number from 0 up to `limit`, from the state's high bits, which are the random ones."""
    return int(np.int64(state >> np.uint64(33))) * limit >> 31


@kernel
def spawn(world: Record, bodies: Table, types: Table, number: int, owner: int, x: int, y: int) -> int:
    new = world["count"]
    world["count"] += 1
    body, kind = bodies[new], types[number]
    body["x"], body["y"], body["type"], body["owner"], body["hp"] = x, y, number, owner, kind["hp"]
    body["radius"] = kind["radius"] * ONE
    body["half_width"], body["half_height"] = kind["width"] * ONE / 2, kind["height"] * ONE / 2
    body["alive"], body["activity"] = True, IDLE
    body["target"] = body["product"] = body["patch"] = body["builder"] = body["next"] = NOBODY
    return int(new)


@kernel
def within(a: Record, b: Record, reach: float) -> bool:
    """Whether the gap between two hulls is at most `reach` points."""
    dx = max(abs(a["x"] - b["x"]) - a["half_width"] - b["half_width"], 0)
    dy = max(abs(a["y"] - b["y"]) - a["half_height"] - b["half_height"], 0)
    limit = int(reach * ONE) + a["radius"] + b["radius"]
    return bool(dx * dx + dy * dy <= limit * limit)
