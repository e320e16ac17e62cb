"""Numbers and choices that a rule file offers for tuning.

They are declared in comments, so the file is still plain Soar, and rules read them from the input link:

    #@tunable raid-radius 64 0..200 The grouping radius while raiding
    #@tunable raid-focus army army|home Where to look while raiding
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from sorts.engine.interface import Value
from sorts.errors import UserError

_NUMBER = r"-?\d+(?:\.\d+)?"
_LINE = re.compile(r"^[ \t]*#@tunable\b(.*)$", re.MULTILINE)
_RANGE = re.compile(rf"\s+([a-z][\w-]*)\s+({_NUMBER})\s+({_NUMBER})\.\.({_NUMBER})(?:\s+(.*))?")
_CHOICE = re.compile(r"\s+([a-z][\w-]*)\s+([\w-]+)\s+([\w-]+(?:\|[\w-]+)+)(?:\s+(.*))?")


@dataclass(frozen=True)
class Tunable:
    name: str
    default: Value
    meaning: str
    least: float = 0
    most: float = 0
    choices: tuple[str, ...] = ()

    @property
    def allowed(self) -> str:
        if self.choices:
            return "one of " + ", ".join(self.choices)
        noun = "a whole number" if isinstance(self.default, int) else "a number"
        return f"{noun} from {self.least:g} to {self.most:g}"

    def read(self, text: object) -> Value:
        """The value that this text stands for. Raises ValueError if it is not allowed."""
        if self.choices:
            return self.choices[self.choices.index(str(text))]
        number = type(self.default)(str(text))
        if not self.least <= float(number) <= self.most:
            raise ValueError(text)
        return number


def find_tunables(sources: Mapping[str, str]) -> dict[str, Tunable]:
    """The declarations in these files, given by path. A later one replaces an earlier one."""
    found = {}
    for path, text in sources.items():
        for line in _LINE.finditer(text):
            where = f"{path}:{text.count(chr(10), 0, line.start()) + 1}:1"
            tunable = _parse(line[1].rstrip())
            if tunable is None:
                raise UserError(
                    f"{where}: write `#@tunable NAME DEFAULT LOW..HIGH` or `#@tunable NAME DEFAULT A|B`"
                )
            try:
                tunable.read(tunable.default)
            except ValueError:
                raise UserError(f"{where}: the default of {tunable.name} must be {tunable.allowed}") from None
            found[tunable.name] = tunable
    return found


def _parse(text: str) -> Tunable | None:
    if match := _RANGE.fullmatch(text):
        name, default, least, most, meaning = match.groups("")
        number = float if "." in default + least + most else int
        return Tunable(name, number(default), meaning, number(least), number(most))
    if match := _CHOICE.fullmatch(text):
        name, default, choices, meaning = match.groups("")
        return Tunable(name, default, meaning, choices=tuple(choices.split("|")))
    return None
