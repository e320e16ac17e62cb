"""Check a command's parameters against the schema."""

import math
from typing import Any

from sorts.engine.interface import Command, Value
from sorts.middleware.receipt import RefusedError
from sorts.middleware.schema.commands import COMMANDS
from sorts.middleware.schema.terms import Attribute
from sorts.model.unit_types import UnitTypes

# By parameter name, with defaults filled in. A unit type is its number, and a repeatable parameter a list.
Arguments = dict[str, Any]


def read_arguments(command: Command, types: UnitTypes) -> Arguments:
    """Attributes that the schema does not name are the author's own, and are passed over."""
    if command.name not in COMMANDS:
        raise RefusedError("unknown-command")
    arguments: Arguments = {}
    for parameter in COMMANDS[command.name].parameters:
        values = [
            _read(parameter, value, types) for name, value in command.parameters if name == parameter.name
        ]
        if not values and parameter.required:
            raise RefusedError("missing-parameter", parameter.name)
        if parameter.many:
            arguments[parameter.name] = values
        elif len(values) > 1:
            raise RefusedError("bad-parameter", parameter.name)
        else:
            arguments[parameter.name] = values[0] if values else parameter.default
    if (arguments.get("x") is None) != (arguments.get("y") is None):
        raise RefusedError("missing-parameter", "x" if arguments["x"] is None else "y")
    return arguments


def _read(parameter: Attribute, value: Value, types: UnitTypes) -> Value:
    if parameter.type == "symbol":
        if not parameter.values or value in parameter.values:
            return value
    elif isinstance(value, str):
        if parameter.type == "unit-type" and value in types.numbers:
            return types.numbers[value]
    elif parameter.type != "unit-type" and math.isfinite(value):
        too_low = parameter.least is not None and value < parameter.least
        too_high = parameter.most is not None and value > parameter.most
        if not too_low and not too_high:
            if parameter.type == "number":
                return value
            if value == int(value) and abs(value) < 2**31:
                return int(value)
    raise RefusedError("bad-parameter", parameter.name)
