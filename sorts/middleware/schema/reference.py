"""Write the reference page from the schema: `python -m sorts.middleware.schema.reference`."""

from collections.abc import Iterable, Sequence

from sorts.middleware.schema.commands import ANSWER, COMMANDS, REASONS, STATUSES
from sorts.middleware.schema.percepts import PERCEPTS
from sorts.middleware.schema.terms import Attribute
from sorts.middleware.settings import KEYS

_OPENING = """\
# Percepts, commands and settings

This page is generated from `sorts/middleware/schema/` by `make docs`. Distances are in points, 16 to a tile,
from the top left. Times are in ticks, 8 to a game second. [Writing agents](agents.md) shows these in use.
"""

_COMMANDS = """\
## Commands

A command is an object on the output link, such as `(<out> ^move <c>) (<c> ^group 3 ^x 200 ^y 80)`. Attributes
that are not listed here are yours, and are passed over. The rules remove a command when they have no more use
for its answer; that does not stop the units. Only an *order* counts against `commands-per-minute`.
"""

_SETTINGS = """\
## Settings

`--set KEY=VALUE` gives these, and the agent's own tunables, to the first player. A part of vision that is
given this way is pinned: `look` cannot change it, and `^pinned` says so.
"""


def reference() -> str:
    parts = [_OPENING, "## Percepts\n"]
    for percept in PERCEPTS:
        parts.append(f"### `^io.input-link.{percept.name}`\n\n{percept.meaning}\n")
        if percept.attributes:
            parts.append(_attributes("Attribute", percept.attributes))
    parts.append(_COMMANDS)
    for command in COMMANDS.values():
        parts.append(f"### `{command.name}` ({command.kind})\n\n{command.meaning}\n")
        parts.append(_attributes("Parameter", command.parameters))
        if command.results:
            parts.append(_attributes("Result", command.results))
    parts.append("### Answers\n\nEvery command gets these.\n")
    parts.append(_table(("Attribute", "Meaning"), ((f"`{a.name}`", a.meaning) for a in ANSWER)))
    parts.append(_table(("Status", "Meaning"), ((f"`{name}`", text) for name, text in STATUSES.items())))
    parts.append(_table(("Reason", "Meaning"), ((f"`{name}`", text) for name, text in REASONS.items())))
    parts.append(_SETTINGS)
    rows = ((f"`{key}`", str(f.title), _shown(f.default), str(f.description)) for key, f in KEYS.items())
    parts.append(_table(("Key", "Allowed", "Default", "Meaning"), rows))
    return "\n".join(parts)


def _attributes(heading: str, attributes: Sequence[Attribute]) -> str:
    return _table((heading, "Value", "Meaning"), ((f"`{a.name}`", _value(a), a.meaning) for a in attributes))


def _value(attribute: Attribute) -> str:
    words = ", ".join(f"`{value}`" for value in attribute.values)
    if attribute.type == "unit-type":
        words = "a type's name" + (f", or {words}" if words else "")
    text = words or attribute.type + (f", {attribute.unit}" if attribute.unit else "")
    if attribute.required:
        text += "; required"
    if attribute.many:
        text += "; repeatable"
    return text if attribute.default is None else f"{text}; default `{attribute.default}`"


def _shown(default: object) -> str:
    if isinstance(default, bool):
        return "yes" if default else "no"
    return "" if default is None else str(default)


def _table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "".join(f"| {' | '.join(row)} |\n" for row in (headings, ["---"] * len(headings), *rows))


if __name__ == "__main__":
    print(reference(), end="")
