"""A command's answer, kept up to date until the command ends."""

from collections.abc import Callable
from dataclasses import dataclass, field

from sorts.engine.interface import Command, Value


class RefusedError(Exception):
    """The command cannot be accepted. The reason is one of the schema's REASONS."""

    def __init__(self, reason: str, parameter: str | None = None) -> None:
        super().__init__(reason)
        self.reason = reason
        self.parameter = parameter


@dataclass(eq=False)
class Receipt:
    command: Command
    notify: Callable[["Receipt"], None]
    status: str = "new"
    reason: str | None = None
    parameter: str | None = None
    results: dict[str, Value] = field(default_factory=dict)

    def locate(self, name: str, place: tuple[float, float]) -> None:
        """Answer with a point, as `NAME-x` and `NAME-y`."""
        self.results.update({f"{name}-x": round(place[0]), f"{name}-y": round(place[1])})

    def settle(self, status: str, reason: str | None = None, parameter: str | None = None) -> None:
        self.status, self.reason, self.parameter = status, reason, parameter
        self.notify(self)
