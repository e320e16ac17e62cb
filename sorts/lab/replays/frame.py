"""The state of a game on one tick, which deltas bring up to date. The viewer's frame.js does the same."""

from dataclasses import dataclass, field
from typing import Any, Final, TypeVar

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from sorts.lab.replays.records import (
    COLUMNS,
    Added,
    Answered,
    Changed,
    Command,
    Commanded,
    Decided,
    Doing,
    Event,
    Fired,
    Firing,
    Mind,
    Order,
    Patch,
    Removed,
    Repeated,
    Retracted,
    Tick,
    Vision,
)

Grid = NDArray[np.int32]  # [column, row]

_ENDED_KEPT: Final = 16
_T = TypeVar("_T")


def _empty_tables() -> dict[str, Grid]:
    return {name: np.zeros((len(columns), 0), np.int32) for name, columns in COLUMNS.items()}


@dataclass
class Frame:
    """The world as the tick began, and the agent as it was once it had acted."""

    tick: int = 0
    tables: dict[str, Grid] = field(default_factory=_empty_tables)
    vision: Vision | None = None
    minerals: list[int] = field(default_factory=list)
    scores: list[int] = field(default_factory=list)
    doing: dict[int, Doing] = field(default_factory=dict)
    paths: dict[int, list[int]] = field(default_factory=dict)
    orders: dict[int, Order] = field(default_factory=dict)

    def column(self, table: str, name: str) -> Grid:
        column: Grid = self.tables[table][COLUMNS[table].index(name)]
        return column

    def rows(self, table: str) -> list[dict[str, Any]]:
        return [dict(zip(COLUMNS[table], row, strict=True)) for row in self.tables[table].T.tolist()]

    def changes_since(self, old: "Frame") -> Tick:
        patches = {name: _difference(old.tables[name], grid) for name, grid in self.tables.items()}
        return Tick(
            tables={name: patch for name, patch in patches.items() if patch is not None},
            vision=None if self.vision == old.vision else self.vision,
            minerals=None if self.minerals == old.minerals else self.minerals,
            scores=None if self.scores == old.scores else self.scores,
            doing=_changes(old.doing, self.doing),
            paths=_changes(old.paths, self.paths),
            orders=_changes(old.orders, self.orders),
        )

    def apply(self, tick: Tick) -> None:
        for name, patch in tick.tables.items():
            grid = self.tables[name] = _resized(self.tables[name], patch.rows)
            grid.reshape(-1)[np.cumsum(patch.gaps, dtype=np.int64)] += np.array(patch.steps, np.int32)
        self.vision = tick.vision or self.vision
        self.minerals, self.scores = tick.minerals or self.minerals, tick.scores or self.scores
        _update(self.doing, tick.doing)
        _update(self.paths, tick.paths)
        _update(self.orders, tick.orders)


def think(mind: Mind, event: Event, tick: int) -> None:
    """Bring a mind up to date with one event. Raises LookupError if it names something that is not there."""
    if isinstance(event, Changed):
        old, _ = mind.facts.pop(mind.tag - event.age)
        mind.tag += 1
        mind.facts[mind.tag] = replace(old, value=event.value), tick
    elif isinstance(event, Added):
        mind.tag += 1 + event.skip
        mind.facts[mind.tag] = event.fact, tick
    elif isinstance(event, Removed):
        del mind.facts[mind.tag - event.age]
    elif isinstance(event, Fired):
        mind.serial += 1
        mind.firings[mind.serial] = Firing(event, tick, mind.tag)
    elif isinstance(event, Retracted):
        del mind.firings[mind.serial - event.age]
    elif isinstance(event, Repeated):
        mind.decisions[-1] = mind.decisions[-1][0], tick
    elif isinstance(event, Decided):
        others = {state.id for state in event.stack} - {event.state}
        mind.decisions = [*(entry for entry in mind.decisions if entry[0].state in others), (event, tick)]
    elif isinstance(event, Commanded):
        mind.commands[event.node] = Command(
            event, tick, Answered(event.node, "running", None, None, {}), tick
        )
    else:
        _answer(mind.commands, event, tick)


def _answer(commands: dict[int, Command], answer: Answered, tick: int) -> None:
    commands[answer.node] = replace(commands.pop(answer.node), answer=answer, answered=tick)
    if answer.status != "running":
        ended = [node for node, command in commands.items() if command.answer.status != "running"]
        for node in sorted(ended, key=lambda node: (commands[node].answered, node))[:-_ENDED_KEPT]:
            del commands[node]


def _resized(grid: Grid, rows: int) -> Grid:
    if rows == grid.shape[1]:
        return grid
    resized = np.zeros((len(grid), rows), np.int32)
    resized[:, : grid.shape[1]] = grid[:, :rows]
    return resized


def _difference(old: Grid, new: Grid) -> Patch | None:
    steps = (new - _resized(old, new.shape[1])).reshape(-1)
    cells = (steps != 0).nonzero()[0]
    if not len(cells) and old.shape == new.shape:
        return None
    gaps = cells.copy()
    gaps[1:] -= cells[:-1]
    return Patch(new.shape[1], gaps.tolist(), steps[cells].tolist())


def _changes(old: dict[int, _T], new: dict[int, _T]) -> dict[int, _T | None]:
    changed: dict[int, _T | None] = {key: value for key, value in new.items() if old.get(key) != value}
    return changed | {key: None for key in old if key not in new}


def _update(entries: dict[int, _T], changes: dict[int, _T | None]) -> None:
    for key, value in changes.items():
        if value is None:
            entries.pop(key, None)
        else:
            entries[key] = value
