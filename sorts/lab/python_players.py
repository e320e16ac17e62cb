"""Players in `.py` files: a `Bot` that orders units itself, or a strategy written with experta."""

import sys
import traceback
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from sorts.agent import Agent
from sorts.engine.experta import ExpertaEngine, importable
from sorts.engine.interface import Command, Value
from sorts.errors import MissingExtraError, UserError
from sorts.events import Listener
from sorts.middleware.dispatch import Dispatcher
from sorts.middleware.link import SchemaLink
from sorts.middleware.settings import Settings
from sorts.middleware.side import Side
from sorts.model.actions import ACTION
from sorts.model.kernel import Table
from sorts.model.view import Setting, View

_MODULE = "sorts_player"


@dataclass(frozen=True)
class PythonFile:
    path: str
    source: str

    def player_class(self) -> Any:
        """Run the file afresh, so that no game sees another's globals, and find its Bot or its strategy."""
        module = sys.modules[_MODULE] = ModuleType(_MODULE)
        module.__file__ = self.path
        with _neighbours(Path(self.path).resolve().parent), self.blamed(), importable():
            exec(compile(self.source, self.path, "exec", dont_inherit=True), vars(module))
        if callable(bot := getattr(module, "Bot", None)):
            return bot
        own = {item for item in vars(module).values() if is_strategy(item) and item.__module__ == _MODULE}
        last = [strategy for strategy in own if not own.intersection(strategy.__subclasses__())]
        if len(last) > 1:
            names = ", ".join(sorted(strategy.__name__ for strategy in last))
            raise UserError(f"{self.path}:1: it defines several strategies, and only one can play: {names}")
        if not last:
            raise UserError(
                f"{self.path}:1: it defines no player. Define a class Bot(setting, seed) with a method "
                "act(view), or a subclass of experta's KnowledgeEngine."
            )
        return last[0]

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """Turn whatever the user's code raises into a message that names its line."""
        try:
            yield
        except (Exception, SystemExit) as error:
            if isinstance(error, ModuleNotFoundError) and error.name == "experta":
                raise MissingExtraError.of("experta", self.path) from None
            raise UserError(self._describe(error)) from error

    def _describe(self, error: BaseException) -> str:
        kind = type(error).__name__
        if isinstance(error, SyntaxError) and error.filename:
            return f"{error.filename}:{error.lineno or 1}:{error.offset or 1}: {kind}: {error.msg}"
        frames = traceback.walk_tb(error.__traceback__)
        lines = [line for frame, line in frames if frame.f_code.co_filename == self.path]
        what = f"{kind}: {error}" if str(error) else kind
        if not lines:
            return f"{self.path}: {what}"
        text = self.source.split("\n")[lines[-1] - 1].strip()
        return f"{self.path}:{lines[-1]}: {what}\n    {text}"


@contextmanager
def _neighbours(folder: Path) -> Iterator[None]:
    """Lets a file import those beside it, and then forgets them: another player may have its own of a name."""
    before = set(sys.modules)
    sys.path.append(str(folder))
    try:
        yield
    finally:
        new = {name: module for name, module in sys.modules.items() if name not in before}
        own = {name for name, module in new.items() if "." not in name and folder in _homes(module)}
        for name in new:
            if name.partition(".")[0] in own:
                del sys.modules[name]
        sys.path.remove(str(folder))


def _homes(module: ModuleType) -> list[Path]:
    """The folders in which a module or a package was found."""
    places = vars(module).get("__path__") or [vars(module).get("__file__")]
    return [Path(place).parent for place in places if place]


def is_strategy(candidate: object) -> bool:
    base = getattr(sys.modules.get("experta"), "KnowledgeEngine", ())
    return isinstance(candidate, type) and issubclass(candidate, base)


@dataclass(frozen=True)
class PythonBotEntrant:
    name: str
    file: PythonFile

    def seat(self, setting: Setting, seed: int, listener: Listener | None, output: object) -> "_CheckedBot":
        return _CheckedBot(self.file, setting, seed)


@dataclass(frozen=True)
class ExpertaEntrant:
    name: str
    file: PythonFile
    settings: Settings
    tunables: Mapping[str, Value]

    def seat(self, setting: Setting, seed: int, listener: Listener | None, output: object) -> Agent:
        engine = _CheckedStrategy(self.file, listener)
        dispatcher = Dispatcher(Side(setting, self.settings), listener)
        return Agent(engine, dispatcher, SchemaLink(engine, dispatcher, self.tunables))


class _CheckedBot:
    def __init__(self, file: PythonFile, setting: Setting, seed: int) -> None:
        self._file = file
        bot = file.player_class()
        with file.blamed():
            self._act = bot(setting, seed).act

    def act(self, view: View) -> Table:
        with self._file.blamed():
            actions = self._act(view)
        if not isinstance(actions, np.ndarray) or actions.dtype != ACTION:
            found = "another kind of array" if isinstance(actions, np.ndarray) else type(actions).__name__
        elif actions.shape != view.objects.shape:
            found = f"{actions.size} actions for {len(view.objects)} objects"
        else:
            return actions
        line = getattr(getattr(self._act, "__code__", None), "co_firstlineno", 1)
        raise UserError(
            f"{self._file.path}:{line}: act returned {found}. It must return one action for each of "
            "view.objects, in a table from sorts.model.actions.no_actions."
        )


class _CheckedStrategy(ExpertaEngine):
    def __init__(self, file: PythonFile, listener: Listener | None) -> None:
        self._file = file
        strategy = file.player_class()
        with file.blamed():
            super().__init__(strategy(), listener)

    def decide(self) -> list[Command]:
        with self._file.blamed():
            return super().decide()
