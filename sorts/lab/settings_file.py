"""A player's settings in a TOML file: a line `KEY = VALUE` for each `--set KEY=VALUE`."""

import json
import tomllib
from collections.abc import Mapping
from pathlib import Path

from sorts.errors import UserError
from sorts.files import read_text


def read_settings_file(path: Path) -> dict[str, object]:
    try:
        return tomllib.loads(read_text(path))
    except (ValueError, RecursionError) as error:
        raise UserError(
            f'{path}: this is not valid TOML: {error}. Write lines such as neutrals = "all".'
        ) from None


def settings_text(settings: Mapping[str, object]) -> str:
    return "".join(f"{key} = {json.dumps(value)}\n" for key, value in settings.items())
