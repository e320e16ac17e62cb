"""A program as commands for the real kernel. They are printed from what was checked, never copied from a file."""

import re

from sorts.engine.functions import FUNCTIONS
from sorts.engine.grounding import KERNEL_FUNCTIONS
from sorts.engine.printer import Printer, numbered, quoted
from sorts.engine.syntax import Call, Rule, Settings, Term, is_rl_rule

_HISTORY = re.compile(r"(?:[a-z-]+=[0-9.e+-]+;)+")


def setting_commands(settings: Settings, seed: int) -> list[str]:
    exploration = "decide indifferent-selection"
    lines = [
        "trace 0",
        "soar timers off",
        "soar stop-phase input",
        f"soar max-elaborations {settings.max_elaborations}",
        f"soar max-goal-depth {settings.max_goal_depth}",
        f"soar wait-snc {_switch(settings.wait_snc)}",
        f"chunk add-osk {_switch(settings.add_osk)}",
        f"decide srand {(seed if settings.seed is None else settings.seed) & 0xFFFFFFFF}",
        f"decide numeric-indifferent-mode --{settings.numeric_mode}",
        f"{exploration} --{settings.policy}",
        f"{exploration} --auto-reduce {_switch(settings.auto_reduce)}",
    ]
    for name, schedule in (("epsilon", settings.epsilon), ("temperature", settings.temperature)):
        lines.append(f"{exploration} --{name} {schedule.value}")
        lines.append(f"{exploration} --reduction-policy {name} {schedule.reduction}")
        lines += [
            f"{exploration} --reduction-rate {name} {kind} {rate}" for kind, rate in schedule.rates.items()
        ]
    for name, value in vars(settings.learning).items():
        lines.append(
            f"rl --set {name.replace('_', '-')} {_switch(value) if isinstance(value, bool) else value}"
        )
    for attribute, count in settings.multi_attributes.items():
        lines += [f"production optimize-attribute {quoted(attribute)} {count}"] * (count > 0)
    return lines + [" ".join(map(quoted, words)) for words in settings.kernel_commands]


def rule_command(rule: Rule, writer: str, missing: str) -> str:
    """`writer` and `missing` name the functions that we gave the kernel."""
    has_history = is_rl_rule(rule) and _HISTORY.fullmatch(rule.documentation) is not None
    return f"sp {quoted(_KernelPrinter(writer, missing).rule(rule, has_history))}"


class _KernelPrinter(Printer):
    """Sends what rules write to a function of ours, which keeps it apart from the kernel's messages."""

    def __init__(self, writer: str, missing: str) -> None:
        super().__init__(numbered())
        self._writer = writer
        self._missing = missing

    def term(self, term: Term) -> str:
        if isinstance(term, Call) and term.name in ("write", "log", "trace"):
            shown = term.name != "trace" or term.arguments[:1] in ((0,), (1,))
            arguments = term.arguments[term.name != "write" :] if shown else ()
            term = Call("exec", (self._writer, *arguments), term.position)
        elif isinstance(term, Call) and term.name in ("cmd", "wait"):
            term = Call("exec", (self._writer,), term.position)
        elif isinstance(term, Call) and term.name not in FUNCTIONS and term.name not in KERNEL_FUNCTIONS:
            term = Call("exec", (self._missing, term.name), term.position)
        return super().term(term)


def _switch(on: bool) -> str:
    return "on" if on else "off"
