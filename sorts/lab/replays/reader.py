"""Open a replay, and go to any tick of it."""

from bisect import bisect_right
from collections.abc import Iterator
from pathlib import Path
from typing import TypeVar

from msgspec import DecodeError, msgpack

from sorts.errors import UsageError, UserError
from sorts.lab.replays.container import DELTA, ENDING, HEADER, KEYFRAME, SAMPLE, Block, DamagedError, Reader
from sorts.lab.replays.frame import Frame, think
from sorts.lab.replays.records import (
    COLUMNS,
    MAX_EVENTS,
    MAX_OBJECTS,
    MAX_TILES,
    Ending,
    Event,
    Header,
    Mind,
    Patch,
    Sample,
    Tick,
)

_T = TypeVar("_T")


class Replay:
    """`ending` is None if the game was cut short, or is still being played."""

    header: Header

    def __init__(self, path: Path) -> None:
        self.path = path
        self.last_tick = -1
        self.keyframes: list[int] = []
        self.samples: list[Sample] = []
        self.ending: Ending | None = None
        self._file = Reader(path)
        self._runs: list[list[Block]] = []
        self.refresh()
        if not self._runs:
            raise UserError(f"{path}: the replay ends before its first tick")

    def refresh(self) -> None:
        """Take in what has been written since."""
        for block in self._file.new_blocks():
            if block.kind == HEADER and not hasattr(self, "header"):
                self.header = self._checked(self._decode(next(self._file.unpack([block])), Header))
            elif block.kind == KEYFRAME and hasattr(self, "header"):
                self.last_tick += 1
                self.keyframes.append(self.last_tick)
                self._runs.append([block])
            elif block.kind == DELTA and self._runs:
                self.last_tick += 1
                self._runs[-1].append(block)
            elif block.kind == SAMPLE:
                self.samples.append(self._decode(self._file.stored(block), Sample))
            elif block.kind == ENDING:
                self.ending = self._decode(self._file.stored(block), Ending)
            else:
                raise DamagedError(self.path, f"the record at byte {block.start:,} is out of place")

    def keyframe_before(self, tick: int) -> int:
        if not 0 <= tick <= self.last_tick:
            raise UsageError(f"{self.path} has ticks 0 to {self.last_tick}, and no tick {tick}.")
        return self.keyframes[bisect_right(self.keyframes, tick) - 1]

    def ticks(self, start: int) -> Iterator[Tick]:
        """The records from this tick up to the next keyframe."""
        first = self.keyframe_before(start)
        for number, data in enumerate(self._file.unpack(self._runs[self.keyframes.index(first)]), first):
            if number >= start:
                tick = self._decode(data, Tick)
                if len(tick.events) > MAX_EVENTS:
                    raise UserError(f"{self.path}: tick {number} is over the limit of {MAX_EVENTS:,} events")
                whole = (tick.mind is not None) == (number == first)
                if not whole or not all(self._fits(name, patch) for name, patch in tick.tables.items()):
                    raise DamagedError(self.path, f"tick {number} makes no sense")
                yield tick

    def frames(self, start: int = 0) -> Iterator[Frame]:
        """Every frame from this tick on. Each is only good until the next is asked for."""
        for first in self.keyframes[self.keyframes.index(self.keyframe_before(start)) :]:
            frame = Frame()
            for frame.tick, tick in enumerate(self.ticks(first), first):
                frame.apply(tick)
                if frame.tick >= start:
                    yield self._sound(frame)

    def frame(self, tick: int) -> Frame:
        return next(self.frames(tick))

    def thoughts(self, last: int) -> Iterator[tuple[int, Mind, Event | None]]:
        """Each event from the keyframe before this tick to its end, with its tick and the mind before it.

        A last entry, with no event, gives the mind as the tick ended.
        """
        first, mind = self.keyframe_before(last), Mind()
        for number, tick in zip(range(first, last + 1), self.ticks(first), strict=False):
            mind = tick.mind or mind
            for event in tick.events:
                yield number, mind, event
                try:
                    think(mind, event, number)
                except LookupError:
                    raise DamagedError(
                        self.path, f"tick {number} names something that is not there"
                    ) from None
        yield last, mind, None

    def mind(self, tick: int) -> Mind:
        """As it was when the tick ended."""
        return next(mind for _, mind, event in self.thoughts(tick) if event is None)

    def rule_name(self, number: int | None) -> str | None:
        rules = self.header.rules
        return rules[number].name if number is not None and number < len(rules) else None

    def _decode(self, data: bytes | bytearray, kind: type[_T]) -> _T:
        try:
            return msgpack.decode(data, type=kind)
        except (DecodeError, RecursionError, UnicodeError, TypeError, OverflowError) as error:
            raise DamagedError(self.path, f"{kind.__name__.lower()}: {str(error)[:200]}") from None

    def _checked(self, header: Header) -> Header:
        if max(header.tiles) > MAX_TILES:
            raise UserError(f"{self.path}: the map is over the limit of {MAX_TILES} tiles a side")
        if not header.player < len(header.players) == len(header.teams):
            raise DamagedError(self.path, "its players do not add up")
        return header

    def _fits(self, name: str, patch: Patch) -> bool:
        down, across = self.header.tiles
        if name not in COLUMNS or (
            patch.rows != down * across if name == "tiles" else patch.rows > MAX_OBJECTS
        ):
            return False
        cells = patch.rows * len(COLUMNS[name])
        return len(patch.gaps) == len(patch.steps) and (not patch.gaps or sum(patch.gaps) < cells)

    def _sound(self, frame: Frame) -> Frame:
        header = self.header
        limits = {"type": len(header.types), "owner": len(header.players) + 1}
        for table in ("objects", "remembered", "groups"):
            for name, limit in limits.items():
                column = frame.column(table, name)
                least = -1 if (table, name) == ("groups", "type") else 0  # a group may be of mixed types
                if len(column) and not least <= column.min() <= column.max() < limit:
                    raise DamagedError(self.path, f"tick {frame.tick} has an unknown {name}")
        if not frame.tables["tiles"].size:
            raise DamagedError(self.path, f"tick {frame.tick} has no map")
        return frame
