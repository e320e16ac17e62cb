"""Where the bundled files are, and how a user's file becomes text or data."""

import re
import unicodedata
from os.path import isdir, isfile
from pathlib import Path
from typing import Any, Final

import tomli
from charset_normalizer import from_bytes

from sorts.errors import UserError

MAX_FILE_BYTES = 16 * 2**20
MAX_DEPTH = 50  # of tables and arrays

_PACKAGE = Path(__file__).parent
# A wheel holds these folders inside the package; a checkout holds them beside it.
_HOME = _PACKAGE if (_PACKAGE / "rules").is_dir() else _PACKAGE.parent
RULES = _HOME / "rules"
MAPS = _HOME / "maps"

_ENCODINGS: Final = ["ascii", "utf_8", "utf_16", "cp1252"]  # the first that fits is the one meant
# Common slips in a line of TOML.
_SLIPS: Final = {
    r"[“”‘’]": 'Use straight quotes: "text".',  # noqa: RUF001
    r"=\s*[-+]?\d+,\d": "A decimal number takes a point: 1.5.",
    r"=\s*(?!true|false)[a-z][\w-]*\s*([#,}]|$)": 'Put a word in quotes: "all".',
    r"=\s*(True|False|TRUE|FALSE)\b": "Write true and false in lower case.",
    r'"[^"]*\\': "Write a path with /, or put it in single quotes: 'maps\\mine.toml'.",
    r"^\s*```": "Remove the code fence.",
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
        raise UserError(f"{_visible(str(path))}: {error.strerror}") from None
    except ValueError:
        raise UserError(f"{str(path)!a}: a file cannot have this name here. Try a UTF-8 locale.") from None
    if len(data) > MAX_FILE_BYTES:
        raise UserError(f"{path}: the file is over the limit of {MAX_FILE_BYTES // 2**20} MB")
    # Rule files are mostly punctuation, which the default threshold takes for noise.
    readings = from_bytes(data, cp_isolation=_ENCODINGS, threshold=100, preemptive_behaviour=False)
    text = min(readings, key=lambda reading: _ENCODINGS.index(reading.encoding), default=None)
    if text is None or "\0" in str(text):
        raise UserError(f"{path}:1:1: this is not a text file in UTF-8, UTF-16 or Windows-1252")
    return str(text).replace("\r\n", "\n").replace("\r", "\n")


def read_toml(path: Path) -> dict[str, Any]:
    text = read_text(path)
    try:
        data = tomli.loads(text)
        _check_extent(data, "", MAX_DEPTH)
    except tomli.TOMLDecodeError as error:
        raise UserError(f"{path}: this is not valid TOML: {error}{_quoted(error)}") from None
    except RecursionError:
        raise UserError(f"{path}: tables and arrays are nested past the limit of {MAX_DEPTH}") from None
    except OverflowError as error:
        raise UserError(f"{path}: {error}: the number is too large") from None
    except ValueError:  # Python will not convert thousands of digits
        raise UserError(f"{path}: a number is too large") from None
    return data


def _check_extent(value: object, key: str, depth: int) -> None:
    """So that whoever takes the data can walk it, and print it in a message."""
    if depth < 0:
        raise RecursionError
    if isinstance(value, dict):
        for name, part in value.items():
            _check_extent(part, name, depth - 1)
    elif isinstance(value, list):
        for part in value:
            _check_extent(part, key, depth - 1)
    elif isinstance(value, int) and value.bit_length() > 1000:
        raise OverflowError(key)


def _quoted(error: tomli.TOMLDecodeError) -> str:
    """The line that the parser names, and how to mend it if that is plain."""
    line = error.doc.split("\n")[error.lineno - 1][max(error.colno - 60, 0) : error.colno + 60]
    advice = [remedy for slip, remedy in _SLIPS.items() if re.search(slip, line)]
    hidden = dict.fromkeys(mark for mark in line.expandtabs() if not mark.isprintable())
    advice += [
        f"Retype the line: it holds a {unicodedata.name(mark, 'control code').lower()}." for mark in hidden
    ]
    return "\n".join(["", f"    {line}", *advice])


def _visible(name: str) -> str:
    """In double quotes, TOML takes the start of `maps\\new.toml` for a line end."""
    return name if name.isprintable() else f"{name!r} (write a path with /)"
