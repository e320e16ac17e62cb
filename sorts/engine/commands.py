"""The commands of agent files that change settings, in their old and new spellings."""

import math
from collections.abc import Sequence
from typing import Final

from sorts.engine.lexer import Word
from sorts.engine.syntax import Mistake, Schedule, Settings
from sorts.errors import suggestion

MAX_ELABORATIONS: Final = 1_000_000
MAX_GOAL_DEPTH: Final = 10_000

# Soar 9.6 moved most commands under one of these, and kept the old names as aliases.
GROUPS: Final = ("soar", "decide", "production", "output", "load", "wm", "debug")

# fmt: off
_SYNONYMS: Final = {
    "inds": "indifferent-selection", "optimize-attribute": "multi-attributes", "waitsnc": "wait-snc",
    "set-random-seed": "srand", "ex": "excise", "chdir": "cd", "a": "alias", "un": "unalias",
    "learn": "chunk", "l": "chunk", "wma": "activation",
}
# These affect display, timing or a debugger, or chose among behaviours of which Soar 9.6 has only one.
_HARMLESS: Final = frozenset([
    "watch", "w", "trace", "echo", "echo-commands", "print", "p", "pc", "ps", "pwd", "topd", "dirs", "ls", "dir",
    "help", "man", "?", "stats", "st", "matches", "preferences", "pr", "wmes", "varprint", "firing-counts", "fc",
    "memories", "memory-usage", "find", "production-find", "pwatch", "pw", "pbreak", "break", "watch-wmes",
    "warnings", "verbose", "timers", "version", "soarnews", "default-wme-depth", "set-default-depth",
    "print-depth", "agent-writes", "agent-logs", "enabled", "console", "callbacks", "gds-print", "gds_print",
    "explain", "explain-backtraces", "save-backtraces", "chunk-name-format", "max-chunks", "max-dupes",
    "max-nil-output-cycles", "max-memory-usage", "max-dc-time", "max-gp", "gp-max", "stop-phase",
    "set-stop-phase", "keep-all-top-oprefs", "init", "init-soar", "is", "stop", "stop-soar", "ss", "interrupt",
    "internal-symbols", "allocate", "predict", "attribute-preferences-mode", "input-period", "soar8",
    "c", "cs", "ef", "ei", "es", "et", "i", "wt", "file-system",
])
_RUNNING: Final = frozenset(["run", "r", "step", "s", "d", "e", "exit", "quit"])
_REFUSED: Final = frozenset([
    "exec", "tcl", "cli", "save", "log", "clog", "command-to-file", "ctf", "rete-net", "rn", "rete-network",
    "load-library", "library", "capture-input", "replay-input", "percepts", "visualize", "time", "port",
    "edit-production", "system", "shell", "open", "puts", "eval",
])
_BY_HAND: Final = frozenset(["add", "add-wme", "aw", "remove", "remove-wme", "rw", "select"])
_POLICIES: Final = {
    "b": "boltzmann", "g": "epsilon-greedy", "f": "first", "l": "last", "x": "softmax",
    "random": "softmax", "r": "softmax",
}
# fmt: on
_KERNEL_ONLY: Final = {
    "chunk": "chunking",
    "smem": "semantic memory",
    "epmem": "episodic memory",
    "svs": "the spatial visual system (SVS)",
    "activation": "working-memory activation",
}
_SETTINGS: Final = (
    *("max-elaborations", "max-goal-depth", "wait-snc", "srand", "multi-attributes", "o-support-mode"),
    *("indifferent-selection", "numeric-indifferent-mode", "rl"),
)
_RL_CHOICES: Final = {
    "learning-policy": ("sarsa", "q-learning", "on-policy-gq-lambda", "off-policy-gq-lambda"),
    "decay-mode": ("normal", "exp", "log", "delta-bar-delta"),
}
# These concern only chunks and the kernel's own display.
_RL_KERNEL: Final = ("apoptosis", "apoptosis-decay", "apoptosis-thresh", "trace")
_INQUIRIES: Final = (
    "get",
    "g",
    "stats",
    "S",
    "print",
    "p",
    "timers",
    "t",
    "trace",
    "init",
    "i",
    "clear",
    "close",
)
_FILES: Final = ("source", "file", "cd", "pushd", "popd", "excise", "alias", "unalias")
_LEARNING: Final = (
    "always",
    "on",
    "all",
    "enable",
    "e",
    "only",
    "o",
    "flagged",
    "except",
    "E",
    "all-except",
    "unflagged",
)
_NOT_LEARNING: Final = ("never", "off", "none", "disable", "d")
_NAMES: Final = frozenset(
    [*_SYNONYMS, *_HARMLESS, *_RUNNING, *_REFUSED, *_BY_HAND, *_KERNEL_ONLY, *_SETTINGS, *GROUPS, *_FILES]
)


