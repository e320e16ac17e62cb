"""Source text into the words of commands and the lexemes of rules."""

import re
from array import array
from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate
from typing import Final, NamedTuple

from sorts.engine.interface import Value
from sorts.engine.syntax import Mistake, Position

MAX_WORDS: Final = 200_000

_CONSTITUENT: Final = r"[\w$%&*+\-/:<=>?@]"
_LEXEME: Final = re.compile(
    rf"""(?:[^\S\n]|;|\#[^\n]*|\n(?![^\S\n]*[sg]p\s*\{{))*+
    (?: (?P<float>(?:[+-]?[0-9]+\.[0-9]*|(?:[+-]|(?<!{_CONSTITUENT}|\|))\.[0-9]+)
                  (?:[eE][+-]?[0-9]+)?(?!{_CONSTITUENT}))
      | (?P<word>{_CONSTITUENT}+)
      | (?P<mark>!@|[(){{}}^.,!~])
      | \|(?P<quoted>(?:[^|\\]|\\.)*+)\|
      | "(?P<text>(?:[^"\\]|\\.)*+)"
      | (?P<end>\n|\Z)
      | (?P<stray>.) )""",
    re.VERBOSE | re.DOTALL,
)
_MARKS: Final = frozenset(
    ["+", "-", "-->", "=", "&", "<", ">", "<=", ">=", "<>", "<=>", "<<", ">>", "@", "@+", "@-"]
)
_INTEGER: Final = re.compile(r"[+-]?[0-9]+")
_LIKE_IDENTIFIER: Final = re.compile(r"[A-Za-z][0-9]{1,19}")
_ESCAPE: Final = re.compile(r"\\(.)", re.DOTALL)

_GAP: Final = re.compile(r"(?:[^\S\n]|\\\n)*+")
_BETWEEN_COMMANDS: Final = re.compile(r"(?:[\s;\x1a]|\#[^\n]*)*+")
_BARE_WORD: Final = re.compile(r"[sg]p(?=\{)|[^\s;]+")
_QUOTED_WORD: Final = re.compile(r'"(?:[^"\\]|\\.)*+"', re.DOTALL)
_BRACE: Final = re.compile(r"\\.|[{}]", re.DOTALL)


class Lexeme(NamedTuple):
    kind: str  # constant, variable, text, stray, end, or the mark itself
    value: Value
    position: Position


class Word(NamedTuple):
    text: str
    position: Position


class Source:
    """One file's text, read from front to back."""

    def __init__(self, file: str, text: str) -> None:
        self.file = file
        self.text = text
        self.offset = 0
        self._lines = array("q", accumulate((len(line) + 1 for line in text.split("\n")[:-1]), initial=0))

    def position(self, start: int, end: int) -> Position:
        line = bisect_right(self._lines, start)
        return Position(self.file, line, start - self._lines[line - 1] + 1, end - start)

    def next_command(self) -> Word | None:
        """The first word of the next command."""
        self._skip(_BETWEEN_COMMANDS)
        return self._word() if self.offset < len(self.text) else None

    def arguments(self) -> list[Word]:
        """The remaining words of this command."""
        words = []
        while self.peek() not in ("", "\n", ";", "#"):
            words.append(self._word())
            if len(words) > MAX_WORDS:
                raise self._too_long(words[0].position, "command")
        return words

    def peek(self) -> str:
        self._skip(_GAP)
        return self.text[self.offset : self.offset + 1]

    def rule(self) -> list[Lexeme]:
        """The lexemes between a rule's braces or quotes. A rule left open ends where the next begins."""
        self._skip(_BETWEEN_COMMANDS)
        start = self.offset
        if self.peek() == '"':
            word = self._word()
            # A space stands in for the backslash of an inner quote, so that columns stay true.
            return list(self._lexemes(word.text.replace('\\"', ' "'), 0, start + 1))
        if self.peek() != "{":
            raise Mistake(self.position(start, start + 1), "expected { to begin the rule")
        lexemes, depth = [], 1
        for lexeme in self._lexemes(self.text, start + 1, 0):
            depth += (lexeme.kind == "{") - (lexeme.kind == "}")
            if depth == 0:
                lexemes.append(Lexeme("end", "}", lexeme.position))
                break
            lexemes.append(lexeme)
        _, line, column, width = lexemes[-1].position
        self.offset = self._lines[line - 1] + column - 1 + width
        if depth:
            last = lexemes[-2].position if len(lexemes) > 1 else self.position(start, start + 1)
            lexemes[-1] = Lexeme("unclosed", "", last)
        return lexemes

    def _skip(self, pattern: re.Pattern[str]) -> None:
        found = pattern.match(self.text, self.offset)
        assert found is not None
        self.offset = found.end()

    def _word(self) -> Word:
        start = self.offset
        opening = self.text[start]
        if opening == "{":
            depth = 0
            for brace in _BRACE.finditer(self.text, start):
                depth += (brace[0] == "{") - (brace[0] == "}")
                if depth == 0:
                    self.offset = brace.end()
                    return Word(self.text[start + 1 : self.offset - 1], self.position(start, self.offset))
        elif found := (_QUOTED_WORD if opening == '"' else _BARE_WORD).match(self.text, start):
            self.offset = found.end()
            return Word(found[0][1:-1] if opening == '"' else found[0], self.position(start, self.offset))
        self.offset = len(self.text)
        raise Mistake(self.position(start, start + 1), f"this {opening} is never closed")

    def _too_long(self, position: Position, what: str) -> Mistake:
        """Where it ends is not known, so nothing more of the file is read."""
        self.offset = len(self.text)
        return Mistake(position, f"this {what} is over the limit of {MAX_WORDS:,} words and marks")

    def _lexemes(self, whole: str, start: int, shift: int) -> Iterator[Lexeme]:
        """`whole` begins at `shift` in the file."""
        for count, found in enumerate(_LEXEME.finditer(whole, start)):
            if count > MAX_WORDS:
                raise self._too_long(self.position(start + shift - 1, start + shift), "rule")
            kind = str(found.lastgroup)
            text: str = found[kind]
            quotes = int(kind in ("quoted", "text"))
            position = self.position(shift + found.start(kind) - quotes, shift + found.end())
            if kind == "word":
                yield _classify(text, position)
            elif kind == "mark":
                yield Lexeme(text, text, position)
            elif kind == "float":
                yield Lexeme("constant", float(text), position)
            elif quotes:
                yield Lexeme("constant" if kind == "quoted" else kind, _ESCAPE.sub(r"\1", text), position)
            else:
                yield Lexeme(kind, text, position)
                if kind == "end":
                    return
                if text in ('"', "|"):
                    # Each later one would search the rest of the file again for its partner.
                    yield Lexeme("end", "", position)
                    return


def _classify(word: str, position: Position) -> Lexeme:
    if word in _MARKS:
        return Lexeme(word, word, position)
    if word[0] == "<" and word[-1] == ">":
        return Lexeme("variable", word, position)
    if _INTEGER.fullmatch(word):
        if len(word) > 100 or not -(2**63) <= int(word) < 2**63:
            return Lexeme("huge", word, position)
        return Lexeme("constant", int(word), position)
    if _LIKE_IDENTIFIER.fullmatch(word):
        # Soar reads `x1` as if it named an identifier, and keeps that spelling.
        return Lexeme("constant", f"{word[0].upper()}{int(word[1:])}", position)
    return Lexeme("constant", word, position)
