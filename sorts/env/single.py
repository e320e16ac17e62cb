"""One player's side of a game, as a Gymnasium environment."""

from typing import Any

import gymnasium

from sorts.env.level import Observation
from sorts.env.parallel import ParallelGame, draw_seed
from sorts.errors import UsageError
from sorts.lab.games import DEFAULT_OPPONENTS, load_orts
from sorts.lab.result import Result
from sorts.lab.single import Name


class SingleGame(gymnasium.Env[Observation, Any]):
    """It takes the options of `ParallelGame`. The opponent is by default the one of `sorts play`."""

    metadata = ParallelGame.metadata

    def __init__(
        self, game: str, level: str = "grouped", opponent: Name | None = None, **options: Any
    ) -> None:
        if opponent is None and len(set(load_orts(game, options.get("map")).teams)) > 1:
            opponent = DEFAULT_OPPONENTS[game]
        self._game = ParallelGame(game, level, opponent, **options)
        if len(self._game.possible_agents) > 1:
            raise UsageError("On this map several players share a team. Use sorts.env.parallel_env.")
        (self._agent,) = self._game.possible_agents
        self.observation_space: gymnasium.Space[Any] = self._game.observation_space(self._agent)
        self.action_space = self._game.action_space(self._agent)
        self.render_mode, self.columns, self.types = (
            self._game.render_mode,
            self._game.columns,
            self._game.types,
        )

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        super().reset(seed=seed)
        observations, infos = self._game.reset(draw_seed(self.np_random) if seed is None else seed)
        return observations[self._agent], infos[self._agent]

    def step(self, action: Any) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        observations, rewards, ended, cut, infos = self._game.step({(agent := self._agent): action})
        return observations[agent], rewards[agent], ended[agent], cut[agent], infos[agent]

    def result(self) -> Result:
        return self._game.result()

    def render(self) -> Any:
        return self._game.render()

    def close(self) -> None:
        self._game.close()
