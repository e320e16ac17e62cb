"""Hand a player its record against an opponent, and add each game to it. Only the lab knows the names."""

import os
from dataclasses import replace
from pathlib import Path

from sorts.errors import UsageError
from sorts.files import MAPS, RULES, bundled_agents
from sorts.lab.players import Entrant, RuleEntrant
from sorts.lab.result import Result
from sorts.middleware.original import DIALECTS
from sorts.strategy.knowledge import Experience, Knowledge

Name = str | os.PathLike[str]


class Learner:
    """With `as_of`, it recalls only so many games against each opponent, and adds none."""

    def __init__(
        self, path: Name, entrant: Entrant, game: str, map: Name | None, as_of: int | None = None
    ) -> None:
        if not isinstance(entrant, RuleEntrant):
            raise UsageError(
                f"A knowledge file is for an agent of Soar rules, and {entrant.name} is not one."
            )
        self._knowledge, self._entrant, self._as_of = Knowledge(Path(path)), entrant, as_of
        self._agent = self._key(entrant.name)
        venue = game if map is None else self._key(os.fspath(map))
        self._game = game if venue in (game, f"maps/{game}.toml") else f"{game} on {venue}"
        if as_of is None:
            self._knowledge.claim()

    def briefed(self, opponent: str) -> RuleEntrant:
        """Another agent's games tell of the opponent's habits, but not of this one's strategies."""
        nameless = tuple(
            game.model_copy(update={"agent": ""} | ({} if game.agent == self._agent else {"played": ()}))
            for game in self._knowledge.record(self._game, self._key(opponent))
            if self._as_of is None or game.number <= self._as_of
        )
        return replace(self._entrant, record=nameless)

    def note(self, opponent: str, result: Result) -> None:
        if result.seen is not None and self._as_of is None:
            experience = Experience.model_validate(result.seen | {"agent": self._agent})
            self._knowledge.add(self._game, self._key(opponent), experience)

    def _key(self, name: str) -> str:
        """One name for a file, however it is typed and wherever the command is run."""
        prefix, _, rest = name.partition(":")
        if prefix in DIALECTS:
            return f"{prefix}:{self._key(os.path.expanduser(rest))}"
        if name in bundled_agents() or not os.path.exists(name):
            return name
        path = Path(name).resolve()
        if path.is_dir():
            path /= f"{path.name}.soar"
        for folder in (RULES.resolve(), MAPS.resolve()):
            if path.is_relative_to(folder):
                return path.relative_to(folder.parent).as_posix()
        home = self._knowledge.path.parent
        return Path(os.path.relpath(path, home) if path.anchor == home.anchor else path).as_posix()
