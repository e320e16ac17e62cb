"""The games for learners: PettingZoo parallel environments, and Gymnasium ones for a single player."""

from sorts.errors import MissingExtraError

try:
    import gymnasium
    import pettingzoo  # noqa: F401
except ImportError:
    raise ImportError(str(MissingExtraError.of("env", "sorts.env"))) from None

from sorts.env.parallel import ParallelGame
from sorts.env.single import SingleGame
from sorts.lab.games import ORTS_GAMES

parallel_env = ParallelGame

for _game in ORTS_GAMES:
    gymnasium.register(
        f"sorts/{_game.capitalize()}-v0", "sorts.env.single:SingleGame", kwargs={"game": _game}
    )

__all__ = ["ParallelGame", "SingleGame", "parallel_env"]
