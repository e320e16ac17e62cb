"""The checker: every fault that can be found in an agent's files without running it."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from glob import glob
from itertools import islice
from os.path import exists, expanduser
from pathlib import Path

from sorts.engine.functions import FUNCTIONS
from sorts.engine.loader import read
from sorts.engine.ordering import flattened
from sorts.engine.program import Program
from sorts.engine.syntax import Call, Diagnostic, Position, RuleError, terms
from sorts.errors import UserError, suggestion
from sorts.files import RULES, find_agent, read_text
from sorts.middleware.attachments import Attachments, find_attachments
from sorts.middleware.tunables import Tunable, find_tunables
from sorts.workbench.check.commands import ITINERARIES, CommandChecker
from sorts.workbench.check.conditions import ConditionChecker
from sorts.workbench.check.data_files import NameChecker, line_faults
from sorts.workbench.check.findings import MAX_FINDINGS, Findings
from sorts.workbench.check.flow import SENDER, Flow, TooIntricate
from sorts.workbench.check.original import DIALECTS, original_memory
from sorts.workbench.check.shapes import ANYTHING, Memory, Name, game_memory, without_schema
from sorts.workbench.maps import bundled_types

_TOO_INTRICATE = "there is too much here to follow, so only paths that start at ^io were checked."


@dataclass(frozen=True)
class Report:
    program: Program
    findings: list[Diagnostic]  # the loader's and the checker's, in the order of the source

    @property
    def errors(self) -> list[Diagnostic]:
        return [finding for finding in self.findings if finding.severity == "error"]


def rule_file(player: str) -> Path | None:
    """The main rule file of a PLAYER, or None if it is a bot or Python."""
    prefix, _, rest = player.partition(":")
    if prefix in DIALECTS:
        return Path(expanduser(rest)) if rest else None
    path = find_agent(player)
    return path if path.suffix.lower() == ".soar" else None


def near_file(path: Path) -> str:
    """' Did you mean ...?' for a file that is not there."""
    beside = glob("*", root_dir=path.parent)
    longer = [name for name in beside if Path(name).stem.lower() == path.name.lower()]
    rules = [name for name in longer if name.lower().endswith(".soar")]
    return f" Did you mean {(rules or longer)[0]}?" if longer else suggestion(path.name, beside)


def check(player: str, unit_types: Iterable[str] = (), schema: bool = True) -> Report:
    """Check a rule file, a bundled agent, or `sorts2006:FILE` or `sorts2008:FILE`.

    `unit_types` are allowed besides the bundled ones. Without `schema`, the links may hold anything.
    """
    path = rule_file(player) or Path(player)
    if not exists(path):
        raise UserError(f"{path}: No such file or directory.{near_file(path)}")
    program = read(path)
    dialect = player.partition(":")[0]
    tunables, bad_tunables = _tunables(program)
    attached = find_attachments(program.sources)
    attached.tree({name: tunable.default for name, tunable in tunables.items()})
    if not schema:
        found = _inspect(program, attached, without_schema)
    elif dialect in DIALECTS:
        found = [
            f._replace(severity="warning")
            for f in _inspect(program, attached, partial(original_memory, dialect))
        ]
    else:
        types = dict.fromkeys([*unit_types, *bundled_types()])
        found = _inspect(program, attached, partial(game_memory, types, tunables)) + bad_tunables
        found += islice(line_faults(program, attached), MAX_FINDINGS)
    kernel_only = [finding._replace(severity="warning") for finding in program.kernel_only]
    order = {file: number for number, file in enumerate(program.sources)}
    # Soar loads a call of an unknown function, and fails only when its rule fires.
    unknown = set() if dialect in DIALECTS else _unknown_calls(program) - {f.position for f in kernel_only}
    warnings = [w._replace(severity="error") if w.position in unknown else w for w in program.warnings]
    findings = [*program.errors, *warnings, *kernel_only, *found]
    return Report(program, sorted(findings, key=lambda f: (order.get(f.position.file, 0), f.position)))


def vet(player: str, unit_types: Iterable[str]) -> list[str]:
    """Check a PLAYER before a game. Raises `RuleError`, or returns the warnings that loading won't give."""
    if rule_file(player) is None:
        return []
    report = check(player, unit_types)
    program = report.program
    if report.errors:
        raise RuleError(report.findings, program.sources)
    given = {finding.position for finding in (*program.warnings, *program.kernel_only)}
    return [finding.render(program.sources) for finding in report.findings if finding.position not in given]


