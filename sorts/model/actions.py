"""The primitive actions. A player returns one for each row of its view; only its own rows count."""

from typing import Final

import numpy as np

from sorts.model.kernel import Table, blank_table

NOTHING: Final = 0  # carry on
MOVE: Final = 1  # straight toward (x, y) at `speed` (0 is top speed), until arrival or an obstacle
STOP: Final = 2
ATTACK: Final = 3  # one shot at `target`, before anything moves this tick; it does not end a move
DIG: Final = 4  # at the patch `target`, until full
DELIVER: Final = 5  # to the depot `target`
BUILD: Final = 6  # a building of `type`, centred on (x, y)
TRAIN: Final = 7  # a unit of `type`
HEAL: Final = 8  # one treatment of the friendly unit `target`; it does not end a move

ACTION = np.dtype(
    [("x", "f8"), ("y", "f8"), ("speed", "f8"), ("kind", "i4"), ("target", "i4"), ("type", "i4")], align=True
)

# Why the game refused an action. An object's `refusal` is a position in REFUSALS.
UNABLE: Final = 1
BUSY: Final = 2
BAD_TARGET: Final = 3
OUT_OF_REACH: Final = 4
CROWDED: Final = 5
TOO_FEW_MINERALS: Final = 6
MISSING_BUILDING: Final = 7
BLOCKED_SITE: Final = 8
REFUSALS: Final = (
    "",
    "unable",
    "busy",
    "bad-target",
    "out-of-reach",
    "crowded",
    "too-few-minerals",
    "missing-building",
    "blocked-site",
)


def no_actions(rows: int) -> Table:
    return blank_table(rows, ACTION)
