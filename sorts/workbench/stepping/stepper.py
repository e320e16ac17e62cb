"""Pauses an agent at its events, and takes commands. It only listens, so stepping never changes a game."""

import signal
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, redirect_stdout, suppress
from typing import Any, Final

from sorts.engine.interface import Engine
from sorts.engine.native import NativeEngine
from sorts.engine.program import Program
from sorts.engine.syntax import Action, Call
from sorts.errors import UsageError, UserError, suggestion
from sorts.events import Listener
from sorts.middleware.schema.commands import COMMANDS
from sorts.workbench.stepping.inspector import Inspector, named, read_count

HELP: Final = """\
step [N]             run N decisions, and stop before the chosen operator is applied
next [N]             run until the Nth operator that is not wait or yield
tick [N]             run to the first decision N ticks from now
run [N]              run N decisions, or else to a breakpoint or the end; Ctrl-C pauses
print                the goal stack
print THING          a rule, an identifier, <s>, <o>, <ts>, in, out, or a path such as in.game
      --depth N      and what it links to
      --internal     each fact with its rule and support
      --rl           the learned values
matches [RULE]       each condition with its count of matches, or else the rules that match
preferences [ID [ATTRIBUTE]]    by default those for the last decision, with their rules
fired                the rules that fired since the last pause
break KIND WHAT      pause at a rule, operator, command, tick or decision; `break refusal`
break                list the breakpoints
delete [N]           remove one breakpoint, or all
quit
A command may be shortened. An empty line repeats the last step, next or tick."""

_ALIASES: Final = {"d": "step", "p": "print", "exit": "quit", "?": "help"}  # besides any unique beginning
_MOVES: Final = ("step", "next", "tick", "run")
_LOOKS: Final = ("print", "matches", "preferences", "fired", "break", "delete", "help", "quit")
_BREAKS: Final = ("rule", "operator", "command", "tick", "decision", "refusal")
_IDLING: Final = ("wait", "yield")


