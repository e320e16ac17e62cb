"""Where an agent's time goes: by layer, and by rule."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from time import perf_counter
from typing import TYPE_CHECKING, Any, Final

from sorts.engine.interface import Engine
from sorts.engine.native import NativeEngine
from sorts.engine.program import Program

if TYPE_CHECKING:
    from sorts.agent import Agent
    from sorts.lab.result import Seconds

_RULES_SHOWN: Final = 15


@dataclass(frozen=True)
class RuleCost:
    rule: str
    position: str
    partial_matches: int
    firings: int


@dataclass(frozen=True)
class Profile:
    layers: dict[str, float]  # seconds, the most first
    rules: list[RuleCost]  # the dearest first

    def lines(self) -> Iterator[str]:
        total = sum(self.layers.values()) or 1
        if self.layers:
            yield f"\n{'seconds':>8} {'share':>6}  layer"
            yield from (f"{spent:8.3f} {spent / total:6.1%}  {layer}" for layer, spent in self.layers.items())
        work = sum(cost.partial_matches + cost.firings for cost in self.rules) or 1
        if self.rules:
            yield f"\n{'share':>6} {'partial matches':>16} {'firings':>9}  rule"
        for cost in self.rules[:_RULES_SHOWN]:
            share = (cost.partial_matches + cost.firings) / work
            yield f"{share:6.1%} {cost.partial_matches:16,} {cost.firings:9,}  {cost.rule} ({cost.position})"
        if rest := self.rules[_RULES_SHOWN:]:
            yield f"and {len(rest)} cheaper rules; --json lists them all."


def count_costs(engine: Engine | None) -> None:
    if isinstance(engine, NativeEngine):
        engine.count_costs()


def rule_costs(engine: Engine | None, program: Program | None) -> list[RuleCost]:
    """Counts, so that the ranking is the same on every run. Only the native engine keeps them."""
    if not isinstance(engine, NativeEngine) or program is None:
        return []
    costs = [
        RuleCost(name, str(program.rules[name].position), round(partial_matches), firings)
        for name, (firings, partial_matches) in engine.costs().items()
    ]
    return sorted(costs, key=lambda cost: (-cost.partial_matches - cost.firings, cost.rule))


class Stopwatch:
    """Splits the layers that a game's result reports, by timing some of the agent's methods."""

    def __init__(self, agent: "Agent | None") -> None:
        self._spent = dict.fromkeys(("input link", "path finding", "steering"), 0.0)
        self._inner = 0.0
        if agent is not None:
            hands = agent.side.hands
            self._time(agent.link, "write", "input link")
            self._time(hands.walkers, "step", "steering")
            for method in ("update", "path", "paths"):
                self._time(hands.navigator, method, "path finding")

    def layers(self, seconds: "Seconds") -> dict[str, float]:
        spent = self._spent
        layers = {
            "simulation": seconds.game,
            "perception": seconds.perception,
            "matching percepts, and writing them": spent["input link"],
            "deciding: firing rules, and matching what they make": seconds.rules - spent["input link"],
            "path finding": spent["path finding"],
            "steering": spent["steering"],
            "coordinators and state machines": seconds.execution - spent["path finding"] - spent["steering"],
            "other players": seconds.others,
        }
        return dict(sorted(layers.items(), key=lambda pair: -pair[1]))

    def _time(self, owner: object, name: str, layer: str) -> None:
        method: Callable[..., Any] = getattr(owner, name)

        def timed(*arguments: Any, **keywords: Any) -> Any:
            outer, self._inner, start = self._inner, 0.0, perf_counter()
            result = method(*arguments, **keywords)
            elapsed = perf_counter() - start
            self._spent[layer] += elapsed - self._inner
            self._inner = outer + elapsed
            return result

        setattr(owner, name, timed)
