"""Soar-RL: each state learns, from the rewards on its link, the values of the rules that chose its operators."""

import math
from typing import Final, final

from sorts.engine.records import Estimate, Goal, Identifier, Wme
from sorts.engine.reporter import Reporter
from sorts.engine.symbols import LimitError
from sorts.engine.syntax import Learning

# `math.exp` overflows soon after this, and a step that long has diverged anyway.
_LONGEST_LOG_STEP: Final = 700.0


@final
class _Credit:
    """What one state owes to its earlier choices."""

    def __init__(self) -> None:
        self.chosen: list[Estimate] = []  # of the last operator that had any, once for each match
        self.traces: dict[Estimate, float] = {}
        self.reward = 0.0  # since that operator, discounted
        self.gap = 0  # operators since then
        self.subgoal_steps = 0
        self.importance = 1.0  # how much likelier a greedy agent was to choose it


@final
class Learner:
    def __init__(self, settings: Learning, top: Goal, reporter: Reporter | None) -> None:
        self._settings = settings
        self._top = top
        self._reporter = reporter
        self._credits: dict[int, _Credit] = {}  # by level
        self._off_policy = settings.learning_policy in ("q-learning", "off-policy-gq-lambda")
        self._gradient = settings.learning_policy.endswith("gq-lambda")
        self.weighs_choices = self._off_policy and self._gradient

    def chose(self, goal: Goal, candidates: list[Wme], values: list[float], winner: int) -> None:
        """Updates the state's last choice, now that the value of the next is known."""
        state: Goal | None = self._top
        while state is not None:
            self._collect(state)
            state = state.below
        credit = self._credits.get(goal.level)
        if credit is None:
            return
        target = _first_best(values) if self._off_policy else winner
        if not self._settings.temporal_extension or _estimates(candidates[target]):
            self._update(goal, credit, values[target], True)
        if not self._gradient and values[winner] != values[target]:
            credit.traces.clear()  # Watkins: what follows an exploring step says nothing of earlier ones

    def selected(self, goal: Goal, operator: Wme, importance: float) -> None:
        estimates = _estimates(operator)
        credit = self._credits.get(goal.level)
        if estimates:
            if credit is None:
                credit = self._credits[goal.level] = _Credit()
            credit.chosen = estimates
            credit.importance = importance
        elif credit is not None and not self._settings.temporal_extension:
            credit.chosen = []
        elif credit is not None:
            credit.gap += 1

    def removing(self, goal: Goal) -> None:
        """A substate's last update has a reward, and leaves alone what was expected to follow."""
        self._collect(goal)
        credit = self._credits.pop(goal.level, None)
        if credit is not None:
            self._update(goal, credit, 0.0, False)

    def conclude(self, bottom: Goal) -> None:
        """The episode is over, so nothing follows."""
        goal: Goal | None = bottom
        while goal is not None:
            self._collect(goal)
            credit = self._credits.pop(goal.level, None)
            if credit is not None:
                self._update(goal, credit, 0.0, True)
            goal = goal.above

    def _collect(self, goal: Goal) -> None:
        credit = self._credits.get(goal.level)
        if credit is not None and credit.chosen:
            credit.reward += _reward(goal) * self._discount(credit, 0)
            if goal.below is not None and self._settings.hrl_discount:
                credit.subgoal_steps += 1

    def _discount(self, credit: _Credit, steps: int) -> float:
        steps += credit.subgoal_steps + (credit.gap if self._settings.temporal_discount else 0)
        return math.pow(self._settings.discount_rate, steps)

    def _update(self, goal: Goal, credit: _Credit, next_value: float, continues: bool) -> None:
        if credit.chosen:
            discount = self._discount(credit, 1)
            self._trace(goal, credit, discount)
            self._move(goal, credit, discount * next_value, continues)
        credit.gap = credit.subgoal_steps = 0
        credit.reward = 0.0

    def _trace(self, goal: Goal, credit: _Credit, discount: float) -> None:
        settings, traces = self._settings, dict[Estimate, float]()
        for estimate, trace in credit.traces.items():
            faded = trace * settings.eligibility_trace_decay_rate * discount
            if faded >= settings.eligibility_trace_tolerance:
                traces[estimate] = faded * credit.importance
        # Soar gives the last operator no share while the state has a substate.
        share = 1.0 / len(credit.chosen) if goal.below is None else 0.0
        for estimate in credit.chosen:
            traces[estimate] = traces.get(estimate, 0.0) + share
        credit.traces = traces

    def _move(self, goal: Goal, credit: _Credit, future: float, continues: bool) -> None:
        settings = self._settings
        expected_now = expected_later = chosen_weight = traced_weight = 0.0
        for estimate in credit.chosen:
            expected_now += estimate.immediate
            expected_later += estimate.future
            chosen_weight += estimate.weight
        error = (credit.reward + future) - (expected_now + expected_later)
        for estimate, trace in credit.traces.items():
            traced_weight += estimate.weight * trace
            step = self._rate(estimate, error) * trace
            now = step * (credit.reward - expected_now)
            later = step * (future - expected_later) if continues else 0.0
            if not math.isfinite((estimate.immediate + now) + (estimate.future + later)):
                raise LimitError(f"the value of {estimate.name} has diverged past the largest number")
            old = estimate.value
            estimate.immediate += now
            estimate.future += later
            estimate.value = estimate.immediate + estimate.future
            estimate.weight += settings.step_size_parameter * (now + later)
            estimate.updates += 1
            if self._reporter is not None:
                self._reporter.learned(goal, estimate, old, credit.reward)
        if self._gradient:
            self._correct(goal, credit, chosen_weight, traced_weight)

    def _correct(self, goal: Goal, credit: _Credit, chosen_weight: float, traced_weight: float) -> None:
        """GQ(lambda)'s gradient terms. As in Soar, a rule's value shows them at its next update."""
        settings = self._settings
        rate, fading = settings.learning_rate, settings.eligibility_trace_decay_rate
        for operator in goal.proposals.values():
            for estimate in _estimates(operator):
                estimate.future -= rate * settings.discount_rate * (1 - fading) * traced_weight
        for estimate in credit.chosen:
            estimate.weight -= rate * settings.step_size_parameter * chosen_weight

    def _rate(self, estimate: Estimate, error: float) -> float:
        mode = self._settings.decay_mode
        if mode == "normal":
            return self._settings.learning_rate
        if mode == "exp":
            return 1.0 / (estimate.updates + 1.0)
        if mode == "log":
            return 1.0 / (math.log(estimate.updates + 1.0) + 1.0)
        estimate.log_rate += self._settings.meta_learning_rate * error * estimate.momentum
        rate = math.exp(min(estimate.log_rate, _LONGEST_LOG_STEP))
        estimate.momentum = estimate.momentum * max(1.0 - rate, 0.0) + rate * error
        return rate


def _first_best(values: list[float]) -> int:
    best = 0
    for index, value in enumerate(values):
        if value > values[best]:
            best = index
    return best


def _estimates(operator: Wme) -> list[Estimate]:
    found = []
    preference = operator.preferences
    while preference is not None:
        if preference.estimate is not None:
            found.append(preference.estimate)
        preference = preference.next
    return found


def _reward(goal: Goal) -> float:
    """The sum of `^reward-link.reward.value`. As in Soar, only what rules have made counts."""
    total = 0.0
    for link in _values(goal.id, "reward-link", True):
        for reward in _values(link, "reward", False):
            for value in _values(reward, "value", False):
                if isinstance(value, int | float):
                    total += value
    return total


def _values(owner: object, attribute: str, given: bool) -> list[object]:
    slot = owner.slots.get(attribute) if isinstance(owner, Identifier) else None
    return [] if slot is None else [w.value for w in slot.values() if w.present and w.given == given]
