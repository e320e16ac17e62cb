"""Where the bundled files are, and how a user's file becomes text or data."""

import re
import tomllib
from os.path import isdir, isfile
from pathlib import Path
from typing import Any, Final

from charset_normalizer import from_bytes

from sorts.errors import UserError

MAX_FILE_BYTES = 16 * 2**20

_PACKAGE = Path(__file__).parent
# A wheel holds these folders inside the package; a checkout holds them beside it.
_HOME = _PACKAGE if (_PACKAGE / "rules").is_dir() else _PACKAGE.parent
RULES = _HOME / "rules"
MAPS = _HOME / "maps"

# Common slips, by the text at which the parser gives up.
_SLIPS: Final = {
    r"[“”‘’]": 'Use straight quotes: "text".',  # noqa: RUF001
    r",\d": "A decimal number takes a point: 1.5.",
    r"(?!true|false)[a-z][\w-]*\s*$": 'Put a word in quotes: "all".',
    r"(True|False)\b": "Write true and false in lower case.",
}


def bundled_agents() -> dict[str, Path]:
    """Each is a folder of `rules/` that holds a file of its own name."""
    return {path.stem: path for path in sorted(RULES.glob("*/*.soar")) if path.stem == path.parent.name}


def find_agent(name: str) -> Path:
    """The main file of a bundled agent, or of a folder as `sorts new` lays one out; or else the file named."""
    if bundled := bundled_agents().get(name):
        return bundled
    path = Path(name)
    return path / f"{path.resolve().name}.soar" if isdir(name) else path


def find_map(folder: Path, name: str) -> Path:
    """A scenario or ruleset: beside the file that names it, or else among the bundled ones."""
    name = name.replace("\\", "/")
    places = (folder / name, MAPS / name, MAPS / f"{name}.toml")
    return next(filter(isfile, places), places[0])


def read_text(path: Path) -> str:
    """The file's text with plain line ends, whether saved as UTF-8, UTF-16 or Windows-1252."""
    try:
        with path.open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise UserError(f"{path}: {error.strerror}") from None
    if len(data) > MAX_FILE_BYTES:
        raise UserError(f"{path}: the file is over the limit of {MAX_FILE_BYTES // 2**20} MB")
    # Rule files are mostly punctuation, which the default threshold takes for noise.
    text = from_bytes(data, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=100).best()
    if text is None or "\0" in str(text):
        raise UserError(f"{path}:1:1: this is not a text file")
    return str(text).replace("\r\n", "\n").replace("\r", "\n")


def read_toml(path: Path) -> dict[str, Any]:
    text = read_text(path)
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise UserError(f"{path}: this is not valid TOML: {error}{_quoted(text, str(error))}") from None


def _quoted(text: str, complaint: str) -> str:
    """The line that the parser names, and how to mend it if that is plain."""
    place = re.search(r"at line (\d+), column (\d+)\)$", complaint)
    if place is None:
        return ""
    line, column = text.split("\n")[int(place[1]) - 1], int(place[2]) - 1
    advice = "".join(f"\n{remedy}" for slip, remedy in _SLIPS.items() if re.match(slip, line[column:]))
    return f"\n    {line[max(column - 60, 0) : column + 60]}{advice}"
