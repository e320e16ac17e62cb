"""Learned values in a file. It is a rule file, so either engine can also `source` it."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from os import fsync
from os.path import exists, realpath
from pathlib import Path
from typing import Final

from sorts.engine import load
from sorts.engine.estimates import MADE_NAME
from sorts.engine.printer import Printer, essence, numbered
from sorts.engine.program import Program
from sorts.engine.syntax import Diagnostic, Rule, RuleError, is_rl_rule
from sorts.engine.templates import Template
from sorts.errors import UserError
from sorts.files import MAX_FILE_BYTES, read_text

VERSION: Final = 1
_HEADING: Final = re.compile(r"# Values learned with SORTS, version ([0-9]{1,9})\b")
_STALE: Final = "the agent no longer has this rule in this form. Delete it here, or name a new file"


def with_learned(program: Program, rules: Iterable[Rule]) -> Program:
    """The agent as it starts its next episode."""
    learning = replace(program.settings.learning, meta=True)
    return replace(
        program,
        rules=program.rules | {rule.name: rule for rule in rules},
        settings=replace(program.settings, learning=learning),
    )


def require_learning(program: Program) -> None:
    if not program.settings.learning.learning:
        raise UserError(
            f"{next(iter(program.sources))}: this agent learns nothing without `rl --set learning on`."
        )


@contextmanager
def keeping(
    program: Program, path: Path | None
) -> Iterator[tuple[Program, Callable[[Iterable[Rule]], None]]]:
    """The agent with the file's values, and a function that saves new ones. Only one learner has it at a time."""
    if path is None:
        yield program, lambda rules: None
        return
    from filelock import FileLock, Timeout

    require_learning(program)
    _resumed(program, path)  # what is not a file of values gets no lock file beside it
    real = Path(realpath(path))
    lock = FileLock(f"{real}.lock", timeout=0)
    with _writing(path):
        real.parent.mkdir(parents=True, exist_ok=True)
        if real.exists():
            real.open("ab").close()  # replacing it would pass over its being read-only
        try:
            lock.acquire()
        except Timeout:
            raise UserError(f"{path}: another program is learning into this file.") from None
    try:
        yield _resumed(program, path), partial(_save, real)
    finally:
        lock.release()


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise UserError(f"{path}: the learned values cannot be written: {error.strerror}") from None


def _resumed(program: Program, path: Path) -> Program:
    if not exists(path) or not (text := read_text(path)).strip():
        return program
    heading = _HEADING.match(text)
    if heading is None:
        raise UserError(f"{path}:1:1: this is not a file of learned values, and saving would overwrite it.")
    if int(heading[1]) > VERSION:
        raise UserError(f"{path}:1:1: these values are of version {heading[1]}, from a later release.")
    saved = load(path)
    stale = [rule for rule in saved.rules.values() if not _belongs(rule, program)]
    if stale:
        raise RuleError([Diagnostic(rule.position, _STALE, rule.name) for rule in stale[:10]], saved.sources)
    return with_learned(replace(program, sources=program.sources | saved.sources), saved.rules.values())


def _save(path: Path, rules: Iterable[Rule]) -> None:
    """The file is replaced whole, so an interruption leaves the old values or the new."""
    lines = [
        f"# Values learned with SORTS, version {VERSION}. To use them, `source` this file after the agent's rules.",
        "rl --set meta on",
        *(f"\nsp {{{Printer(numbered()).rule(rule, documented=True)}}}" for rule in rules),
    ]
    data = "".join(f"{line}\n" for line in lines).encode()
    if len(data) > MAX_FILE_BYTES:
        raise UserError(f"{path}: the values have outgrown the limit of {MAX_FILE_BYTES >> 20} MB.")
    draft = Path(f"{path}.new")
    with _writing(path):
        with draft.open("wb") as file:
            file.write(data)
            file.flush()
            fsync(file.fileno())
        if path.exists():
            draft.chmod(path.stat().st_mode)
        draft.replace(path)


def _belongs(saved: Rule, program: Program) -> bool:
    if not is_rl_rule(saved):
        return False
    made = MADE_NAME.fullmatch(saved.name)
    template = program.rules.get(made[1]) if made else None
    if template is not None and ":template" in template.flags:
        return Template(template).could_make(saved)
    return saved.name in program.rules and essence(program.rules[saved.name]) == essence(saved)
