"""A game as a PettingZoo parallel environment."""

from collections.abc import Mapping
from dataclasses import dataclass
from os import fspath
from typing import Any, ClassVar, cast

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray
from pettingzoo import ParallelEnv

from sorts.env.grouped import GroupedLevel
from sorts.env.level import Learner, Level, Observation
from sorts.env.picture import picture
from sorts.env.primitive import PrimitiveLevel
from sorts.errors import UsageError
from sorts.games.orts import Simulator
from sorts.lab.contest import Contest
from sorts.lab.games import load_orts
from sorts.lab.players import Entrant, load_player
from sorts.lab.result import Result
from sorts.lab.single import Name
from sorts.middleware.settings import read_settings
from sorts.model.view import Setting

_ROWS = 512  # in an observation, unless the user says
_MOST_ROWS = 100_000
_TICKS_PER_STEP = {"primitive": 1, "grouped": 4}

Infos = dict[str, dict[str, Any]]


@dataclass(frozen=True)
class _LearnerEntrant:
    level: Level
    name: str = "learner"

    def seat(self, setting: Setting, seed: int, listener: object, output: object) -> Learner:
        return self.level.learner(setting)


class ParallelGame(ParallelEnv):  # type: ignore[misc]
    """Every player learns, or with an `opponent` only those on the team `seat`.

    `level` is "primitive" or "grouped". `reward` is "win" (1, 0 or -1 at the end) or "score" (each step's
    gain). `settings` are the grouped level's perception and command rate, as `--set` gives them.
    """

    metadata: ClassVar[dict[str, Any]] = {"name": "sorts_v0", "render_modes": ["rgb_array"], "render_fps": 8}

    def __init__(
        self,
        game: str,
        level: str = "grouped",
        opponent: Name | None = None,
        *,
        map: Name | None = None,
        ticks: int | None = None,
        seat: int = 0,
        reward: str | None = None,
        ticks_per_step: int | None = None,
        rows: int | None = None,
        settings: Mapping[str, object] | None = None,
        engine: str = "native",
        render_mode: str | None = None,
    ) -> None:
        self._game, self._scenario, self._ticks, self._seat = game, load_orts(game, map), ticks, seat
        teams = self._scenario.teams
        solo = len(set(teams)) == 1
        self._level = _choose_level(level, rows, settings)
        self._ticks_per_step = _TICKS_PER_STEP[level] if ticks_per_step is None else ticks_per_step
        self._reward = reward or ("score" if solo else "win")
        self.render_mode = render_mode
        _check("reward", self._reward, ("score",) if solo else ("win", "score"))
        _check("render_mode", render_mode, (None, "rgb_array"))
        _check("seat", seat, tuple(range(len(set(teams)))))
        if self._ticks_per_step < 1 or (ticks is not None and ticks < 1):
            raise UsageError("ticks and ticks_per_step must be at least 1.")
        if solo and opponent is not None:
            raise UsageError("This game is played alone, so it takes no opponent.")
        learner = _LearnerEntrant(self._level)
        self._entrants: list[Entrant] = [
            learner,
            load_player(fspath(opponent), engine, game=game) if opponent else learner,
        ]
        team = sorted(set(teams))[seat]
        self._numbers = {f"player_{n}": n for n in range(len(teams)) if not opponent or teams[n] == team}
        self.possible_agents, self.agents = list(self._numbers), list[str]()
        setting = Simulator(self._scenario, 0).setting(0)
        self.observation_spaces = {agent: self._level.observation_space(setting) for agent in self._numbers}
        self.action_spaces = {agent: self._level.action_space(setting) for agent in self._numbers}
        self.columns = self._level.columns
        self.types = tuple(kind.name for kind in setting.types)
        self._random = np.random.default_rng()
        self._contest: Contest | None = None

    def observation_space(self, agent: str) -> spaces.Dict:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def reset(
        self, seed: int | None = None, options: Mapping[str, Any] | None = None
    ) -> tuple[dict[str, Observation], Infos]:
        """With a seed, this is the map of `sorts play --seed`, and it fixes the maps that follow."""
        self.close()
        if seed is None:
            seed = draw_seed(self._random)
        else:
            self._random = np.random.default_rng(seed)
        self._contest = Contest(
            self._game, self._scenario, self._entrants, int(seed), self._ticks, self._seat
        )
        self.agents = list(self.possible_agents)
        return self._observe()

    def step(
        self, actions: Mapping[str, Any]
    ) -> tuple[dict[str, Observation], dict[str, float], dict[str, bool], dict[str, bool], Infos]:
        if not self.agents:
            raise UsageError("No game is under way. Call reset() first.")
        world = self._playing.world
        for agent, action in actions.items():
            _check("An agent", agent, tuple(self.agents))
            self._learner(agent).choose(action)
        before = world.scores
        for _ in range(self._ticks_per_step):
            if not world.over:
                self._playing.step()
        rewards = {agent: self._gain(self._numbers[agent], before) for agent in self.agents}
        # The game's own clock is part of the game. Only an earlier `ticks` cuts it short.
        cut = self._scenario.ticks > world.tick >= world.ticks
        ended, truncated = dict.fromkeys(self.agents, world.over and not cut), dict.fromkeys(self.agents, cut)
        observations, infos = self._observe()
        if world.over:
            self.agents = []
        return observations, rewards, ended, truncated, infos

    def result(self) -> Result:
        """The game so far, as `sorts.play` would report it."""
        return self._playing.result()

    def render(self) -> NDArray[np.uint8] | None:
        if self.render_mode is None:
            return None
        world = self._playing.world
        return picture(world.setting(0), world.terrain, world.everything())

    def close(self) -> None:
        if self._contest is not None:
            self._contest.__exit__()
        self._contest, self.agents = None, []

    @property
    def _playing(self) -> Contest:
        if self._contest is None:
            raise UsageError("No game is under way. Call reset() first.")
        return self._contest

    def _learner(self, agent: str) -> Learner:
        return cast(Learner, self._playing.players[self._numbers[agent]])

    def _observe(self) -> tuple[dict[str, Observation], Infos]:
        world, observations, infos = self._playing.world, {}, {}
        for agent, number in self._numbers.items():
            observations[agent] = self._learner(agent).observe(world.view(number))
            infos[agent] = {"score": world.scores[number], **self._learner(agent).info()}
        return observations, infos

    def _gain(self, number: int, before: list[int]) -> float:
        """The opponent's score takes no part, as it would tell of what fog hides."""
        world = self._playing.world
        if self._reward == "score":
            return float(world.scores[number] - before[number])
        if not world.over or world.winner is None:
            return 0.0
        return 1.0 if world.winner == self._scenario.teams[number] else -1.0


def draw_seed(random: np.random.Generator) -> int:
    """Clear of the small seeds that people test on."""
    return int(random.integers(10**6, 2**31))


def _choose_level(name: str, rows: int | None, settings: Mapping[str, object] | None) -> Level:
    _check("level", name, tuple(_TICKS_PER_STEP))
    if rows is not None and not 1 <= rows <= _MOST_ROWS:
        raise UsageError(f"rows must be from 1 to {_MOST_ROWS}, not {rows}.")
    if name == "grouped":
        given = read_settings(settings or {}, {})[0]
        return GroupedLevel(rows or min(max(given.attended_groups, 1), _ROWS), given)
    if settings:
        raise UsageError("Settings are for the grouped level. The primitive one sees all that is in sight.")
    return PrimitiveLevel(rows or _ROWS)


def _check(name: str, value: object, allowed: tuple[object, ...]) -> None:
    if value not in allowed:
        raise UsageError(f"{name} must be {' or '.join(map(repr, allowed))}, not {value!r}.")
