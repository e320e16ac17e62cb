"""Where the bundled files are, and how a user's file becomes text."""

from pathlib import Path

from charset_normalizer import from_bytes

from sorts.errors import UserError

MAX_FILE_BYTES = 16 * 2**20

_PACKAGE = Path(__file__).parent
# A wheel holds these folders inside the package; a checkout holds them beside it.
_HOME = _PACKAGE if (_PACKAGE / "rules").is_dir() else _PACKAGE.parent
RULES = _HOME / "rules"
MAPS = _HOME / "maps"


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
