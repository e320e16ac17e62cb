"""A game that is played as the viewer asks for its ticks. The viewer sees it only through its replay."""

import sys
from collections.abc import Callable, Iterable, Mapping
from copy import copy
from pathlib import Path
from time import monotonic
from typing import Final

from msgspec.structs import replace

from sorts.agent import Agent
from sorts.engine.interface import Value
from sorts.engine.syntax import RuleError
from sorts.errors import UsageError, UserError
from sorts.lab.contest import Contest
from sorts.lab.players import RuleEntrant
from sorts.lab.replays.header import program_of
from sorts.lab.replays.reader import Replay
from sorts.lab.replays.records import Header, Vision
from sorts.viewer.fog import FoggedReplay
from sorts.viewer.person import Mouse

_SLICE: Final = 0.05  # seconds of play between two answers to the browser
# What the viewer can pin, and the fields of vision that each stands for.
_PINNABLE: Final = {
    "grouping-radius": ("grouping_radius",),
    "attended-groups": ("attended_groups",),
    "view-width": ("view_width", "view_height", "center"),
    "focus": ("focus", "center"),
}


class LiveGame:
    """`start` makes a fresh contest, from the files as they are now, that records itself to the given path."""

    contest: Contest
    whole: Replay
    fogged: Replay | None  # for a person who plays under fog
    _broken: bool  # a player has failed, and only a restart can go on

    def __init__(self, start: Callable[[Path], Contest], path: Path) -> None:
        self._start, self._path = start, path
        self.run = 0  # counts the restarts
        self.problem = ""  # for the page to show
        self.pins: Vision | None = None
        self._stamps: dict[Path, tuple[int, int] | None] = {}
        self._begin(start(path))

    @property
    def agent(self) -> Agent | None:
        player = self.contest.players[self.contest.seats[0]]
        return player if isinstance(player, Agent) else None

    @property
    def mouse(self) -> Mouse | None:
        agent = self.agent
        return agent.engine if agent is not None and isinstance(agent.engine, Mouse) else None

    @property
    def secret(self) -> bool:
        return self.fogged is not None and self.whole.ending is None

    @property
    def replay(self) -> Replay:
        """What the page may be shown now."""
        return self.fogged if self.fogged is not None and self.secret else self.whole

    @property
    def header(self) -> Header:
        """The seed gives away the map and every roll of the dice, so a person gets it only after the game."""
        playing = self.mouse is not None and self.whole.ending is None
        return replace(self.replay.header, seed="") if playing else self.replay.header

    def advance(self, until: int) -> None:
        """Play toward a tick, for a moment at most. A file that was saved restarts the game instead."""
        if any(_stamp(path) != stamp for path, stamp in self._stamps.items()):
            self.restart()
            return
        world, deadline = self.contest.world, monotonic() + _SLICE
        try:
            while world.tick <= until and not (world.over or self._broken) and monotonic() < deadline:
                self.contest.step()
        except UserError as error:
            self._broken = True
            self._report("The game has stopped. Save the file to start again.", error)
        for replay in filter(None, (self.whole, self.fogged)):
            replay.refresh()

    def restart(self) -> None:
        """If the files now have faults, the game goes on with the rules that it has."""
        self._watch(list(self._stamps))
        try:
            contest = self._start(self._path)
        except UserError as error:
            self._report("The game goes on with its old rules.", error)
            if isinstance(error, RuleError):
                self._watch(Path(name) for name in error.sources if Path(name) not in self._stamps)
            return
        self.close()
        try:
            self._begin(contest)
        except UserError as error:
            self._report("The game could not start. Save the file to try again.", error)
        else:
            self.run += 1
            self.problem = ""

    def pin(self, pins: Vision | None) -> None:
        """Fix the parts of vision that `pins.pinned` names, as `--set` does, and free those pinned before."""
        if self.agent is None:
            raise UsageError("Only a rule agent has vision to set.")
        side, before = self.agent.side, _keys(self.pins)
        if not before:
            self._unpinned = side.settings, copy(side.vision)
        settings, vision = self._unpinned
        for source, keys in ((vision, before), (pins, _keys(pins))):
            for field in (field for key in keys for field in _PINNABLE[key]):
                setattr(side.vision, field, getattr(source, field))
        fields = [_PINNABLE[key][0] for key in _keys(pins)]
        side.settings = settings.model_copy(update={field: getattr(pins, field) for field in fields})
        self.pins = pins

    def command(self, name: str, parameters: Mapping[str, Value]) -> None:
        if self.mouse is None:
            raise UsageError("Only a person can give commands. Play with --agent human.")
        self.mouse.give(name, parameters)

    def close(self) -> None:
        self.contest.__exit__()

    def _begin(self, contest: Contest) -> None:
        self.contest, pins, self.pins = contest, self.pins, None
        self._broken = True
        self._stamps.clear()
        for entrant in contest.entrants:
            names = program_of(entrant).sources or [entrant.name] * entrant.name.lower().endswith(".py")
            self._watch(map(Path, names))
            self._watch(map(Path, entrant.attached.texts if isinstance(entrant, RuleEntrant) else ()))
        if pins is not None:
            self.pin(pins)
        if not contest.world.over:
            contest.step()
        self.whole = Replay(self._path)
        blind = self.mouse is not None and self.whole.header.fog
        self.fogged = FoggedReplay(self._path, contest.world) if blind else None
        self._broken = False

    def _report(self, consequence: str, error: UserError) -> None:
        self.problem = f"{consequence}\n\n{error}"
        print(error, file=sys.stderr)

    def _watch(self, paths: Iterable[Path]) -> None:
        self._stamps |= {path: _stamp(path) for path in paths}


def _keys(pins: Vision | None) -> list[str]:
    return [key for key in _PINNABLE if pins is not None and key in pins.pinned]


def _stamp(path: Path) -> tuple[int, int] | None:
    try:
        status = path.stat()
    except OSError:  # some editors save by removing the file first
        return None
    return status.st_mtime_ns, status.st_size
