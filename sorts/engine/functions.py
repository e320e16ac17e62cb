"""The functions that actions can call."""

import math
import re
import sys
from collections.abc import Callable
from datetime import datetime
from typing import Final, final

from sorts.engine.exploration import Chance
from sorts.engine.records import Identifier
from sorts.engine.symbols import LimitError, key, same, text

MAX_SYMBOL_LENGTH: Final = 100_000
LONG_SYMBOL: Final = 500
MAX_LONG_TEXT: Final = 200_000_000

_LEADING_INTEGER: Final = re.compile(r"\s*[+-]?[0-9]{1,30}")
_LEADING_FLOAT: Final = re.compile(r"\s*[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?")
# The kernel's own, shorter value. Headings are truncated, so the last digits show.
_PI: Final = 3.141592653589


@final
class Context:
    """What functions may know and change, besides their arguments."""

    def __init__(
        self, chance: Chance, output: Callable[[str], object] | None, constants: set[object]
    ) -> None:
        self.chance = chance
        self.output = output
        self.constants = constants
        self.decisions = 0
        self.symbols_made = 1
        self.long_text = 0  # characters in all the long symbols that rules have made
        self.missing: set[str] = set()  # the functions that were called, and do not exist
        self.halted = False
        self.interrupted = False


@final
class Function:
    """An arity of -1 allows any number of arguments."""

    def __init__(self, arity: int, code: Callable[[Context, list[object]], object], gives_value: bool = True):
        self.arity = arity
        self.code = code
        self.gives_value = gives_value


# Arithmetic. A function that cannot give a value raises ValueError or ArithmeticError.


def _float(value: object) -> float:
    if isinstance(value, float):
        return value
    if isinstance(value, int):
        return float(value)
    raise ValueError(f"{text(value)} is not a number")


def _integer(value: object) -> int:
    if isinstance(value, int):
        return value
    raise ValueError(f"{text(value)} is not an integer")


def _truncated(value: object) -> int:
    return value if isinstance(value, int) else _wrapped(int(_float(value)))


def _wrapped(number: int) -> int:
    """As a 64-bit integer."""
    return number if -(1 << 60) < number < 1 << 60 else (number + (1 << 63)) % (1 << 64) - (1 << 63)


def _quotient(a: int, b: int) -> int:
    """Rounded toward zero."""
    return a // b if (a < 0) == (b < 0) else -(-a // b)


def _plus(_: Context, arguments: list[object]) -> object:
    total: object = 0
    for x in arguments:
        total = (
            _wrapped(total + x)
            if isinstance(total, int) and isinstance(x, int)
            else _float(total) + _float(x)
        )
    return total


def _minus(_: Context, arguments: list[object]) -> object:
    if not arguments:
        raise ValueError("there is nothing to subtract from")
    total: object = arguments[0] if len(arguments) > 1 else 0
    for index in range(1 if len(arguments) > 1 else 0, len(arguments)):
        x = arguments[index]
        total = (
            _wrapped(total - x)
            if isinstance(total, int) and isinstance(x, int)
            else _float(total) - _float(x)
        )
    return total


def _times(_: Context, arguments: list[object]) -> object:
    total: object = 1
    for x in arguments:
        total = (
            _wrapped(total * x)
            if isinstance(total, int) and isinstance(x, int)
            else _float(total) * _float(x)
        )
    return total


def _divide(_: Context, arguments: list[object]) -> object:
    if not arguments:
        raise ValueError("there is nothing to divide")
    total = _float(arguments[0]) if len(arguments) > 1 else 1.0
    for x in arguments[1:] or arguments:
        total /= _float(x)
    return total


def _mod(_: Context, arguments: list[object]) -> object:
    a, b = _integer(arguments[0]), _integer(arguments[1])
    return a - b * _quotient(a, b)


def _extreme(arguments: list[object], greatest: bool) -> object:
    if all(isinstance(x, int) for x in arguments):
        integers = [_integer(x) for x in arguments] or [0]
        return max(integers) if greatest else min(integers)
    numbers = [_float(x) for x in arguments]
    return max(numbers) if greatest else min(numbers)


def _abs(_: Context, arguments: list[object]) -> object:
    x = arguments[0]
    return _wrapped(abs(x)) if isinstance(x, int) else abs(_float(x))


def _sqrt(_: Context, arguments: list[object]) -> object:
    x = _float(arguments[0])
    return math.sqrt(x) if x >= 0 else math.nan


def _to_int(_: Context, arguments: list[object]) -> object:
    x = arguments[0]
    if not isinstance(x, str):
        return _truncated(x)
    found = _LEADING_INTEGER.match(x)
    return _wrapped(int(found[0])) if found else 0


def _to_float(_: Context, arguments: list[object]) -> object:
    x = arguments[0]
    if not isinstance(x, str):
        return _float(x)
    found = _LEADING_FLOAT.match(x)
    return float(found[0]) if found else 0.0


def _nearest(number: int, step: int) -> int:
    half = _quotient(step, 2)
    return step * _quotient(number - half if number < 0 else number + half, step)


