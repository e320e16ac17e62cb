"""One game with its players seated."""

import gc
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from copy import copy
from hashlib import blake2b
from pathlib import Path
from time import perf_counter
from typing import TYPE_CHECKING, Any

from sorts.agent import Agent
from sorts.errors import UsageError
from sorts.events import Listener
from sorts.games.microrts.process import EngineError
from sorts.games.orts import Simulator, bound
from sorts.lab.games import AnyScenario, open_world
from sorts.lab.players import Entrant, Output, Resident
from sorts.lab.replays.recorder import Recorder
from sorts.lab.result import PlayerResult, Result, Seconds
from sorts.model.actions import no_actions
from sorts.model.player import Player

if TYPE_CHECKING:
    from sorts.strategy.knowledge import Outcome


class Contest:
    """The first entrant plays for team number `seat`, and the second for every other team.

    With an `ally`, the first entrant takes only its team's first seat.

    `listener` hears the first player, and a `tick` event before each tick. `turn` is told which entrant's
    code is about to run, or None for the game's own, so that a crash can be blamed. Use it in a `with` block.
    """

    def __init__(
        self,
        game: str,
        scenario: AnyScenario,
        entrants: Sequence[Entrant],
        seed: int,
        ticks: int | None = None,
        seat: int = 0,
        listener: Listener | None = None,
        output: Output | None = None,
        turn: Callable[[int | None], None] = lambda entrant: None,
        replay: Path | None = None,
        ally: Entrant | None = None,
    ) -> None:
        self._recorder = None if replay is None else Recorder(replay, entrants[0], listener)
        listener = self._recorder or listener
        self._turn = turn
        self.on_end: Callable[[Result], None] | None = None  # hears the result, after the last tick
        self.game, self.seed, self.seat, self.listener = game, seed, seat, listener
        self.world = open_world(scenario, seed, ticks)
        self.ticks = self.world.setting(0).ticks if ticks is None else ticks
        self._bound = bound(self.world) if game == "mining" and isinstance(self.world, Simulator) else None
        self._teams = self.world.setting(0).teams
        teams = sorted(set(self._teams))
        if not 0 <= seat < len(teams):
            raise UsageError(f"seat must be from 0 to {len(teams) - 1} on this map, not {seat}.")
        self._team = teams[seat]
        # Seats in the order of the result: the agent's first.
        self.seats = sorted(range(len(self._teams)), key=lambda player: self._teams[player] != self._team)
        self.entrants = [entrants[team != self._team] for team in self._teams]
        for number in self.world.setting(self.seats[0]).allies:
            self.entrants[number] = ally or entrants[0]
        self.players: list[Player] = []
        for number, entrant in enumerate(self.entrants):
            turn(self._teams[number] != self._team)
            heard = listener if number == self.seats[0] else None
            self.players.append(
                entrant.seat(self.world.setting(number), _private_seed(seed, number), heard, output)
            )
        turn(None)
        for number, player in enumerate(self.players):
            if isinstance(player, Resident) and not isinstance(self.world, Simulator):
                self.world.seat(number, player.name.removeprefix("bot:"))
        self._attended = [0] * len(self.players)
        self._total = 0.0
        self._thinking = [0.0] * len(self.players)
        if self._recorder is not None and self.world.over:
            self._recorder.record(self)

    def __enter__(self) -> "Contest":
        return self

    def __exit__(self, *_: object) -> None:
        if not isinstance(self.world, Simulator):
            self.world.close()
        if self._recorder is not None:
            self._recorder.close()
        for player in self.players:
            if isinstance(player, Agent):
                player.engine.close()

    def step(self) -> None:
        world, start = self.world, perf_counter()
        if self.listener is not None:
            self.listener("tick", {"tick": world.tick})
        actions = []
        for number, player in enumerate(self.players):
            if isinstance(player, Resident):
                actions.append(no_actions(0))
                continue
            view = world.view(number)
            self._turn(self._teams[number] != self._team)
            before = perf_counter()
            actions.append(player.act(view))
            self._thinking[number] += perf_counter() - before
            self._turn(None)
            if isinstance(player, Agent):
                self._attended[number] += len(player.side.perception.attended)
        if self._recorder is not None:
            self._recorder.record(self)
        try:
            world.step(actions)
        except EngineError as error:
            self._turn(None if error.player is None else self._teams[error.player] != self._team)
            raise
        self._total += perf_counter() - start
        if self._recorder is not None and world.over:
            self._recorder.record(self)
        if self.on_end is not None and world.over:
            self.on_end(self.result())

    def result(self) -> Result:
        world, first = self.world, self.players[self.seats[0]]
        own = self._thinking[self.seats[0]]
        layers = (
            first.seconds if isinstance(first, Agent) else {"perception": 0.0, "rules": 0.0, "execution": own}
        )
        thinking = sum(self._thinking)
        return Result(
            game=self.game,
            seed=self.seed,
            seat=self.seat,
            ticks=world.tick,
            winner=None if world.winner is None else int(world.winner != self._team),
            digest=world.digest,
            bound=self._bound,
            players=[self._player_result(number) for number in self.seats],
            seconds=Seconds(total=self._total, game=self._total - thinking, others=thinking - own, **layers),
            stopped=self._stopped(),
            seen=self._seen(first),
        )

    def _seen(self, player: Player) -> dict[str, Any] | None:
        strategist = player.side.strategist if isinstance(player, Agent) else None
        if strategist is None or strategist.record is None:
            return None
        winner = self.world.winner
        outcome: Outcome = "draw" if winner is None else "win" if winner == self._team else "loss"
        experience = strategist.experience("unfinished" if self._stopped() else outcome, self.world.tick)
        return experience.model_dump(mode="json", exclude={"number", "agent"})

    def _stopped(self) -> bool:
        """Whether the game would go on, had it been given its official length."""
        unhurried = copy(self.world)
        unhurried.ticks = unhurried.setting(0).ticks
        return not unhurried.over

    def _player_result(self, number: int) -> PlayerResult:
        player, name, score = self.players[number], self.entrants[number].name, self.world.scores[number]
        if not isinstance(player, Agent):
            return PlayerResult(name, score)
        refusals, walkers = player.dispatcher.refusals, player.side.hands.walkers
        return PlayerResult(
            name,
            score,
            decisions=player.engine.decisions,
            commands=player.dispatcher.accepted,
            refused=refusals.total(),
            refusals=dict(sorted(refusals.items())),
            attended=self._attended[number] / max(self.world.tick, 1),
            stuck=walkers.stuck_ticks / max(walkers.walking_ticks, 1),
            faults=[*player.engine.faults, *getattr(player.engine, "warnings", ())],
        )


@contextmanager
def collecting_seldom() -> Iterator[None]:
    """A game makes many objects and few cycles, so Python's usual search for cycles is wasted on it."""
    usual = gc.get_threshold()[0]
    gc.set_threshold(usual and max(usual, 100_000))
    try:
        yield
    finally:
        gc.set_threshold(usual)


def _private_seed(seed: int, player: int) -> int:
    """A seed for a player's own choices, which does not give away the map's."""
    return int.from_bytes(blake2b(f"{seed} {player}".encode(), digest_size=4).digest()) >> 1
