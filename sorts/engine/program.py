"""A loaded agent, from which any number of engines can be made."""

from dataclasses import dataclass, field
from functools import cached_property

from sorts.engine.network import Network
from sorts.engine.syntax import Diagnostic, Rule, Settings


@dataclass
class Program:
    rules: dict[str, Rule] = field(default_factory=dict)  # by name, in the order of loading
    settings: Settings = field(default_factory=Settings)
    sources: dict[str, str] = field(default_factory=dict)  # the text of each file, the main one first
    warnings: list[Diagnostic] = field(default_factory=list)
    errors: list[Diagnostic] = field(default_factory=list)  # `load` raises these; `read` leaves them here
    kernel_only: list[Diagnostic] = field(default_factory=list)  # errors unless the real kernel runs it

    @cached_property
    def network(self) -> Network:
        """The rules compiled for the native matcher. Engines share it, and never change it."""
        return Network(list(self.rules.values()), self.settings.multi_attributes)

    def __getstate__(self) -> dict[str, object]:
        return {name: value for name, value in vars(self).items() if name != "network"}
