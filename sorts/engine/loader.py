"""Reads an agent's files into a program, and reports every fault in one pass."""

import os
import re
from collections.abc import Iterable, Iterator
from itertools import product
from math import prod
from pathlib import Path
from typing import Final

from sorts.engine.commands import GROUPS, Commands, spelled_out
from sorts.engine.grounding import Grounding
from sorts.engine.lexer import Lexeme, Source, Word
from sorts.engine.parser import CURLY_QUOTES, Parser
from sorts.engine.printer import essence
from sorts.engine.program import Program
from sorts.engine.syntax import Diagnostic, Mistake, Position, Rule, is_rl_rule, sole_referent
from sorts.errors import UserError
from sorts.files import RULES, read_text

MAX_ERRORS: Final = 100
MAX_WARNINGS: Final = 1000
MAX_SOURCE_DEPTH: Final = 50
MAX_SOURCED: Final = 10_000
MAX_CHARACTERS: Final = 32 * 2**20
MAX_GENERATED: Final = 20_000

_NEXT_COMMAND: Final = re.compile(r"^[ \t]*+(?:[a-z#]|\Z)", re.MULTILINE)
_KINDS: Final = {
    "a": "all",
    "n": "never-fired",
    "t": "task",
    "d": "default",
    "c": "chunks",
    "u": "user",
    "T": "templates",
    "r": "rl",
}


def read(path: Path) -> Program:
    """The program, with the rules that are sound and the errors of those that are not."""
    loader = _Loader()
    loader.source(path, read_text(path))
    program = loader.program
    program.settings = loader.commands.settings
    for mechanism, command in loader.commands.mechanisms.items():
        program.kernel_only.append(_needs_kernel(command.position, mechanism))
    return program


def _needs_kernel(position: Position, what: str, rule: str = "") -> Diagnostic:
    return Diagnostic(position, f"{what} needs the real Soar kernel: run with --engine soar", rule)


