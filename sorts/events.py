"""The one event stream that feeds the trace, replays, the viewer and the profiler.

A source holds a `Listener | None` and builds an event only when it is not None, so silence costs nothing.
"""

from collections.abc import Callable
from typing import Any

# A kind, such as "decision" or "command", and plain data that JSON can hold.
Listener = Callable[[str, dict[str, Any]], None]
