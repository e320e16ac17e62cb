"""Chance: Soar's random numbers, and its policies for choosing among indifferent operators."""

import math
from random import Random
from typing import final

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
        self._epsilon = settings.epsilon.value
        self._temperature = settings.temperature.value

    def choose(self, numbers: list[list[float]]) -> int:
        """The index of the winner, given each candidate's numeric preferences."""
        policy = self._settings.policy
        if policy in ("first", "last"):
            return 0 if policy == "first" else len(numbers) - 1
        average = self._settings.numeric_mode == "avg"
        values = [sum(own, 0.0) / (len(own) if average and own else 1) for own in numbers]
        if policy == "softmax":
            return self._weighted([max(value, 0.0) for value in values])
        best = max(values)
        if policy == "boltzmann":
            return self._weighted([math.exp((value - best) / self._temperature) for value in values])
        if self._chance.fraction() < self._epsilon:
            return self._chance.up_to(len(values) - 1)
        greedy = [index for index, value in enumerate(values) if not value < best]
        return greedy[self._chance.up_to(len(greedy) - 1) if len(greedy) > 1 else 0]

    def reduce(self) -> None:
        self._epsilon = _reduced(self._epsilon, self._settings.epsilon)
        self._temperature = _reduced(self._temperature, self._settings.temperature) or self._temperature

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
