"""A new agent, copied from `rules/starter/`."""

import re
from pathlib import Path

from sorts.errors import UsageError, UserError
from sorts.files import RULES, read_text

_TEMPLATE = RULES / "starter"
_RULES = "agent.soar"


def write_starter(folder: Path) -> list[Path]:
    """Writes the agent, named after its new folder, and its tests. The rule file comes first."""
    if not re.fullmatch(r"\w[\w .-]{0,99}", folder.name):
        raise UsageError(f"Name the agent with letters, digits and hyphens, not {str(folder)!r}.")
    rules = f"{folder.name}.soar"
    sources = {folder / rules: _TEMPLATE / _RULES}
    sources |= {folder / "tests" / test.name: test for test in sorted(_TEMPLATE.glob("tests/*.toml"))}
    try:
        if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
            raise UserError(f"{folder} already exists, and was left as it is. Choose another name.")
        for path, source in sources.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("x", encoding="utf-8") as file:
                file.write(read_text(source).replace(_RULES, rules))
    except OSError as error:
        raise UserError(f"{error.filename}: {error.strerror}") from None
    return list(sources)
