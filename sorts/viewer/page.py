"""The viewer's one page, and the data that it is sent."""

import gzip
from base64 import b64encode
from hashlib import sha256
from pathlib import Path
from typing import Any, Final

from msgspec import json

from sorts.lab.replays.reader import Replay
from sorts.lab.replays.records import COLUMNS, SCALE
from sorts.middleware.schema.commands import COMMANDS, REASONS
from sorts.viewer.palette import COLOURS

_STATIC: Final = Path(__file__).with_name("static")
# In the order in which they run. They share one scope.
_SCRIPTS: Final = "dom frame source map overlays timeline mind memory why eyes allies selection pointer app"


def opening(replay: Replay) -> dict[str, Any]:
    """What the page needs before it can show a tick."""
    parameters = {name: [given.name for given in command.parameters] for name, command in COMMANDS.items()}
    terms = {
        "columns": COLUMNS,
        "scale": SCALE,
        "colours": COLOURS,
        "reasons": REASONS,
        "parameters": parameters,
    }
    return {"header": replay.header, "file": replay.path.name, "progress": progress(replay), **terms}


def progress(replay: Replay, samples: int = 0) -> dict[str, Any]:
    """How far the replay goes, for a page that already has so many samples."""
    return {
        "last": replay.last_tick,
        "keyframes": replay.keyframes,
        "samples": replay.samples[samples:],
        "ending": replay.ending,
    }


def page(replay: Replay | None = None) -> str:
    """With a replay, the page holds all of it and needs no server."""
    script = "\n".join(_read(f"{name}.js") for name in _SCRIPTS.split())
    script, style = f'"use strict";\n{script}', _read("viewer.css")
    policy = (
        f"default-src 'none'; script-src {_hash(script)}; style-src {_hash(style)}; img-src data:; "
        "connect-src 'self'; base-uri 'none'; form-action 'none'"
    )
    blocks = []
    if replay is not None:
        blocks.append(_block("opening", opening(replay)))
        blocks += [_block(f"ticks-{first}", list(replay.ticks(first))) for first in replay.keyframes]
    return _read("index.html").format(policy=policy, style=style, data="\n".join(blocks), script=script)


def _block(name: str, data: object) -> str:
    """As base 64, in which nothing that an author wrote can end the element."""
    packed = b64encode(gzip.compress(json.encode(data), 6, mtime=0)).decode()
    return f'<script type="application/gzip" id="data-{name}">{packed}</script>'


def _read(name: str) -> str:
    return (_STATIC / name).read_text(encoding="utf-8")


def _hash(text: str) -> str:
    return f"'sha256-{b64encode(sha256(text.encode()).digest()).decode()}'"
