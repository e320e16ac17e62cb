"""A game that is yet to be played, complete enough to be sent to another machine."""

import pickle
import shlex
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from hashlib import blake2b
from os import PathLike, fspath
from pathlib import Path
from typing import TYPE_CHECKING

import sorts
from sorts.lab.games import load_game
from sorts.lab.matches.neighbours import find_neighbours
from sorts.lab.result import Forfeit, PlayerResult, Result, Seconds

if TYPE_CHECKING:
    from sorts.lab.players import Entrant

Name = str | PathLike[str]

_PACKAGE = Path(sorts.__file__).parent
_ONLOOKERS = {"cli", "viewer", "env", "rules", "tuning"}  # folders whose code takes no part in a game


def fingerprint(*parts: object) -> str:
    return blake2b(repr(parts).encode(), digest_size=16).hexdigest()


@cache
def code_fingerprint() -> str:
    """Of all the code in SORTS that can change a game."""
    files = {path.relative_to(_PACKAGE).parts: path for path in _PACKAGE.rglob("*.py")}
    playing = sorted(parts for parts in files if _ONLOOKERS.isdisjoint(parts))
    return fingerprint(*(files[parts].read_text("utf-8") for parts in playing))


@dataclass(frozen=True)
class Competitor:
    """A player with its settings, as its files stood when it was loaded."""

    name: str
    settings: Mapping[str, object]
    fingerprint: str
    entrant: bytes = field(repr=False)  # pickled once, so that a worker can keep its compiled rules
    neighbours: dict[Path, bytes] = field(repr=False)

    @classmethod
    def of(cls, entrant: "Entrant", settings: Mapping[str, object]) -> "Competitor":
        parts = dict(vars(entrant))
        if program := parts.pop("program", None):
            attached = parts.pop("attached", None)
            parts["program"] = [*program.sources.values(), *(attached.texts.values() if attached else ())]
        if own := parts.pop("settings", None):
            parts["settings"] = own.model_dump(), sorted(own.model_fields_set)
        file = parts.get("file")
        neighbours = find_neighbours(Path(file.path), file.source) if file else {}
        parts["neighbours"] = list(neighbours.values())
        parts.pop("dialect", None)  # the name fixes it
        return cls(entrant.name, dict(settings), fingerprint(parts), pickle.dumps(entrant), neighbours)

    @classmethod
    def load(
        cls, name: Name, engine: str, settings: Mapping[str, object] | None = None, game: str | None = None
    ) -> "Competitor":
        from sorts.lab.players import load_player

        return cls.of(load_player(fspath(name), engine, settings, game), settings or {})


@dataclass(frozen=True)
class Venue:
    """What all the games of a match share."""

    game: str
    map: str | None
    ticks: int | None
    engine: str
    solo: bool
    fingerprint: str
    scenario: bytes = field(repr=False)
    fog: bool = False

    @classmethod
    def load(cls, game: str, map: Name | None, ticks: int | None, engine: str, fog: bool = False) -> "Venue":
        scenario = load_game(game, map, fog)
        mark = fingerprint(code_fingerprint(), game, scenario, ticks)
        solo = len(set(scenario.teams)) == 1
        return cls(game, fspath(map) if map else None, ticks, engine, solo, mark, pickle.dumps(scenario), fog)

    @property
    def seats(self) -> tuple[int, ...]:
        return (0,) if self.solo else (0, 1)


@dataclass(frozen=True)
class Fixture:
    venue: Venue
    competitors: tuple[Competitor, ...]  # the agent, then any opponent
    seed: int
    seat: int
    recalled: tuple[str, int] | None = None  # the agent's knowledge file, and how many games it had on record

    @property
    def key(self) -> str:
        """Equal only for games that must go the same way."""
        players = [competitor.fingerprint for competitor in self.competitors]
        return fingerprint(self.venue.fingerprint, players, self.seed, self.seat)

    @property
    def command(self) -> str:
        """The command that plays this game again."""
        venue, (agent, *others) = self.venue, self.competitors
        options = [
            ("--agent", agent.name),
            *(("--opponent", other.name) for other in others),
            ("--seed", self.seed),
            ("--seat", self.seat or None),
            ("--map", venue.map),
            ("--ticks", venue.ticks),
            ("--engine", None if venue.engine == "native" else venue.engine),
            *zip(("--knowledge", "--as-of"), self.recalled or (), strict=False),
        ]
        words = [str(word) for option in options if option[1] is not None for word in option]
        return shlex.join(
            ["sorts", "play", venue.game, *words, *["--fog"] * venue.fog, *set_options(agent.settings)]
        )

    def forfeited(self, forfeit: Forfeit) -> Result:
        return Result(
            game=self.venue.game,
            seed=self.seed,
            seat=self.seat,
            ticks=0,
            winner=None if self.venue.solo else 1 - forfeit.player,
            digest="",
            bound=None,
            players=[PlayerResult(competitor.name, 0) for competitor in self.competitors],
            seconds=Seconds(0, 0, 0, 0, 0, 0),
            forfeit=forfeit,
        )


def set_options(settings: Mapping[str, object]) -> list[str]:
    return [word for key, value in settings.items() for word in ("--set", f"{key}={as_typed(value)}")]


def as_typed(value: object) -> str:
    """A setting's value, as `--set` takes it."""
    if isinstance(value, bool):
        return "yes" if value else "no"
    return ",".join(map(str, value)) if isinstance(value, tuple | list) else str(value)
