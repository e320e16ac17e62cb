"""A route as one symbol, `x,y x,y ...`, which a rule can copy whole from an answer to an order."""

import math
from collections.abc import Iterable, Sequence


def write_route(waypoints: Iterable[Sequence[float]]) -> str:
    return " ".join(f"{round(x)},{round(y)}" for x, y in waypoints)


def read_route(text: str) -> list[tuple[float, float]]:
    """Raises ValueError unless the text is one or more points."""
    route = [(float(x), float(y)) for x, y in (point.split(",") for point in text.split())]
    if not route or not all(math.isfinite(x) and math.isfinite(y) for x, y in route):
        raise ValueError(f"{text!r} is not a route")
    return route
