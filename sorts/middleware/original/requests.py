"""A command as the original read it, and its translation into one of ours."""

from collections.abc import Mapping
from dataclasses import dataclass

from sorts.engine.interface import Command, Value
from sorts.middleware.dispatch import Dispatcher
from sorts.middleware.original.dialects import NO_LIMIT
from sorts.middleware.receipt import Receipt, RefusedError


@dataclass(frozen=True)
class Request:
    node: int
    name: str
    parameters: Mapping[str, Value]

    @classmethod
    def of(cls, command: Command) -> "Request":
        """Either `^move <c>`, or `^command <c>` with `(<c> ^name move)`."""
        parameters = dict(command.parameters)
        name = parameters.get("name", "") if command.name == "command" else command.name
        return cls(command.node, str(name), parameters)

    def word(self, name: str) -> str:
        if name not in self.parameters:
            raise RefusedError("missing-parameter", name)
        return str(self.parameters[name])

    def number(self, name: str, default: int | None = None) -> int:
        """Every number was read as an integer, so a fraction is dropped."""
        if default is not None and name not in self.parameters:
            return default
        try:
            return int(float(self.word(name)))
        except (ValueError, OverflowError):
            raise RefusedError("bad-parameter", name) from None

    def amount(self, name: str, default: int | None = None) -> int:
        return min(max(self.number(name, default), 0), NO_LIMIT)

    def coded(self, name: str, words: tuple[str, ...]) -> str:
        code = self.number(name)
        if not 0 <= code < len(words):
            raise RefusedError("bad-parameter", name)
        return words[code]


def obey(dispatcher: Dispatcher, request: Request, name: str, /, **parameters: Value | list[int]) -> Receipt:
    """Carry out one command of ours on behalf of the request."""
    pairs = [
        (key.replace("_", "-"), value)
        for key, values in parameters.items()
        for value in (values if isinstance(values, list) else [values])
    ]
    return dispatcher.obey([Command(request.node, name, tuple(pairs))])[0]
