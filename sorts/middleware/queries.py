"""The commands that ask a question or keep the books. They move no unit."""

import numpy as np

from sorts.fsm.build import Build
from sorts.middleware.arguments import Arguments
from sorts.middleware.receipt import Receipt, RefusedError
from sorts.middleware.referents import point, start
from sorts.middleware.side import Side
from sorts.model.view import CLIFF
from sorts.navigation.tiles.sites import find_tile
from sorts.navigation.tiles.walkers import TileWalkers

_PATCH = 4  # tiles along the side of the squares that `find-unseen` weighs


def find_site(side: Side, receipt: Receipt, arguments: Arguments) -> None:
    near, hands = point(side, arguments), side.hands
    if not side.setting.types[arguments["type"]].building:
        raise RefusedError("bad-parameter", "type")
    taken = [(job.product, *job.site) for job in side.orders.jobs() if isinstance(job, Build)]
    distance = arguments["distance"]
    if isinstance(hands.walkers, TileWalkers):
        site = find_tile(hands.walkers.board, hands.view, near, distance, [job[1:] for job in taken])
    else:
        from sorts.navigation import find_site  # shapely is slow to import, and many games never build

        site = find_site(hands.navigator, hands.view, arguments["type"], near, distance, taken)
    _answer(receipt, site)


def find_unseen(side: Side, receipt: Receipt, arguments: Arguments) -> None:
    x, y = point(side, arguments)
    view, tile = side.hands.view, side.setting.tile
    rows, columns = (np.arange(min(_PATCH, size) // 2, size, _PATCH) for size in view.terrain.shape)
    xs, ys = np.meshgrid((columns + 0.5) * tile, (rows + 0.5) * tile)
    seen = side.perception.last_seen[np.ix_(rows, columns)].astype(float)
    seen[seen < 0] = -side.setting.ticks
    for order in side.orders.by_group.values():
        if order.running and order.arguments.get("x") is not None:
            seen[np.hypot(xs - order.arguments["x"], ys - order.arguments["y"]) < 3 * _PATCH * tile] = (
                view.tick
            )
    # A point farther away counts as seen a tick later, so that a scout sweeps and does not zigzag.
    cost = seen + np.hypot(xs - x, ys - y)
    cost[view.terrain[np.ix_(rows, columns)] == CLIFF] = np.inf
    if arguments["unexplored"] == "yes":
        cost[side.perception.last_seen[np.ix_(rows, columns)] >= 0] = np.inf
    if arguments["safe"] == "yes":
        cost[~side.atlas.safe_from((x, y))[np.ix_(rows, columns)]] = np.inf
    best = cost.argmin()
    _answer(receipt, (xs.flat[best], ys.flat[best]) if np.isfinite(cost.flat[best]) else None)


def find_way(side: Side, receipt: Receipt, arguments: Arguments) -> None:
    goal, home, hands = point(side, arguments), start(side, arguments), side.hands
    if isinstance(hands.walkers, TileWalkers):
        length = hands.walkers.board.distance(home, goal)
    else:
        radius = min((kind.radius for kind in side.setting.types if kind.speed), default=1)
        length = hands.navigator.distance(home, goal, radius)
    if np.isfinite(length):
        receipt.results["length"] = round(length)
        receipt.settle("complete")
    else:
        receipt.settle("failed", "no-path")


def reserve(side: Side, receipt: Receipt, arguments: Arguments) -> None:
    side.hands.purse.reserved = int(arguments["amount"])
    receipt.settle("complete")


def _answer(receipt: Receipt, place: tuple[float, float] | None) -> None:
    if place is None:
        receipt.settle("failed", "no-site")
    else:
        receipt.locate("found", place)
        receipt.settle("complete")