class _Loader:
    def __init__(self) -> None:
        self.program = Program()
        self.commands = Commands()
        self._open: list[Path] = []  # the files being read, outermost first
        self._folder = Path()
        self._pushed: list[Path] = []
        self._aliases: dict[str, list[str]] = {}
        self._essences: dict[str, list[str]] = {}  # to the names of the rules that have it
        self._essence_of: dict[str, str] = {}
        # A library is sourced by many files, but parsed once: each sound rule and its end, by where it starts.
        self._parsed: dict[Position, tuple[Rule, str, int]] = {}
        self._files = 0
        self._characters = 0

    def source(self, path: Path, text: str) -> None:
        self.program.sources[str(path)] = text
        source = Source(str(path), text)
        outer, self._folder = self._folder, path.parent
        self._open.append(path.resolve())
        while len(self.program.errors) < MAX_ERRORS:
            try:
                command = source.next_command()
                if command is None:
                    break
                if command.text in ("sp", "gp"):
                    self._define(command, source)
                else:
                    self._obey(command, source.arguments())
            except Mistake as mistake:
                self.program.errors.append(Diagnostic(mistake.position, mistake.message))
        self._open.pop()
        self._folder = outer

    def _warn(self, position: Position, message: str, rule: str = "") -> None:
        if len(self.program.warnings) < MAX_WARNINGS:
            self.program.warnings.append(Diagnostic(position, message, rule, "warning"))

    # Rules

    def _define(self, command: Word, source: Source) -> None:
        if command.position in self._parsed:
            rule, its_essence, source.offset = self._parsed[command.position]
            self._keep(rule, its_essence)
            return
        start = source.offset - len(command.text)
        lexemes = source.rule()
        text = source.text[start : source.offset]
        variants: Iterable[list[Lexeme]] = [lexemes]
        if command.text == "gp":
            parts = _choices(lexemes)
            self._spend(command, len(text) * (prod(map(len, parts)) - 1))
            variants = _variants(lexemes[0], parts)
        for variant in variants:
            found = self._parse(variant, text)
            if found is None:
                # What is left of a rule with too many closing braces would only give more errors.
                rest = _NEXT_COMMAND.search(source.text, source.offset)
                source.offset = rest.start() if rest else len(source.text)
                return
            its_essence = essence(found)
            self._keep(found, its_essence)
            if command.text == "sp":
                self._parsed[command.position] = found, its_essence, source.offset

    def _parse(self, lexemes: list[Lexeme], text: str) -> Rule | None:
        program = self.program
        parser = Parser(lexemes)
        try:
            grounding = Grounding(parser.rule(text))
        except Mistake as mistake:
            program.errors.append(Diagnostic(mistake.position, mistake.message, parser.name))
            return None
        rule = grounding.rule
        for position, message in parser.warnings:
            self._warn(position, message, rule.name)
        errors = [found for found in grounding.diagnostics if found.severity == "error"]
        for found in grounding.diagnostics:
            if found.severity == "warning":
                self._warn(found.position, found.message, rule.name)
        program.kernel_only += [_needs_kernel(at, what, rule.name) for at, what in grounding.kernel_only]
        program.errors += errors[: MAX_ERRORS - len(program.errors)]
        return None if errors else rule

    def _keep(self, rule: Rule, its_essence: str) -> None:
        rules = self.program.rules
        alike = self._essences.setdefault(its_essence, [])
        earlier = rules.get(rule.name)
        if earlier is not None:
            revalued = is_rl_rule(rule) and rule.name in alike
            if earlier.position != rule.position and not revalued:
                self._warn(rule.position, f"this replaces the rule at {earlier.position}", rule.name)
            self._excise(rule.name)
        # Unless `chunk-stop` is off, Soar takes rules that differ only in their value to be the same.
        any_value = self.commands.settings.learning.chunk_stop
        twin = next((name for name in alike if any_value or _same_value(rules[name], rule)), None)
        if twin is None:
            rules[rule.name] = rule
            alike.append(rule.name)
            self._essence_of[rule.name] = its_essence
        else:
            self._warn(rule.position, f"ignored, because it is a duplicate of {twin}", rule.name)

    def _excise(self, name: str) -> None:
        del self.program.rules[name]
        self._essences[self._essence_of.pop(name)].remove(name)

    def _excise_each(self, arguments: list[Word]) -> None:
        rules = self.program.rules
        for word in arguments:
            if word.text.startswith("-"):
                option = word.text.lstrip("-")
                kinds = [option] if word.text.startswith("--") or option in _KINDS.values() else list(option)
                chosen = [name for name in rules if any(_is_of_kind(rules[name], kind) for kind in kinds)]
            elif word.text in rules:
                chosen = [word.text]
            else:
                raise Mistake(word.position, f"there is no rule {word.text} to excise")
            for name in chosen:
                self._excise(name)

    # Commands

    def _obey(self, command: Word, arguments: list[Word]) -> None:
        words = [Word(text, command.position) for text in self._aliases.get(command.text, [command.text])]
        command, arguments = words[0], words[1:] + arguments
        if spelled_out(command.text) in GROUPS and arguments:
            command, arguments = arguments[0]._replace(text=arguments[0].text.lstrip("-")), arguments[1:]
        name = spelled_out(command.text)
        if name in ("source", "file"):
            self._include(command, [word for word in arguments if not word.text.startswith("-")])
        elif name == "cd" and not arguments:
            pass
        elif name in ("cd", "pushd"):
            folder = self._find(_only(command, arguments), "folder")
            self._pushed += [self._folder] * (name == "pushd")
            self._folder = folder
        elif name == "popd":
            if not self._pushed:
                raise Mistake(command.position, "popd has no pushd before it")
            self._folder = self._pushed.pop()
        elif name == "excise":
            self._excise_each(arguments)
        elif name in ("alias", "unalias"):
            texts = [word.text for word in arguments]
            if name.startswith("un") or (texts and texts[0].startswith("-")):
                self._aliases.pop(texts[-1] if texts else "", None)
            elif len(texts) > 1:
                self._aliases[texts[0]] = texts[1:]
        elif warning := self.commands.obey(command, arguments):
            self._warn(command.position, warning)

    def _include(self, command: Word, arguments: list[Word]) -> None:
        word = _only(command, arguments)
        path = self._find(word, "file")
        if path.resolve() in self._open:
            raise Mistake(word.position, f"{word.text} sources itself")
        if len(self._open) >= MAX_SOURCE_DEPTH:
            raise Mistake(word.position, f"source is nested over the limit of {MAX_SOURCE_DEPTH} files")
        self._files += 1
        self._spend(word, 0)
        try:
            text = self.program.sources.get(str(path)) or read_text(path)
        except UserError as error:
            raise Mistake(word.position, str(error)) from None
        self._spend(word, len(text))
        self.source(path, text)

    def _spend(self, word: Word, characters: int) -> None:
        self._characters += characters
        if self._files > MAX_SOURCED or self._characters > MAX_CHARACTERS:
            limits = f"{MAX_SOURCED:,} files and {MAX_CHARACTERS // 2**20} MB"
            raise Mistake(word.position, f"the agent is over the limits of {limits}")

    def _find(self, word: Word, kind: str) -> Path:
        """Beside the file that names it, or else among the bundled rules."""
        name = word.text.replace("\\", "/")
        for folder in (self._folder, RULES):
            path = os.path.normpath(folder / name)
            if os.path.isfile(path) if kind == "file" else os.path.isdir(path):
                return Path(path)
        hint = " Use straight quotes, not curly ones." if name.startswith(tuple(CURLY_QUOTES)) else ""
        raise Mistake(
            word.position, f"there is no {kind} {word.text[:200]} in {self._folder.resolve()}.{hint}"
        )


