"""From a PLAYER as the user names it to something that can take a seat in any number of games."""

import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import Protocol

from sorts.agent import Agent
from sorts.bots import BOTS
from sorts.engine import ENGINES, create, load
from sorts.engine.interface import Value
from sorts.engine.program import Program
from sorts.errors import UsageError, UserError, suggestion
from sorts.events import Listener
from sorts.files import RULES, read_text
from sorts.middleware.dispatch import Dispatcher
from sorts.middleware.link import SchemaLink
from sorts.middleware.settings import Settings, read_settings
from sorts.middleware.side import Side
from sorts.middleware.tunables import find_tunables
from sorts.model.player import Player
from sorts.model.view import Setting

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

    def seat(self, setting: Setting, seed: int, listener: Listener | None, output: Output | None) -> Agent:
        engine = create(self.program, self.engine, seed, listener, output)
        dispatcher = Dispatcher(Side(setting, self.settings), listener)
        return Agent(engine, dispatcher, SchemaLink(engine, dispatcher, self.tunables))


@dataclass(frozen=True)
class BotEntrant:
    name: str

    def seat(self, setting: Setting, seed: int, listener: Listener | None, output: Output | None) -> Player:
        return BOTS[self.name.removeprefix("bot:")](setting, seed)


@dataclass(frozen=True)
class PythonEntrant:
    name: str
    source: str

    def seat(self, setting: Setting, seed: int, listener: Listener | None, output: Output | None) -> Player:
        module = sys.modules["sorts_player"] = ModuleType("sorts_player")
        module.__file__ = self.name
        exec(compile(self.source, self.name, "exec"), vars(module))
        if not hasattr(module, "Bot"):
            raise UserError(f"{self.name}: it defines no class Bot(setting, seed) with a method act(view)")
        player: Player = module.Bot(setting, seed)
        return player


def bundled_agents() -> dict[str, Path]:
    """Each is a folder of `rules/` that holds a file of its own name."""
    return {path.stem: path for path in sorted(RULES.glob("*/*.soar")) if path.stem == path.parent.name}


def load_player(name: str, engine: str = "native", settings: Mapping[str, object] | None = None) -> Entrant:
    if engine not in ENGINES:
        raise UsageError(f"There is no engine {engine!r}. Choose from: {', '.join(ENGINES)}.")
    path = bundled_agents().get(name, Path(name))
    if path.suffix.lower() == ".soar":
        program = load(path)
        return RuleEntrant(
            name, program, engine, *read_settings(settings or {}, find_tunables(program.sources))
        )
    is_bot = name.startswith("bot:") and name.removeprefix("bot:") in BOTS
    if not is_bot and path.suffix.lower() != ".py":
        known = [*bundled_agents(), *(f"bot:{bot}" for bot in BOTS)]
        raise UsageError(
            f"There is no player {name!r}.{suggestion(name, known)} "
            f"Give a .soar or .py file, or one of: {', '.join(known)}."
        )
    if settings:
        read_settings(settings, {})
        raise UsageError(f"Settings are for rule agents, and {name} is not one.")
    return BotEntrant(name) if is_bot else PythonEntrant(name, read_text(path))
