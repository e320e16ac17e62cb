"""Write a contest to a replay as it is played."""

import sys
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, Final

import numpy as np
from msgspec import Raw, msgpack

from sorts.agent import Agent
from sorts.errors import UserError
from sorts.events import Listener
from sorts.lab.replays.capture import capture
from sorts.lab.replays.container import DELTA, ENDING, HEADER, KEYFRAME, MAX_RUN_BYTES, SAMPLE, Writer
from sorts.lab.replays.frame import Frame
from sorts.lab.replays.header import describe, program_of
from sorts.lab.replays.journal import Journal
from sorts.lab.replays.records import MAX_EVENTS, SAMPLE_TICKS, Answered, Decided, Ending, Fired, Said, Sample

if TYPE_CHECKING:
    from sorts.lab.contest import Contest

KEYFRAME_TICKS: Final = 256


class Recorder:
    """A `Listener` for the entrant, which passes events on to `listener`."""

    def __init__(self, path: Path, entrant: object, listener: Listener | None) -> None:
        self._writer = Writer(path)
        self._listener = listener
        self._journal = Journal(program_of(entrant).rules)
        self._encode = msgpack.Encoder().encode
        self._last: Frame | None = None
        self._mind: Raw | None = Raw(self._encode(self._journal.mind))  # if the next tick is a keyframe
        self._fired: set[int] = set()
        self._refused = 0
        self._said: list[Said] = []
        self._task = ""
        self._closed = False

    def __call__(self, kind: str, event: dict[str, Any]) -> None:
        if not self._closed:
            self._journal(kind, event)
        if self._listener is not None:
            self._listener(kind, event)

    def record(self, contest: "Contest") -> None:
        """Add this tick, once the players have acted on it or the game is over."""
        if self._closed:
            return
        try:
            self._add_tick(contest)
            if contest.world.over:
                self._add_ending(contest)
            self._writer.flush()
        except (OSError, OverflowError, UnicodeError) as error:
            self.close()
            cause = error.strerror if isinstance(error, OSError) else error
            if contest.world.tick == 0:
                faults = contest.result().players[0].faults  # runaway rules may be the cause
                message = f"{self._writer.path}: the replay cannot be written: {cause}"
                raise UserError("\n".join([*faults, message])) from None
            # The game is worth more than its replay.
            print(
                f"{self._writer.path}: the replay ends before tick {contest.world.tick}: {cause}",
                file=sys.stderr,
            )
        if contest.world.over:
            self.close()

    def close(self) -> None:
        self._closed = True
        with suppress(OSError):  # only what failed to be written, and was reported, can be left to write
            self._writer.close()

    def _add_tick(self, contest: "Contest") -> None:
        world, number, writer, journal = contest.world, contest.seats[0], self._writer, self._journal
        player = contest.players[number]
        frame = capture(world, number, player.side if isinstance(player, Agent) and not world.over else None)
        if self._last is None:
            writer.add(HEADER, self._encode(describe(contest)))
        keyframe = self._mind is not None
        tick = frame.changes_since(Frame() if keyframe or self._last is None else self._last)
        tick.events, journal.events = journal.events, []
        if len(tick.events) > MAX_EVENTS:
            raise OverflowError(f"it is over the limit of {MAX_EVENTS:,} events on one tick")
        tick.mind = self._mind  # type: ignore[assignment]
        writer.add(KEYFRAME if keyframe else DELTA, self._encode(tick))
        due = (frame.tick + 1) % KEYFRAME_TICKS == 0 or writer.budget.run > MAX_RUN_BYTES // 4
        self._last, self._mind = frame, Raw(self._encode(journal.mind)) if due else None

        if mail := world.view(number).mail:
            self._said += [
                Said(frame.tick, it.sender, it.topic, it.place, it.text, it.amount)
                for it in (*mail.received, *mail.sent)
            ]
        decisions = journal.mind.decisions
        task = _task(decisions[-1][0]) if decisions else ""
        for event in reversed(tick.events):
            if isinstance(event, Decided):
                task = task or _task(event)
            elif isinstance(event, Fired):
                self._fired.add(event.rule)
            elif isinstance(event, Answered) and event.status == "refused":
                self._refused += 1
        if frame.tick % SAMPLE_TICKS == 0 or task not in (self._task, "") or self._said or world.over:
            writer.add(SAMPLE, self._encode(self._sample(frame, contest, task)))
            self._task, self._fired, self._refused, self._said = task or self._task, set(), 0, []

    def _sample(self, frame: Frame, contest: "Contest", task: str) -> Sample:
        players = contest.world.players
        kinds = contest.world.setting(0).types.table[frame.column("objects", "type")]

        def by_player(weights: Any) -> list[int]:
            sums = np.bincount(frame.column("objects", "owner"), weights, players)
            return [int(total) for total in sums[:players]]

        workers, army = (
            by_player(kinds["harvests"]),
            by_player(kinds["soldier"] * frame.column("objects", "hp")),
        )
        return Sample(
            frame.tick, frame.scores, workers, army, task, sorted(self._fired), self._refused, self._said
        )

    def _add_ending(self, contest: "Contest") -> None:
        world, result = contest.world, contest.result()
        ending = Ending(world.winner, world.digest, result.players[0].faults, result.stopped)
        self._writer.add(ENDING, self._encode(ending))


def _task(decided: Decided) -> str:
    """The top state's operator."""
    return "".join(state.operator_name or "" for state in decided.stack[:1])
