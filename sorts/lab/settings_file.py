"""A player's settings in a TOML file: a line `KEY = VALUE` for each `--set KEY=VALUE`."""

import json
from collections.abc import Mapping


def settings_text(settings: Mapping[str, object]) -> str:
    return "".join(f"{key} = {json.dumps(value)}\n" for key, value in settings.items())