def spelled_out(name: str) -> str:
    """A command's one name, from an older one or from a beginning that no other shares."""
    if name not in _NAMES:
        meant = {_SYNONYMS.get(full, full) for full in _NAMES if full.startswith(name)}
        # As in Soar, `prod` is the command `production`, and not also `production-find`.
        meant = meant.intersection([*GROUPS, "watch", "echo"]) or meant
        name = meant.pop() if len(meant) == 1 and len(name) > 1 else name
    return _SYNONYMS.get(name, name)


class Commands:
    """Applies commands to settings, and keeps track of the mechanisms that only the real kernel has."""

    def __init__(self) -> None:
        self.settings = Settings()
        self.mechanisms: dict[str, Word] = {}  # those switched on, and by which command

    def obey(self, command: Word, arguments: list[Word]) -> str:
        """Returns a warning, if there is one."""
        name = spelled_out(command.text)
        settings = self.settings
        if name in _REFUSED:
            if name in ("tcl", "cli") and [word.text for word in arguments[-1:]] == ["off"]:
                return ""
            raise _refusal(command)
        if name in _BY_HAND:
            raise Mistake(command.position, f"{name} is for a debugger. Write a rule that does the same")
        if name in _RUNNING:
            return f"{name} is ignored: SORTS runs the agent when all its files are loaded"
        if name in _KERNEL_ONLY:
            self._mechanism(name, command, arguments)
        elif name in _HARMLESS or name in GROUPS or (name in _SETTINGS and not arguments):
            pass
        elif name == "max-elaborations":
            settings.max_elaborations = min(_integer(arguments[0], 1), MAX_ELABORATIONS)
        elif name == "max-goal-depth":
            settings.max_goal_depth = min(_integer(arguments[0], 1), MAX_GOAL_DEPTH)
        elif name == "wait-snc":
            settings.wait_snc = _switch(arguments[0])
        elif name == "srand":
            settings.seed = _integer(arguments[0], 0)
        elif name == "multi-attributes":
            settings.multi_attributes[arguments[0].text] = _integer(arguments[1], 0) if arguments[1:] else 10
        elif name == "o-support-mode":
            return "" if arguments[0].text == "4" else "Soar 9.6 has only o-support-mode 4, which is used"
        elif name == "numeric-indifferent-mode":
            mode = _choice(arguments[0], ("sum", "s", "avg", "average", "a"))
            settings.numeric_mode = "sum" if mode[0] == "s" else "avg"
        elif name == "indifferent-selection":
            self._exploration(arguments[0], arguments[1:])
        elif name == "rl":
            self._reinforcement(arguments[0], arguments[1:])
        else:
            known = sorted(
                [*_SETTINGS, *_KERNEL_ONLY, *GROUPS, "sp", "source", "pushd", "popd", "excise", "watch"]
            )
            raise Mistake(command.position, f"unknown command {name[:60]}.{suggestion(name[:60], known)}")
        return ""

    def _exploration(self, option: Word, values: list[Word]) -> None:
        settings = self.settings
        others = (
            "epsilon",
            "e",
            "temperature",
            "t",
            "auto-reduce",
            "a",
            "stats",
            "s",
            "reduction-policy",
            "p",
        )
        name = _choice(option, (*_POLICIES.values(), *_POLICIES, *others, "reduction-rate"))
        if name in ("reduction-policy", "p", "reduction-rate", "r") and len(values) > 1:
            schedule = self._schedule(_choice(values[0], ("epsilon", "temperature")))
            reduction = _choice(values[1], tuple(schedule.rates))
            if name in ("reduction-policy", "p"):
                schedule.reduction = reduction
            elif values[2:]:
                schedule.rates[reduction] = _number(values[2], 1 if reduction == "exponential" else math.inf)
        elif name in _POLICIES or name in _POLICIES.values():
            settings.policy = _POLICIES.get(name, name)
        elif values and name[0] == "a":
            settings.auto_reduce = _switch(values[0])
        elif values and name[0] in "et":
            self._schedule(name).value = _number(values[0], 1 if name[0] == "e" else math.inf)
            if settings.temperature.value == 0:
                raise Mistake(values[0].position, "the temperature must be above 0")

    def _reinforcement(self, option: Word, values: list[Word]) -> None:
        switches = ("on", "enable", "e", "off", "disable", "d")
        asked = _choice(option, ("set", "s", "get", "g", "stats", "S", "trace", "t", *switches))
        if asked in switches:
            self.settings.learning.learning = _switch(option)
        if asked not in ("set", "s"):
            return
        if len(values) != 2:
            raise Mistake(option.position, "expected a setting and its value, as in: rl --set learning on")
        learning, (word, value) = self.settings.learning, values
        names = [*(name.replace("_", "-") for name in vars(learning)), *_RL_KERNEL, "update-log-path"]
        meant = [word.text] if word.text in names else [name for name in names if name.startswith(word.text)]
        if len(meant) != 1:
            raise Mistake(
                word.position, f"rl has no setting {word.text[:60]}.{suggestion(word.text[:60], names)}"
            )
        name, field = meant[0], meant[0].replace("-", "_")
        if name == "update-log-path":
            raise _refusal(word)
        if name in _RL_KERNEL:
            self.settings.kernel_commands.append(["rl", "--set", name, value.text])
        elif name in _RL_CHOICES:
            setattr(learning, field, _choice(value, _RL_CHOICES[name]))
        elif isinstance(getattr(learning, field), bool):
            setattr(learning, field, _switch(value))
        else:
            setattr(learning, field, _number(value, math.inf if name.endswith("tolerance") else 1))
            if learning.eligibility_trace_tolerance == 0:
                raise Mistake(value.position, "the tolerance must be above 0")

    def _schedule(self, name: str) -> Schedule:
        return self.settings.epsilon if name[0] == "e" else self.settings.temperature

    def _mechanism(self, name: str, command: Word, arguments: list[Word]) -> None:
        words = [word.text.lstrip("-") for word in arguments]
        if not words:
            return
        if name == "chunk":
            self._chunking(command, words)
            return
        # The kernel accepts abbreviations, so what is safe is listed, not what writes files.
        option, values = words[0], words[1:]
        if option in ("set", "s") and len(values) == 2:
            if values[0] == "path" or values == ["database", "file"]:
                raise _refusal(arguments[1])
            main_switch = values[0] in ("learning", "activation")
            on = _switch(arguments[2]) if main_switch else None
        elif option in ("enable", "e", "on", "disable", "d", "off") and not values:
            on = option in ("enable", "e", "on")
        elif name == "smem" and option in ("add", "a") and len(values) == 1:
            on = True
        elif option in _INQUIRIES or (name == "svs" and option.endswith("-in-substates")):
            return
        else:
            raise _refusal(arguments[0])
        prefix = ["wm", name] if name == "activation" else [name]
        self.settings.kernel_commands.append([*prefix, *(word.text for word in arguments)])
        self._note(name, command, on)

    def _chunking(self, command: Word, words: list[str]) -> None:
        modes = [word for word in words if word in _LEARNING or word in _NOT_LEARNING]
        if words[0] == "add-osk" and modes:
            self.settings.add_osk = modes[0] in _LEARNING
        elif words[0] in (*modes, "all-levels", "a", "bottom-up", "b") or command.text != "chunk":
            if "bottom-up" in words or "b" in words:
                self.settings.kernel_commands.append(["chunk", "bottom-only", "on"])
            for mode in modes:
                spelled = {"o": "only", "flagged": "only", "E": "except", "all-except": "except"}.get(
                    mode, mode
                )
                if spelled not in ("only", "except"):
                    spelled = "always" if mode in _LEARNING else "never"
                self.settings.kernel_commands.append(["chunk", spelled])
                self._note("chunk", command, mode in _LEARNING)
        elif len(words) > 1 and words[0] != "singleton":
            self.settings.kernel_commands.append(["chunk", *words])

    def _note(self, name: str, command: Word, on: bool | None) -> None:
        if on:
            self.mechanisms.setdefault(_KERNEL_ONLY[name], command)
        elif on is not None:
            self.mechanisms.pop(_KERNEL_ONLY[name], None)


def _refusal(word: Word) -> Mistake:
    return Mistake(
        word.position, f"{word.text} is refused: a rule file never runs a program or writes a file"
    )


def _choice(word: Word, allowed: Sequence[str]) -> str:
    name = word.text.lstrip("-")
    if name not in allowed:
        listed = ", ".join(dict.fromkeys(choice for choice in allowed if len(choice) > 1))
        raise Mistake(word.position, f"expected one of {listed}; found {word.text}")
    return name


def _switch(word: Word) -> bool:
    on = ("on", "enable", "yes", "e")
    return _choice(word, (*on, "off", "disable", "no", "d")) in on


def _integer(word: Word, least: int) -> int:
    if not (word.text.isascii() and word.text.isdigit() and len(word.text) < 20 and int(word.text) >= least):
        raise Mistake(word.position, f"expected a whole number of at least {least}, found {word.text}")
    return int(word.text)


def _number(word: Word, most: float) -> float:
    try:
        number = float(word.text)
    except ValueError:
        number = math.nan
    if not (0 <= number <= most and math.isfinite(number)):
        raise Mistake(word.position, f"expected a number from 0 to {most}, such as 0.5; found {word.text}")
    return number
