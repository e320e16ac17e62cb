"""Distances between hulls. These take OBJECT records, from kernels or from plain Python."""

import math

from sorts.model.kernel import Record, kernel


@kernel
def gap_at(x: float, y: float, radius: float, other: Record) -> float:
    """The gap between a circle and an object's hull; negative where they overlap."""
    dx = max(abs(x - other["x"]) - other["half_width"], 0.0)
    dy = max(abs(y - other["y"]) - other["half_height"], 0.0)
    return float(math.sqrt(dx * dx + dy * dy) - radius - other["radius"])


@kernel
def gap(unit: Record, other: Record) -> float:
    """The gap between a round unit's hull and another object's, which is how reach is measured."""
    return gap_at(unit["x"], unit["y"], unit["radius"], other)
