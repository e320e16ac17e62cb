"""From a PLAYER as the user names it to something that can take a seat in any number of games."""

import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from os.path import expanduser
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from sorts.agent import Agent
from sorts.bots import BOTS, made_for
from sorts.engine import ENGINES, create, load
from sorts.engine.interface import Value
from sorts.engine.program import Program
from sorts.errors import UsageError, suggestion
from sorts.events import Listener
from sorts.files import RULES, bundled_agents, find_agent, read_text
from sorts.games.microrts.names import BOTS as RESIDENTS
from sorts.lab.python_players import ExpertaEntrant, PythonBotEntrant, PythonFile, is_strategy
from sorts.middleware.attachments import Attachments, find_attachments
from sorts.middleware.dispatch import Dispatcher
from sorts.middleware.link import SchemaLink
from sorts.middleware.original import DIALECTS, Dialect, OriginalLink, OriginalSide
from sorts.middleware.original.dialects import supplement
from sorts.middleware.settings import Settings, read_settings
from sorts.middleware.side import Side
from sorts.middleware.tunables import find_tunables
from sorts.model.actions import no_actions
from sorts.model.kernel import Table
from sorts.model.player import Player
from sorts.model.view import Setting, View
from sorts.strategy.strategist import Strategist
from sorts.strategy.tree import Tree

if TYPE_CHECKING:
    from sorts.strategy.knowledge import Record

Output = Callable[[str], object]


class Entrant(Protocol):
    """It holds the text of its files, so it can be sent to another process."""

    @property
    def name(self) -> str: ...

    def seat(self, setting: Setting, seed: int, listener: Listener | None, output: Output | None) -> Player:
        """A fresh player, which remembers no earlier game."""


@dataclass(frozen=True)
class RuleEntrant:
    name: str
    program: Program
    engine: str
    settings: Settings
    tunables: Mapping[str, Value]
    attached: Attachments
    record: "Record | None" = None  # of earlier games against this opponent, if it is to learn

    def seat(self, setting: Setting, seed: int, listener: Listener | None, output: Output | None) -> Agent:
        engine = create(self.program, self.engine, seed, listener, output)
        side, tree = Side(setting, self.settings, attached=self.attached), self.attached.tree(self.tunables)
        if tree or self.record is not None:
            side.strategist = Strategist(setting, side.perception, tree, self.record)
        dispatcher = Dispatcher(side, listener)
        return Agent(engine, dispatcher, SchemaLink(engine, dispatcher, self.tunables))


@dataclass(frozen=True)
class OriginalEntrant:
    """Rules written for the original SORTS."""

    name: str
    program: Program
    engine: str
    settings: Settings
    dialect: Dialect

    def seat(self, setting: Setting, seed: int, listener: Listener | None, output: Output | None) -> Agent:
        engine = create(self.program, self.engine, seed, listener, output)
        side = OriginalSide(setting, self.settings, self.dialect)
        dispatcher = Dispatcher(side, listener)
        return Agent(engine, dispatcher, OriginalLink(engine, dispatcher, side, seed))


@dataclass(frozen=True)
class BotEntrant:
    name: str

    def seat(self, setting: Setting, seed: int, listener: Listener | None, output: Output | None) -> Player:
        if setting.grid and self.name != "bot:idle":
            raise UsageError(f"{self.name} does not play microrts. Its bots are: {', '.join(RESIDENTS)}.")
        return BOTS[self.name.removeprefix("bot:")](setting, seed)


@dataclass(frozen=True)
class Resident:
    """One of microRTS's own bots. It plays inside the engine, so it is its own player and does nothing here."""

    name: str

    def seat(self, setting: Setting, seed: int, listener: Listener | None, output: Output | None) -> Player:
        if not setting.grid:
            raise UsageError(f"{self.name} plays only microrts.")
        return self

    def act(self, view: View) -> Table:
        return no_actions(len(view.objects))


def load_player(
    name: str, engine: str = "native", settings: Mapping[str, object] | None = None, game: str | None = None
) -> Entrant:
    """`game` only narrows the players that are offered in place of an unknown one."""
    if engine not in ENGINES:
        raise UsageError(f"There is no engine {engine!r}. Choose from: {', '.join(ENGINES)}.")
    settings = settings or {}
    prefix, _, rest = name.partition(":")
    if prefix in DIALECTS:
        return _load_original(name, DIALECTS[prefix], rest, engine, settings)
    if prefix == "bot" and rest in BOTS:
        _refuse_settings(name, settings)
        return BotEntrant(name)
    if prefix == "bot" and rest in RESIDENTS:
        _refuse_settings(name, settings)
        return Resident(name)
    path = find_agent(name)
    if path.suffix.lower() == ".soar":
        program = _load_rules(path)
        own, tunables = read_settings(settings, find_tunables(program.sources))
        attached = find_attachments(program.sources)
        _vet_forced(name, own.strategy, attached.tree(tunables))
        return RuleEntrant(name, program, engine, own, tunables, attached)
    if path.suffix.lower() == ".py":
        return _load_python(name, settings)
    known = [*bundled_agents(), *(f"bot:{bot}" for bot in (*BOTS, *RESIDENTS))]
    if game is not None:
        known = [game, *(f"bot:{bot}" for bot in (RESIDENTS if game == "microrts" else made_for(game)))]
    raise UsageError(
        f"There is no player {name!r}.{suggestion(name, known)} Give a .soar or .py file, an agent's folder, "
        f"sorts2006:FILE, sorts2008:FILE, or one of: {', '.join(known)}."
    )


def _vet_forced(player: str, forced: str | None, tree: Tree | None) -> None:
    if forced is None:
        return
    if tree is None:
        raise UsageError(f"{player} names no strategy tree, so it has no strategy {forced!r} to play.")
    own = [name for name, strategy in tree.strategies.items() if not strategy.played_by]
    if forced not in own:
        raise UsageError(
            f"strategy must be one of {', '.join(own)}, not {forced!r}.{suggestion(forced, own)}"
        )


def _load_rules(path: Path) -> Program:
    program = load(path)
    for warning in program.warnings:
        print(warning.render(program.sources), file=sys.stderr)
    return program


def _load_original(
    name: str, dialect: Dialect, file: str, engine: str, settings: Mapping[str, object]
) -> OriginalEntrant:
    if not file:
        raise UsageError(f"Name the rule file too, as in {name.rstrip(':')}:agent.soar.")
    # The shell leaves a `~` alone after the colon.
    program = _load_rules(Path(expanduser(file)))
    supplement(program, load(RULES / "lib" / "original-idling.soar"))
    own = read_settings(settings, {})[0]
    _vet_forced(name, own.strategy, None)
    return OriginalEntrant(name, program, engine, dialect.settings(own), dialect)


def _load_python(name: str, settings: Mapping[str, object]) -> Entrant:
    file = PythonFile(name, read_text(Path(name)))
    if is_strategy(file.player_class()):
        own, tunables = read_settings(settings, find_tunables({name: file.source}))
        _vet_forced(name, own.strategy, None)
        return ExpertaEntrant(name, file, own, tunables)
    _refuse_settings(name, settings)
    return PythonBotEntrant(name, file)


def _refuse_settings(name: str, settings: Mapping[str, object]) -> None:
    if settings:
        read_settings(settings, {})
        raise UsageError(f"Settings are for rule agents, and {name} is not one.")