def _unknown_calls(program: Program) -> set[Position]:
    found = (term for rule in program.rules.values() for action in rule.actions for term in terms(action))
    return {term.position for term in found if isinstance(term, Call) and term.name not in FUNCTIONS}


def _tunables(program: Program) -> tuple[dict[str, Tunable], list[Diagnostic]]:
    tunables: dict[str, Tunable] = {}
    faults = []
    for file, text in program.sources.items():
        for number, line in enumerate(text.split("\n") if "#@tunable" in text else (), 1):
            try:
                tunables |= find_tunables({"": line})
            except UserError as error:
                position = Position(file, number, line.index("#") + 1, len(line.strip()))
                faults.append(Diagnostic(position, str(error).partition(" ")[2]))
                name = line.split()[1:2]
                tunables |= {word: Tunable(word, 0.0, "") for word in name}
    return tunables, faults[:MAX_FINDINGS]


def _inspect(program: Program, attached: Attachments, memory: Callable[[], Memory]) -> list[Diagnostic]:
    """Passes over the rules until mending the typos found so far uncovers no more."""
    rules, findings, library = list(program.rules.values()), Findings(), _library_files(program)
    unread, mended, following = _unread_writes(program), -1, True
    while mended < len(findings.repairs) and not findings.full:
        mended = len(findings.repairs)
        try:
            flow = Flow(rules, memory(), dict(findings.repairs), following)
        except TooIntricate as limit:
            culprit, following = limit.args[0], False
            findings.rule = culprit.name
            findings.add("warning", culprit.position, _TOO_INTRICATE)
            flow = Flow(rules, memory(), dict(findings.repairs), following)
        flow.strays |= unread
        tested = {
            n for rule in rules for c in flattened(rule.conditions) for n in flow.tested_names(c.attribute)
        }
        commands = CommandChecker(
            flow, findings, tested, SENDER in program.rules, ITINERARIES in program.rules
        )
        names = NameChecker(flow, findings, attached)
        for rule, bindings in zip(rules, flow.bindings, strict=True):
            if rule.position.file in library:  # it tests for whatever an agent might ask of it
                continue
            findings.rule = rule.name
            warn = ":default" not in rule.flags and len(findings.found) < MAX_FINDINGS
            ConditionChecker(flow, findings, warn).check(rule.conditions, bindings)
            commands.check(rule, bindings)
            if warn:
                names.check(rule)
            if findings.full:
                break
    return list(findings.found.values())


def _library_files(program: Program) -> set[str]:
    """The files of the bundled library, wherever they have been copied to."""
    originals = {file: RULES / "lib" / Path(file).name for file in program.sources}
    return {
        file
        for file, path in originals.items()
        if path.is_file() and read_text(path) == program.sources[file]
    }


def _unread_writes(program: Program) -> set[Name]:
    """What the rules that did not load may have written, so that one fault does not raise false alarms."""
    names: set[Name] = set()
    for error in program.errors:
        if not error.rule:
            names.add(ANYTHING)
            continue
        lines = program.sources[error.position.file].split("\n")
        starts = [number for number, line in enumerate(lines) if re.match(r"\s*[sg]p\b", line)]
        first = max((number for number in starts if number < error.position.line), default=0)
        last = min((number for number in starts if number >= error.position.line), default=len(lines))
        names.update(re.findall(r"(?<=[\^.])[\w*-]+", "\n".join(lines[first:last]).rpartition("-->")[2]))
    return names
