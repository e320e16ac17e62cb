"""`groups.group`: the attended groups, in the original's terms."""

import math
from collections.abc import Container
from dataclasses import dataclass
from typing import Any, Final

from sorts.engine.interface import INPUT_LINK, Engine, Value
from sorts.middleware.orders import Order
from sorts.middleware.original.dialects import type_words
from sorts.middleware.original.side import OriginalSide
from sorts.model.view import NEUTRAL, OWN

Row = tuple[Any, ...]

OFF_MAP: Final = -100  # where a worker is shown while it builds
HEADINGS: Final = 32

_FIELDS: Final = [
    *("id", "owner", "side", "type", "members", "x_min", "x_max", "y_min", "y_max", "hp", "shooting", "hit"),
    *("speed", "away", "workers", "minerals", "digging"),
    *("x", "y", "vx", "vy"),  # these only tell that the means have changed
]
_FIGURES: Final = (
    *("owner", "enemy", "type", "num-members", "x-pos", "y-pos", "x-min", "x-max", "y-min", "y-max"),
    *("health", "shooting", "taking-damage", "dist-to-focus", "dist-to-query", "minerals"),
    *("speed", "heading", "active-mining"),
)
_COUNTERS: Final = ("command-running", "command-success", "command-failure")
_AWAY: Final = _FIELDS.index("away")
_SIDE: Final = _FIELDS.index("side")


@dataclass(eq=False)
class Handle:
    """A group's stay in attention. Rules know the group by `id`, and the middleware by `group`."""

    id: int
    group: int
    node: int
    stale: bool = False
    figures: Row = ()
    progress: tuple[Value, ...] = ()


class Groups:
    def __init__(self, engine: Engine, side: OriginalSide) -> None:
        self.by_id: dict[int, Handle] = {}
        self.query = (0, 0)  # the last building site found
        self._engine = engine
        self._side = side
        self._parent = engine.add(INPUT_LINK, "groups")
        self._by_group: dict[int, Handle] = {}
        self._next_id = 0
        self._words = [*type_words(side.setting.types), "mixed"]
        spell = side.dialect.spell
        self._figure_names = tuple(map(spell, _FIGURES))
        self._counter_names = tuple(map(spell, _COUNTERS))
        self._progress_names = ("sticky", "command", *self._counter_names)
        self._landmarks: tuple[object, ...] = ()
        self._table: object = None
        self._headings: dict[int, int] = {}  # by object: the way that it last moved

    def write(self, waiting: Container[Order]) -> None:
        """`waiting` has the orders that have yet to start, which rules see as running."""
        side, write = self._side, self._engine.write
        table, landmarks = side.perception.attended, (side.vision.focus, self.query)
        if table is self._table and landmarks == self._landmarks:
            return
        moved = landmarks != self._landmarks
        self._table, self._landmarks = table, landmarks
        rows = table[_FIELDS].tolist()
        for group in sorted(self._by_group.keys() - {row[0] for row in rows}):
            self.drop(group)
        bodies = side.perception.known[["id", "x", "y", "vx", "vy"]].tolist()
        for row in rows:
            handle = self._by_group.get(row[0]) or self._admit(row[0], row[_SIDE] == OWN)
            if handle.stale:
                self._wipe(handle)
            if moved or row != handle.figures:
                handle.figures = row
                write(handle.node, self._figure_names, self._figures(row, bodies))
            if row[_SIDE] == OWN:
                order = side.orders.by_group.get(handle.group)
                progress = _progress(order, row[_AWAY] > 0, order in waiting)
                if progress != handle.progress:
                    handle.progress = progress
                    write(handle.node, self._progress_names, progress)

    def follow(self, handle: Handle, group: int) -> None:
        """Rules go on seeing the same group, though the middleware has renumbered it."""
        if self._by_group.get(handle.group) is handle:
            self._by_group[group] = self._by_group.pop(handle.group)
        handle.group = group

    def drop(self, group: int) -> None:
        if handle := self._by_group.pop(group, None):
            del self.by_id[handle.id]
            self._engine.remove(handle.node)

    def renew(self, handle: Handle) -> None:
        """Have values written afresh, so an operator ends even if its order left them as they were."""
        handle.stale, self._table = True, None

    def _wipe(self, handle: Handle) -> None:
        early = self._side.dialect.early
        names = self._figure_names + self._progress_names if early else self._counter_names
        self._engine.write(handle.node, names, [None] * len(names))
        handle.figures = handle.progress = ()
        handle.stale = False

    def _admit(self, group: int, own: bool) -> Handle:
        handle = Handle(self._next_id, group, self._engine.add(self._parent, "group"))
        self._next_id += 1
        self._by_group[group] = self.by_id[handle.id] = handle
        # A unit of ours that stops getting closer plans afresh or fails; it is never left stuck.
        stuck = 0 if own and self._side.dialect.early else None
        self._engine.write(handle.node, ("id", "command_stuck"), (handle.id, stuck))
        return handle

    def _means(self, group: int, bodies: list[Row]) -> tuple[int, int, int]:
        """The members' x, y and heading: plain means, truncated, where our own summary rounds."""
        perception = self._side.perception
        rows = perception.known_rows[perception.members(group)].tolist()
        xs = ys = headings = 0.0
        for unit, x, y, vx, vy in map(bodies.__getitem__, rows):
            if vx or vy:
                self._headings[unit] = round(math.atan2(vy, vx) / math.tau * HEADINGS) % HEADINGS
            xs, ys, headings = xs + x, ys + y, headings + self._headings.get(unit, 0)
        return int(xs / len(rows)), int(ys / len(rows)), int(headings / len(rows))

    def _figures(self, row: Row, bodies: list[Row]) -> tuple[Value | None, ...]:
        group, owner, side, kind, members, left, right, top, bottom, hp, shooting, hit = row[:12]
        speed, away, workers, minerals, digging = row[12:17]
        x, y, heading = self._means(group, bodies)
        if away == members:
            left, right, top, bottom = (OFF_MAP + d for d in (left - x, right - x, top - y, bottom - y))
            x = y = OFF_MAP
        if workers < members:
            minerals = digging = None
        speed = round(speed, 2)
        motion = (int(speed), None, None) if self._side.dialect.early else (speed, heading, digging)
        return (
            *(owner, int(side not in (OWN, NEUTRAL)), self._words[kind], members, x, y),
            *(left, right, top, bottom, hp // members, shooting, hit),
            *(math.dist((x, y), self._side.vision.focus), math.dist((x, y), self.query), minerals, *motion),
        )


def _progress(order: Order | None, away: bool, waiting: bool) -> tuple[Value, ...]:
    """`sticky`, `command` and the counters. An order's role holds the original's word for it."""
    if order is None:
        return 0, "none", 0, 0, 0
    if order.role in ("none", "severed"):
        return 1, order.role, 0, 0, 0
    if order.role == "build" and not waiting and (away or order.succeeded):
        order.role = "build-started"
    running = len(order.members if waiting else order.running)
    ended, failures = len(order.members) - running, order.failures
    # The dead count for nothing, and an attack succeeds when its targets have left sight.
    failed = failures.total() - failures["destroyed"] - failures["target-lost"]
    if order.role == "build-started" and not order.succeeded:  # the worker is back, with nothing built
        failed = ended
    failed = min(failed, ended)
    return 1, order.role, running, ended - failed, failed
