"""Constants in working memory are plain ints, floats and interned strings. Unlike in Python, 1 is not 1.0."""

import sys
from typing import Final

OPERATOR: Final = sys.intern("operator")
# The slot that holds `^operator <o> +`. No rule file can spell it.
PROPOSED: Final = sys.intern("operator\0+")

# The fields of a fact.
VALUE: Final = 0
ATTRIBUTE: Final = 1
ID: Final = 2
FIELDS: Final = 3

# Preferences, as bits.
ACCEPTABLE: Final = 1
REQUIRE: Final = 2
REJECT: Final = 4
PROHIBIT: Final = 8
BEST: Final = 16
WORST: Final = 32
INDIFFERENT: Final = 64
BETTER: Final = 128
WORSE: Final = 256
BINARY_INDIFFERENT: Final = 512
NUMERIC: Final = 1024

UNARY: Final = {
    "+": ACCEPTABLE,
    "!": REQUIRE,
    "-": REJECT,
    "~": PROHIBIT,
    ">": BEST,
    "<": WORST,
    "=": INDIFFERENT,
}
BINARY: Final = {">": BETTER, "<": WORSE, "=": BINARY_INDIFFERENT}


class LimitError(Exception):
    """The agent has outgrown a limit, and cannot go on."""


def symbol(value: object) -> object:
    return sys.intern(value) if isinstance(value, str) else value


def same(a: object, b: object) -> bool:
    if a is b:
        return True
    if isinstance(a, int):
        return isinstance(b, int) and a == b
    return type(a) is float and type(b) is float and a == b


def key(value: object) -> object:
    """The symbol as a dictionary key."""
    return (value,) if type(value) is float else value


def text(value: object) -> str:
    """As `write` prints it."""
    return f"{value:.6f}" if isinstance(value, float) else str(value)
