"""Look at a game and its agent, and change neither."""

from collections.abc import Iterable
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from sorts.lab.replays import records
from sorts.lab.replays.frame import Frame, Grid
from sorts.lab.replays.records import COLUMNS, SCALE, Doing, Order
from sorts.middleware.schema.percepts import PINNED
from sorts.middleware.side import Side
from sorts.model.game import Game
from sorts.model.kernel import Table
from sorts.model.view import NOBODY, UNKNOWN

_ID, _X, _Y, _GROUP, _HELD, _SEEN = map(COLUMNS["objects"].index, ("id", "x", "y", "group", "held", "seen"))


class Watched(Game, Protocol):
    """What a game must show to onlookers, if it is to be recorded."""

    @property
    def terrain(self) -> NDArray[np.int8]: ...

    def everything(self) -> Table:
        """An OBJECT for all that lives, by rising world id."""

    def world_ids(self, player: int) -> NDArray[np.int32]:
        """For each of a player's ids, the id in `everything`."""


def capture(world: Watched, player: int, side: Side | None) -> Frame:
    """`side` is the player's, if it is an agent and has just acted."""
    frame, view, ids = Frame(world.tick), world.view(player), world.world_ids(player)
    frame.minerals = [int(world.view(number).minerals) for number in range(world.players)]
    frame.scores = [int(score) for score in world.scores]
    sight = view.visible.astype(np.int32) + (view.terrain != UNKNOWN)
    frame.tables["tiles"] = np.array([world.terrain.ravel(), sight.ravel()], np.int32)
    objects = frame.tables["objects"] = _bodies(world.everything(), "objects")
    seen = ids[view.objects["id"]]
    objects[_SEEN] = _marks(objects[_ID], seen, 1, 0)
    if side is not None:
        _capture_perception(frame, side, ids)
        _capture_execution(frame, side, ids.tolist())
    return frame


def group_grid(groups: Table) -> Grid:
    ordered = groups[np.argsort(groups["id"])]
    return np.array([ordered[name] for name in COLUMNS["groups"]]).round().astype(np.int32)


def _bodies(objects: Table, table: str) -> Grid:
    grid = np.zeros((len(COLUMNS[table]), len(objects)), np.int32)
    for column, name in enumerate(COLUMNS[table][:_GROUP]):
        grid[column] = np.rint(objects[name] * SCALE) if column in (_X, _Y) else objects[name]
    grid[_GROUP] = NOBODY
    return grid


def _marks(ids: Grid, marked: Grid, values: Grid | int, others: int) -> Grid:
    by_id = np.full(max(ids.max(initial=0), marked.max(initial=0)) + 1, others, np.int32)
    by_id[marked] = values
    return by_id[ids]


def _capture_perception(frame: Frame, side: Side, ids: Grid) -> None:
    perception, vision, objects = side.perception, side.vision, frame.tables["objects"]
    known = perception.known
    names, world_ids = known["id"].tolist(), ids[known["id"]]
    groups = np.array([perception.group_of(name) for name in names], np.int32)
    held = np.array([name in side.orders.by_unit for name in names], np.int32)
    shown = _marks(world_ids, objects[_ID], objects[_SEEN], 0) > 0
    objects[_GROUP] = _marks(objects[_ID], world_ids[shown], groups[shown], NOBODY)
    objects[_HELD] = _marks(objects[_ID], world_ids[shown], held[shown], 0)
    if not shown.all():
        remembered = frame.tables["remembered"] = _bodies(known[~shown], "remembered")
        remembered[[_ID, _GROUP, _HELD]] = world_ids[~shown], groups[~shown], held[~shown]
    frame.tables["groups"] = group_grid(perception.groups)
    frame.tables["sectors"] = perception.feature_groups.T.astype(np.int32, order="C")
    frame.vision = records.Vision(
        min(float(vision.grouping_radius), 1e9),
        bool(vision.owner_grouping),
        int(vision.attended_groups),
        _point(vision.focus),
        _point(vision.center),
        min(float(vision.view_width), 1e9),
        min(float(vision.view_height), 1e9),
        vision.viewfield_limits_attention,
        vision.ordered_stay_attended,
        vision.neutrals,
        [key for key in PINNED.names if side.settings.pinned(key)],
    )


def _capture_execution(frame: Frame, side: Side, ids: list[int]) -> None:
    walkers = side.hands.walkers
    for unit, behaviour in side.hands.behaviours.items():
        frame.doing[ids[unit]] = Doing(behaviour.name, behaviour.state)
        if walkers.walking(unit):
            frame.paths[ids[unit]] = [round(number) for number in walkers.route(unit).ravel().tolist()]
    for group, order in side.orders.by_group.items():
        receipt = order.receipt or order.hold
        frame.orders[int(group)] = Order(order.name, order.role, receipt.command.node if receipt else None)


def _point(place: Iterable[float]) -> tuple[float, float]:
    x, y = (min(max(float(number), -1e9), 1e9) for number in place)
    return x, y
