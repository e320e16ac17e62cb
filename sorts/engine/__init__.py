"""The rule engine: Soar's language and decision cycle. It knows nothing of games."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from sorts.errors import UsageError
from sorts.events import Listener

if TYPE_CHECKING:
    from sorts.engine.interface import Reasoner
    from sorts.engine.program import Program

ENGINES = ("native", "soar")


def load(path: Path | str) -> "Program":
    """Read a rule file and all that it sources. Raises `RuleError`, a `UserError`, with every error found."""
    from sorts.engine.loader import read
    from sorts.engine.syntax import RuleError

    program = read(Path(path))
    if program.errors:
        raise RuleError(program.errors, program.sources)
    return program


def create(
    program: "Program",
    engine: str = "native",
    seed: int = 0,
    listener: Listener | None = None,
    output: Callable[[str], object] | None = None,
) -> "Reasoner":
    """A fresh mind that runs the program. `output` receives what the rules write."""
    if engine == "native":
        from sorts.engine.native import NativeEngine

        return NativeEngine(program, seed, listener, output)
    if engine == "soar":
        from sorts.engine.soar import SoarEngine

        return SoarEngine(program, seed, listener, output)
    raise UsageError(f"There is no engine {engine}. Choose from: {', '.join(ENGINES)}.")