def _round_off(_: Context, arguments: list[object]) -> object:
    number, step = _float(arguments[0]), arguments[1]
    if isinstance(step, int):
        return _wrapped(_nearest(int(number), step))
    return _nearest(int(number * 10), int(_float(step) * 10)) / 10


def _round_off_heading(context: Context, arguments: list[object]) -> object:
    heading = _round_off(context, arguments)
    if isinstance(heading, int):
        return 180 - (180 - heading) % 360
    return _float(heading) - 360 * math.ceil((_float(heading) - 180) / 360)


def _heading(_: Context, arguments: list[object]) -> object:
    """In whole degrees, clockwise from the y axis."""
    x, y, to_x, to_y = [_truncated(argument) for argument in arguments]
    angle = math.atan2(to_y - y, to_x - x) - _PI / 2
    angle = 2 * _PI - (angle + 2 * _PI if angle < 0 else angle)
    return 180 - (180 - int((angle - 2 * _PI if angle > _PI else angle) * 180 / _PI)) % 360


def _range(_: Context, arguments: list[object]) -> object:
    x, y, to_x, to_y = [_float(argument) for argument in arguments]
    return _truncated(math.sqrt((x - to_x) * (x - to_x) + (y - to_y) * (y - to_y)))


def _extrapolate(arguments: list[object], along_x: bool) -> object:
    start, heading, speed, time = [_integer(argument) for argument in arguments]
    angle = heading * _PI / 180
    way = speed * time * (math.sin(angle) if along_x else -math.cos(angle))
    return _wrapped(start + int(way + math.copysign(0.5, way)))


def _dice(_: Context, arguments: list[object]) -> object:
    """The chance that the number of dice showing one face is eq, ne, lt, gt, le or ge a count."""
    dice, sides, count = [_truncated(argument) for argument in arguments[:3]]
    signs = {"eq": [0], "ne": [-1, 1], "lt": [-1], "gt": [1], "le": [-1, 0], "ge": [0, 1]}.get(
        text(arguments[3])
    )
    if signs is None or sides < 1 or not 0 <= dice <= 1000:
        raise ValueError("it takes up to 1000 dice, their sides, a count, and eq, ne, lt, gt, le or ge")
    shown = [n for n in range(dice + 1) if int(n > count) - int(n < count) in signs]
    chance = float(sum([math.comb(dice, n) * (sides - 1) ** (dice - n) for n in shown]) / sides**dice)
    return chance if chance > 0.00001 else 0.0


def _random_integer(context: Context, arguments: list[object]) -> object:
    most = _truncated(arguments[0]) if arguments else 0
    return context.chance.up_to(most & 0xFFFFFFFF if most > 0 else 0xFFFFFFFF)


def _random_float(context: Context, arguments: list[object]) -> object:
    most = _float(arguments[0]) if arguments else 0.0
    return context.chance.fraction() * (most if most > 0 else 1.0)


# Sets


def _made_values(owner: object) -> list[object]:
    if not isinstance(owner, Identifier):
        raise ValueError(f"{text(owner)} is not an identifier")
    return [wme.value for wme in owner.entries() if wme.present and not wme.given and wme.slot.goal is None]


def _members(arguments: list[object]) -> list[object]:
    """The values that rules put at the end of a path of attributes."""
    if len(arguments) < 2 or not isinstance(arguments[0], Identifier):
        raise ValueError("it takes an identifier and one or more attributes")
    found = arguments[:1]
    for attribute in arguments[1:]:
        slots = [owner.slots.get(key(attribute)) for owner in found if isinstance(owner, Identifier)]
        found = [w.value for s in slots if s is not None for w in s.values() if w.present and not w.given]
    return found


def _statistic(reduce: Callable[[list[float]], float]) -> Function:
    def code(_: Context, arguments: list[object]) -> object:
        numbers = [_float(x) for x in _members(arguments) if isinstance(x, int | float)]
        return reduce(numbers) if numbers else "NaN"

    return Function(-1, code)


def _deviation(numbers: list[float]) -> float:
    mean = sum(numbers) / len(numbers)
    return math.sqrt(sum([(x - mean) * (x - mean) for x in numbers]) / len(numbers))


# Text and control


def _joined(arguments: list[object]) -> str:
    joined = "".join([text(argument) for argument in arguments])
    if len(joined) > MAX_SYMBOL_LENGTH:
        raise LimitError(f"a symbol has over {MAX_SYMBOL_LENGTH:,} characters")
    return joined


def _concat(context: Context, arguments: list[object]) -> str:
    joined = _joined(arguments)
    if len(joined) > LONG_SYMBOL:
        context.long_text += len(joined)
        if context.long_text > MAX_LONG_TEXT:
            raise LimitError(f"the rules have made over {MAX_LONG_TEXT:,} characters of long symbols")
    return joined


def _write(context: Context, arguments: list[object]) -> object:
    if context.output is not None:
        context.output(_joined(arguments))
    return None


def _string(value: object) -> str:
    if isinstance(value, str):
        return value
    raise ValueError(f"{text(value)} is not text")


