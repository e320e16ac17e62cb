"""Chance: Soar's random numbers, and its policies for choosing among indifferent operators."""

import math
from random import Random
from typing import final

from sorts.engine.records import Wme
from sorts.engine.symbols import BINARY_INDIFFERENT, NUMERIC
from sorts.engine.syntax import Schedule, Settings


@final
class Chance:
    """The Mersenne Twister, seeded and drawn from as in Soar, so that one seed gives the same numbers."""

    def __init__(self, seed: int) -> None:
        state = [seed & 0xFFFFFFFF]
        for index in range(1, 624):
            state.append((1812433253 * (state[-1] ^ state[-1] >> 30) + index) & 0xFFFFFFFF)
        self._random = Random(0)
        self._random.setstate((3, (*state, 624), None))

    def fraction(self) -> float:
        return self._random.getrandbits(32) * (1.0 / 4294967295.0)

    def up_to(self, most: int) -> int:
        mask = (1 << most.bit_length()) - 1
        while True:
            number = self._random.getrandbits(32) & mask
            if number <= most:
                return number


@final
class Exploration:
    def __init__(self, settings: Settings, chance: Chance) -> None:
        self._settings = settings
        self._chance = chance
        self._average = settings.numeric_mode == "avg"
        self._epsilon = settings.epsilon.value
        self._temperature = settings.temperature.value

    def value(self, operator: Wme) -> float:
        """The sum or mean of its numeric preferences. In a mean, Soar counts each `= <other>` as a zero."""
        total, count = 0.0, 0
        preference = operator.preferences if operator.kinds & NUMERIC else None
        while preference is not None:
            if preference.kind & (NUMERIC | BINARY_INDIFFERENT):
                number = preference.current_referent()
                total += float(number) if isinstance(number, int | float) else 0.0
                count += 1
            preference = preference.next
        return total / count if count and self._average else total

    def choose(self, values: list[float]) -> int:
        """The index of the winner, given each candidate's value."""
        policy = self._settings.policy
        if policy in ("first", "last"):
            return 0 if policy == "first" else len(values) - 1
        if policy != "epsilon-greedy":
            return self._weighted(self._weights(values))
        best = max(values)
        if self._chance.fraction() < self._epsilon:
            return self._chance.up_to(len(values) - 1)
        greedy = [index for index, value in enumerate(values) if not value < best]
        return greedy[self._chance.up_to(len(greedy) - 1) if len(greedy) > 1 else 0]

    def importance(self, values: list[float], winner: int) -> float:
        """The chance that a greedy agent makes this choice, over the chance that this one did."""
        policy, best = self._settings.policy, max(values)
        if policy in ("first", "last"):
            return 1.0
        if values[winner] != best:
            return 0.0
        greedy = 1.0 / values.count(best)
        if policy == "epsilon-greedy":
            return greedy / ((1.0 - self._epsilon) * greedy + self._epsilon / len(values))
        weights = self._weights(values)
        return greedy / (weights[winner] / sum(weights, 0.0) if weights[winner] > 0 else 1.0 / len(values))

    def reduce(self) -> None:
        self._epsilon = _reduced(self._epsilon, self._settings.epsilon)
        self._temperature = _reduced(self._temperature, self._settings.temperature) or self._temperature

    def _weights(self, values: list[float]) -> list[float]:
        if self._settings.policy == "softmax":
            return [max(value, 0.0) for value in values]
        best = max(values)
        return [math.exp((value - best) / self._temperature) for value in values]

    def _weighted(self, weights: list[float]) -> int:
        total = sum(weights, 0.0)
        if not total > 0:
            return self._chance.up_to(len(weights) - 1)
        remaining = self._chance.fraction() * total
        chosen = 0
        for index, weight in enumerate(weights):
            if weight > 0:
                chosen = index
                remaining -= weight
                if remaining <= 0:
                    break
        return chosen


def _reduced(value: float, schedule: Schedule) -> float:
    rate = schedule.rates[schedule.reduction]
    return value * rate if schedule.reduction == "exponential" else max(value - rate, 0.0)
