"""The modules that a Python player imports from its own folder. They stay on disk, so they are watched."""

import ast
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from sorts.errors import UsageError


def find_neighbours(player: Path, source: str) -> dict[Path, bytes]:
    found: dict[Path, bytes] = {}
    waiting: list[str | bytes] = [source]
    while waiting:
        for name in sorted(set(_imports(waiting.pop())) - {"sorts"}):
            for path in (player.parent / f"{name}.py", *sorted((player.parent / name).rglob("*.py"))):
                if path not in found and (text := _read(path)) is not None:
                    found[path] = text
                    waiting.append(text)
    return found


def verify_neighbours(neighbours: dict[Path, bytes]) -> None:
    for path, text in neighbours.items():
        if _read(path) != text:
            raise UsageError(
                f"{path} changed while games were being played, or a cluster's worker lacks the same file. "
                "Modules beside a Python player do not travel with it."
            )


def _imports(source: str | bytes) -> Iterator[str]:
    with suppress(SyntaxError, ValueError):  # playing reports these
        for node in ast.walk(ast.parse(source)):
            if isinstance(node, ast.Import):
                yield from (alias.name.partition(".")[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
                yield node.module.partition(".")[0]


def _read(path: Path) -> bytes | None:
    try:
        return path.read_bytes()
    except OSError:
        return None