def _make_constant_symbol(context: Context, arguments: list[object]) -> object:
    prefix = _concat(context, arguments) if arguments else "constant"
    name = ""
    while not name or name in context.constants:
        name = f"{prefix}{context.symbols_made}"
        context.symbols_made += 1
    return name


def _accept(_: Context, arguments: list[object]) -> object:
    """The first word that the user types."""
    for line in sys.stdin:
        for word in line.split():
            if _LEADING_INTEGER.fullmatch(word):
                return _wrapped(int(word))
            return float(word) if _LEADING_FLOAT.fullmatch(word) else word
    raise ValueError("standard input has ended")


def _halt(context: Context, _: list[object]) -> object:
    context.halted = True
    return None


def _interrupt(context: Context, _: list[object]) -> object:
    context.interrupted = True
    return None


def _nothing(_: Context, arguments: list[object]) -> object:
    return None


def missing(name: str) -> Function:
    """Soar loads a call to a function that it lacks, in case a host program supplies one."""

    def code(context: Context, _: list[object]) -> object:
        context.missing.add(name)
        raise ValueError(f"there is no function {name}")

    return Function(-1, code)


# The firer does the copying, as it makes preferences.
DEEP_COPY: Final = Function(1, lambda _, a: "*symbol not id*")

FUNCTIONS: Final = {
    "+": Function(-1, _plus),
    "-": Function(-1, _minus),
    "*": Function(-1, _times),
    "/": Function(-1, _divide),
    "div": Function(2, lambda _, a: _wrapped(_quotient(_integer(a[0]), _integer(a[1])))),
    "mod": Function(2, _mod),
    "min": Function(-1, lambda _, a: _extreme(a, False)),
    "max": Function(-1, lambda _, a: _extreme(a, True)),
    "abs": Function(1, _abs),
    "sqrt": Function(1, _sqrt),
    "sin": Function(1, lambda _, a: math.sin(_float(a[0]))),
    "cos": Function(1, lambda _, a: math.cos(_float(a[0]))),
    "atan2": Function(2, lambda _, a: math.atan2(_float(a[0]), _float(a[1]))),
    "int": Function(1, _to_int),
    "float": Function(1, _to_float),
    "round-off": Function(2, _round_off),
    "round-off-heading": Function(2, _round_off_heading),
    "compute-heading": Function(4, _heading),
    "compute-range": Function(4, _range),
    "extrapolate-x-position": Function(4, lambda _, a: _extrapolate(a, True)),
    "extrapolate-y-position": Function(4, lambda _, a: _extrapolate(a, False)),
    "compute-dice-probability": Function(4, _dice),
    "rand-int": Function(-1, _random_integer),
    "rand-float": Function(-1, _random_float),
    "size": Function(1, lambda _, a: len(_made_values(a[0]))),
    "sum": Function(1, lambda _, a: _wrapped(sum([_integer(x) for x in _made_values(a[0])]))),
    "product": Function(1, lambda c, a: _times(c, [_integer(x) for x in _made_values(a[0])])),
    "set-count": Function(-1, lambda _, a: len(_members(a))),
    "set-sum": _statistic(lambda numbers: sum(numbers)),
    "set-multiply": _statistic(lambda numbers: math.prod(numbers)),
    "set-min": _statistic(lambda numbers: min(numbers)),
    "set-max": _statistic(lambda numbers: max(numbers)),
    "set-range": _statistic(lambda numbers: max(numbers) - min(numbers)),
    "set-mean": _statistic(lambda numbers: sum(numbers) / len(numbers)),
    "set-stdev": _statistic(_deviation),
    "crlf": Function(0, lambda _, a: "\n"),
    "concat": Function(-1, _concat),
    "string": Function(1, lambda _, a: f"{a[0]:.17f}" if isinstance(a[0], float) else text(a[0])),
    "strlen": Function(1, lambda _, a: len(text(a[0]).encode())),
    "trim": Function(1, lambda _, a: _string(a[0]).strip(" \t\n")),
    "capitalize-symbol": Function(1, lambda _, a: _string(a[0])[:1].upper() + _string(a[0])[1:]),
    "make-constant-symbol": Function(-1, _make_constant_symbol),
    "ifeq": Function(4, lambda _, a: a[2] if same(a[0], a[1]) else a[3]),
    "dc": Function(0, lambda context, _: context.decisions),
    "timestamp": Function(0, lambda _, a: datetime.now().isoformat(" ", "milliseconds")),
    "accept": Function(0, _accept),
    "deep-copy": DEEP_COPY,
    "cmd": Function(-1, lambda _, a: ""),
    "write": Function(-1, _write, False),
    "log": Function(-1, lambda context, a: _write(context, a[1:]), False),
    "trace": Function(-1, lambda context, a: _write(context, a[1:] if a[:1] in ([0], [1]) else []), False),
    "halt": Function(0, _halt, False),
    "succeeded": Function(-1, _halt, False),
    "failed": Function(-1, _halt, False),
    "interrupt": Function(0, _interrupt, False),
    "force-learn": Function(1, _nothing, False),
    "dont-learn": Function(1, _nothing, False),
    "count": Function(-1, _nothing, False),
    "wait": Function(1, _nothing, False),
}