def _same_value(one: Rule, other: Rule) -> bool:
    value = sole_referent(one)
    return not isinstance(value, int | float) or repr(value) == repr(sole_referent(other))


def _only(command: Word, arguments: list[Word]) -> Word:
    """The one path that a command takes. It may have spaces, even without quotes."""
    if not arguments:
        raise Mistake(command.position, f"{command.text} needs a path")
    return Word(" ".join(word.text for word in arguments), arguments[0].position)


def _is_of_kind(rule: Rule, kind: str) -> bool:
    """Whether `excise --KIND` takes this rule."""
    own = next((flag[1:] for flag in (":default", ":chunk", ":template") if flag in rule.flags), "user")
    kind = _KINDS.get(kind, kind)
    return (
        kind in ("all", "never-fired", "task")
        or own == kind.rstrip("s")
        or (kind == "rl" and is_rl_rule(rule))
    )


def _choices(lexemes: list[Lexeme]) -> list[list[Lexeme]]:
    """What may stand at each place after the name in `gp`: one lexeme, or those of a list `[a b c]`."""
    parts: list[list[Lexeme]] = []
    inside = False
    for lexeme in lexemes[1:]:
        if lexeme.kind == "stray" and lexeme.value in ("[", "]"):
            inside = lexeme.value == "["
            parts += [[]] * inside
        elif inside:
            parts[-1].append(lexeme)
        else:
            parts.append([lexeme])
    if inside or not parts or not 0 < prod(map(len, parts)) <= MAX_GENERATED:
        raise Mistake(lexemes[0].position, f"gp needs closed brackets that make 1 to {MAX_GENERATED:,} rules")
    return parts


def _variants(name: Lexeme, parts: list[list[Lexeme]]) -> Iterator[list[Lexeme]]:
    """One rule for each way to pick. As in Soar, the first list changes fastest."""
    for number, rest in enumerate(product(*reversed(parts)), 1):
        yield [name._replace(value=f"{name.value}*{number}"), *reversed(rest)]
