"""Finds where rules and their data files fail to meet."""

import re
from collections.abc import Iterator
from pathlib import Path

from sorts.engine.program import Program
from sorts.engine.syntax import Diagnostic, Position, Rule
from sorts.files import RULES
from sorts.middleware.attachments import READERS, Attachments
from sorts.workbench.check.findings import Findings, nearest
from sorts.workbench.check.flow import Flow, values_of, writes

_DIRECTIVE = re.compile(r"[ \t]*(#([ \t]*)@([\w-]+))")
_KINDS = (*READERS, "tunable")
_DIRECTIVE_OF = {"formation": "formation", "template": "base"}


def line_faults(program: Program, attached: Attachments) -> Iterator[Diagnostic]:
    """Lines that look as if they name a file but are only comments, and a line that is missing."""
    for file, text in program.sources.items():
        for number, line in enumerate(text.split("\n"), 1):
            found = _DIRECTIVE.match(line)
            if found and (found[2] or found[3].lower() not in _KINDS) and (near := nearest(found[3], _KINDS)):
                position = Position(file, number, found.start(1) + 1, len(found[1]))
                yield Diagnostic(position, f"this is only a comment. Did you mean #@{near}?", "", "warning")
    main = next(iter(program.sources), "")
    needs_tree = "strategy*propose*opening" in program.rules and Path(main).resolve().parent != RULES / "lib"
    if needs_tree and not attached.of("strategies"):
        message = "lib/strategy.soar has no tree to play from. Add the line: #@strategies FILE"
        yield Diagnostic(Position(main, 1, 1, 1), message, "", "warning")


class NameChecker:
    """Warns of a formation or a template that may reach a command, and that no file defines."""

    def __init__(self, flow: Flow, findings: Findings, attached: Attachments) -> None:
        self._findings = findings
        self._known = {
            "formation": ["none", *attached.of("formation")],
            "template": [name for file in attached.of("base").values() for name in file.by_name],
        }
        self._sent = {
            name: values_of(
                (
                    shape
                    for shape in flow.memory.commands.values()
                    if shape.command and any(taken.name == name for taken in shape.command.parameters)
                ),
                [name],
            )
            for name in self._known
        }

    def check(self, rule: Rule) -> None:
        for action in writes(rule):
            name, value = action.attribute, action.value
            if not isinstance(name, str) or not isinstance(value, str) or name not in self._known:
                continue
            known = self._known[name]
            if value in self._sent[name] and value not in known:
                near = nearest(value, known)
                message = f"no {name} {value} is loaded, so its command will be refused. " + (
                    f"Did you mean {near}?" if near else f"Load it with `#@{_DIRECTIVE_OF[name]} FILE`."
                )
                message += f" There are: {', '.join(known)}." if known else ""
                self._findings.add("warning", action.value_position, message)
