"""The child process that plays games. Fixtures come in on standard input, and results go out."""

import gc
import os
import pickle
import sys
from contextlib import suppress
from functools import lru_cache
from mmap import mmap
from queue import SimpleQueue
from threading import Thread
from typing import IO

from numba.core import event

from sorts.errors import MissingExtraError, UsageError, UserError
from sorts.lab.contest import Contest
from sorts.lab.matches.fixture import Fixture
from sorts.lab.matches.neighbours import verify_neighbours
from sorts.lab.matches.referee import Pulse
from sorts.lab.result import Forfeit, Result


class _Compiling(event.Listener):
    """Compiling a kernel can take longer than a turn may, and is nobody's fault."""

    def __init__(self, pulse: Pulse) -> None:
        self._pulse = pulse

    def on_start(self, event: object) -> None:
        self._pulse.excuse(1)

    def on_end(self, event: object) -> None:
        self._pulse.excuse(-1)


def serve(pulse_file: str) -> None:
    # Players may print and read as they like: the referee's pipes are moved out of their way.
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    with open(pulse_file, "r+b") as file:
        pulse = Pulse(mmap(file.fileno(), 0))
    with suppress(OSError):  # early where the system allows it, so that a killed match leaves nothing behind
        os.unlink(pulse_file)
    event.register("numba:compiler_lock", _Compiling(pulse))
    fixtures: SimpleQueue[Fixture] = SimpleQueue()
    Thread(target=_listen, args=(requests, fixtures), daemon=True).start()
    unpack = lru_cache(maxsize=32)(pickle.loads)
    gc.freeze()  # the modules last, so no collection need look through them
    while True:
        fixture = fixtures.get()
        reply: Result | Exception
        try:
            for competitor in fixture.competitors:
                verify_neighbours(competitor.neighbours)
            entrants = [unpack(competitor.entrant) for competitor in fixture.competitors]
            venue = fixture.venue
            with Contest(
                *(venue.game, unpack(venue.scenario), entrants, fixture.seed, venue.ticks, fixture.seat),
                turn=pulse.turn,
            ) as contest:
                while not contest.world.over:
                    contest.step()
                reply = contest.result()
            del contest
        except Exception as error:
            reply = _blame(fixture, pulse.culprit, error)
        pulse.turn(None)
        sys.stdout.flush()
        pickle.dump(reply, replies)
        replies.flush()
        gc.collect()  # a finished game is one big cycle, and collections are otherwise rare


def _listen(requests: IO[bytes], fixtures: SimpleQueue[Fixture]) -> None:
    """Ends the process, even in mid-game, as soon as the referee has gone."""
    try:
        while True:
            fixtures.put(pickle.load(requests))
    except EOFError:
        os._exit(0)


def _blame(fixture: Fixture, culprit: int | None, error: Exception) -> Result | Exception:
    reason = str(error) if isinstance(error, UserError) else f"{type(error).__name__}: {error}"
    if isinstance(error, UsageError | MissingExtraError):
        return error
    if culprit is None:
        return UserError(f"{reason}\nIt happened in: {fixture.command}")
    return fixture.forfeited(Forfeit(culprit, reason))
