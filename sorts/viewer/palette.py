"""The colours that the page and the GIF share. Blue against orange can be told apart by the colour-blind too."""

from typing import Any, Final

COLOURS: Final[dict[str, Any]] = {
    "void": "#0b0e14",
    "ground": "#1a2230",
    "cliff": "#3b465c",
    "own": "#58b4ff",
    "allies": ["#7ee0d2", "#a5a0ff"],
    "enemies": ["#ff8a50", "#ff6b9d", "#e8c547"],
    "mineral": "#6fe3a5",
    "neutral": "#8793a8",
    "shot": "#fff2c2",
    "focus": "#ffd666",
    "text": "#e4eaf4",
}