class Stepper:
    """A `Listener`. Give it to the engine, and run that inside `attached`. `then` hears each event first."""

    def __init__(self, then: Listener | None, end_line: Callable[[], object]) -> None:
        self._end_line = end_line  # of what the rules have written
        self._then = then
        self._screen = sys.stdout
        self._inspector: Inspector | None = None
        self._breakpoints: list[tuple[str, str]] = []
        self._move, self._left = "step", 1
        self._last_move = ["step"]
        self._tick: int | None = None
        self._decision: dict[str, Any] = {"number": 0, "state": None}
        self._fired: dict[str, int] = {}
        self._due = ""  # why to pause at the next decision
        self._answers: dict[int, str] = {}

    @contextmanager
    def attached(self, engine: Engine | None, program: Program | None) -> Iterator[None]:
        if not isinstance(engine, NativeEngine) or program is None:
            raise UsageError("--step is for agents written as rules, on the native engine.")
        with suppress(ImportError):
            import readline  # noqa: F401  importing it gives the prompt a history
        self._inspector, self._program = Inspector(engine, program), program
        for name, rule in program.rules.items():
            calls = [action.name for action in rule.actions if isinstance(action, Call)]
            self._breakpoints += [("rule", name)] * (":interrupt" in rule.flags or "interrupt" in calls)
        before = signal.signal(signal.SIGINT, self._interrupt)
        try:
            self._pause("Paused before the first decision. Type help for the commands.")
            yield
            self._pause("The run has ended. Look around, or step to finish.")
        finally:
            signal.signal(signal.SIGINT, before)

    def __call__(self, kind: str, event: dict[str, Any]) -> None:
        if self._then is not None:
            self._then(kind, event)
        if self._inspector is None:
            return
        if kind == "tick":
            self._tick = event["tick"]
            self._left -= self._move == "tick"
            self._due = self._hit("tick", self._tick) or self._due
        elif kind == "decision":
            self._decided(event)
        elif kind == "firing" and event["rule"] is not None:
            self._fired[event["rule"]] = self._fired.get(event["rule"], 0) + 1
            if reason := self._hit("rule", event["rule"]):
                self._pause(f"{reason}{self._when()} {event['rule']} fires in {event['state']}")
        elif kind == "command" and self._answers.get(event["node"]) != event["status"]:
            self._answered(event)

    def _decided(self, event: dict[str, Any]) -> None:
        self._decision, name = event, event["winner_name"]
        is_work = event["winner"] is not None and name not in _IDLING
        self._left -= self._move == "step" or (self._move == "next" and is_work)
        reason = self._due or self._hit("operator", name) or self._hit("decision", event["number"])
        if reason or self._left <= 0:
            self._pause(f"{reason}{self._when()} {_outcome(event)}")

    def _answered(self, event: dict[str, Any]) -> None:
        is_new = event["node"] not in self._answers
        self._answers[event["node"]] = event["status"]
        reason = self._hit("command", event["name"]) * is_new
        if reason := reason or self._hit("refusal", "") * (event["status"] in ("refused", "failed")):
            answer = " ".join(filter(None, (event["status"], event["reason"], event["parameter"])))
            self._pause(f"{reason}{self._when()} {event['name']}: {answer}")

    def _hit(self, kind: str, what: object) -> str:
        point = (kind, str(what))
        return f"Breakpoint {self._breakpoints.index(point) + 1}. " if point in self._breakpoints else ""

    def _when(self) -> str:
        return f"{'' if self._tick is None else f'tick {self._tick}, '}decision {self._decision['number']}:"

    def _interrupt(self, *_: object) -> None:
        if self._due == "Interrupted. ":  # a second time, so no decision is coming
            raise KeyboardInterrupt
        self._due = "Interrupted. "

    # The prompt

    def _pause(self, heading: str) -> None:
        self._end_line()
        self._say([heading])
        while True:
            words = self._read().split() or self._last_move
            try:
                if self._obey(_spell_out(words[0]), words[1:]):
                    break
            except UserError as error:
                self._say([str(error)])
        self._fired, self._due = {}, ""

    def _read(self) -> str:
        running = signal.signal(signal.SIGINT, signal.default_int_handler)
        try:
            with redirect_stdout(self._screen):
                line = input("soar> ")
        except EOFError:
            line = "quit"
        finally:
            signal.signal(signal.SIGINT, running)
        self._say([line] * (not sys.stdin.isatty()))
        return line

    def _obey(self, command: str, words: list[str]) -> bool:
        """True if the agent is to run on."""
        assert self._inspector is not None
        if command in _MOVES:
            count = read_count(" ".join(word for word in words if word != "-d") or "1")
            self._move = command if command != "run" else "step" if words else "run"
            self._left = count
            if command != "run":
                self._last_move = [command, *words]
            return count > 0
        match command:
            case "print":
                self._say(self._inspector.print(words))
            case "matches":
                self._say(self._inspector.matches(words))
            case "preferences":
                self._say(self._inspector.preferences(words, self._decision["state"]))
            case "fired":
                self._say(
                    [f"{count:>5}  {rule}" for rule, count in self._fired.items()] or ["None has fired."]
                )
            case "break" | "delete":
                (self._add_breakpoint if command == "break" else self._delete_breakpoint)(words)
                listed = [f"{n}. {' '.join(point)}".rstrip() for n, point in enumerate(self._breakpoints, 1)]
                self._say(listed or ["There are no breakpoints."])
            case "help":
                self._say([HELP])
            case "quit":
                raise SystemExit(0)
            case _:
                raise UsageError(
                    f"There is no command {command}.{suggestion(command, _MOVES + _LOOKS)} Try help."
                )
        return False

    def _add_breakpoint(self, words: list[str]) -> None:
        assert self._inspector is not None
        if not words:
            return
        kind, *rest = words if words[0] in _BREAKS else ["rule", *words]
        what = " ".join(rest)
        if bool(what) == (kind == "refusal"):
            raise UsageError(
                "Write break rule|operator|command NAME, break tick|decision N, or break refusal."
            )
        if kind == "rule":
            self._inspector.rule(what)
        elif kind in ("tick", "decision"):
            what = str(read_count(what))
        elif kind != "refusal":
            actions = (action for rule in self._program.rules.values() for action in rule.actions)
            words = [
                str(a.value) for a in actions if isinstance(a, Action) and isinstance(a.value, str | int)
            ]
            known = list(COMMANDS) if kind == "command" else words
            if what not in known:
                raise UsageError(f"There is no {kind} {what}.{suggestion(what, known)}")
        self._breakpoints += [(kind, what)] * ((kind, what) not in self._breakpoints)

    def _delete_breakpoint(self, words: list[str]) -> None:
        number = read_count(" ".join(words)) if words else None
        if number is not None and not 1 <= number <= len(self._breakpoints):
            raise UsageError(f"There is no breakpoint {number}.")
        self._breakpoints = [point for n, point in enumerate(self._breakpoints, 1) if number not in (None, n)]

    def _say(self, lines: Iterable[str]) -> None:
        for line in lines:
            print(line, file=self._screen, flush=True)


def _spell_out(word: str) -> str:
    begun = [command for command in _MOVES + _LOOKS if command.startswith(word)]
    return _ALIASES.get(word, begun[0] if len(begun) == 1 else word)


def _outcome(decision: dict[str, Any]) -> str:
    stack = decision["stack"]
    if decision["winner"] is not None:
        above = "".join(f"{state['operator_name'] or state['id']} > " for state in stack[:-1])
        return f"{above}O: {named(decision['winner'], decision['winner_name'])}"
    if stack[-1]["id"] != decision["state"]:
        return f"==>S: {named(stack[-1]['id'], decision['impasse'])}"
    return "waiting, as no operator can be chosen"
