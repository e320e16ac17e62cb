"""A study's pictures. Each function draws on the axes that it is given."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.patches import Rectangle
from matplotlib.ticker import PercentFormatter

from sorts.lab.tuning.effects import Level, crossing
from sorts.lab.tuning.trial import Trial, estimate

INK, MUTED, RULE, BLUE, PALE, AMBER = "#1d2733", "#66717f", "#e4e8ed", "#2563ad", "#a9c6e8", "#d9730d"

_HEAT = LinearSegmentedColormap.from_list("heat", ["#f1f6fb", PALE, BLUE, "#143a6b"])
_STYLE: Any = {
    "font.size": 9,
    "text.color": INK,
    "text.parse_math": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "sorts",
    "axes.edgecolor": RULE,
    "axes.labelcolor": MUTED,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.spines.left": False,
    "axes.grid": True,
    "axes.grid.axis": "y",
    "axes.axisbelow": True,
    "axes.titlelocation": "left",
    "axes.titlesize": 9.5,
    "axes.formatter.useoffset": False,
    "grid.color": RULE,
    "xtick.color": MUTED,
    "ytick.color": MUTED,
    "xtick.major.size": 0,
    "ytick.major.size": 0,
    "legend.frameon": False,
    "figure.constrained_layout.use": True,
}


@contextmanager
def styled() -> Iterator[None]:
    """Make and save figures inside this."""
    with matplotlib.rc_context(_STYLE):
        yield


def draw_strength(
    axes: Axes, levels: Sequence[Level], measure: str, baseline: Trial, best: Trial | None = None
) -> None:
    """The mean at each level with its 95% interval, a dot for each trial, and the untuned agent's line."""
    found = [estimate(level.games, measure) for level in levels]
    axes.axhline(estimate(baseline.games, measure).mean, color=MUTED, linestyle=(0, (4, 3)), linewidth=1)
    for place, (level, figure) in enumerate(zip(levels, found, strict=True)):
        if figure.low is not None and figure.high is not None:
            axes.plot([place] * 2, [figure.low, figure.high], color=PALE, linewidth=6, solid_capstyle="butt")
        for trial in level.trials:
            height = estimate(trial.games, measure).mean
            if trial is best:
                axes.plot(place + 0.18, height, "D", color=AMBER, markersize=6, zorder=4)
            elif len(level.trials) > 1:
                axes.plot(place + 0.18, height, ".", color=MUTED, alpha=0.45, markeredgewidth=0)
    axes.plot([figure.mean for figure in found], "o-", color=BLUE, linewidth=1.6, markersize=5, zorder=3)
    _scale(axes, measure)
    _name_levels(axes, levels)


def draw_percepts(axes: Axes, levels: Sequence[Level]) -> None:
    bars = axes.bar(range(len(levels)), [level.cost.attended for level in levels], 0.6, color=PALE)
    axes.bar_label(bars, fmt="%.1f", color=MUTED, fontsize=8, padding=2)
    axes.margins(y=0.15)
    axes.set_title("Groups attended on a tick")
    _name_levels(axes, levels)


def draw_time(axes: Axes, levels: Sequence[Level]) -> None:
    costs, places = [level.cost for level in levels], range(len(levels))
    rules = [cost.rules_ms for cost in costs]
    axes.bar(places, rules, 0.6, color=BLUE, label="rules")
    axes.bar(
        places, [cost.perception_ms for cost in costs], 0.6, bottom=rules, color=PALE, label="perception"
    )
    axes.set_ylim(0, 1.25 * max(cost.rules_ms + cost.perception_ms for cost in costs) or 1)
    axes.legend(ncols=2, loc="upper right", handlelength=0.8, columnspacing=1, borderaxespad=0, fontsize=8)
    axes.set_title("Milliseconds for a tick")
    _name_levels(axes, levels)


def draw_heat(axes: Axes, rows: Sequence[Level], columns: Sequence[Level], best: Trial, style: str) -> None:
    cells = np.array(crossing(rows, columns))
    low, high = np.nanmin(cells), np.nanmax(cells)
    shades = (cells - low) / (high - low) if high > low else cells * 0 + 0.2
    for (y, x), shade in np.ndenumerate(shades):
        if np.isnan(shade):
            continue
        axes.add_patch(Rectangle((x - 0.48, y - 0.47), 0.96, 0.94, color=_HEAT(shade), linewidth=0))
        size, ink = 9 if len(columns) < 8 else 6.5, "white" if shade > 0.5 else INK
        axes.text(x, y, f"{cells[y, x]:{style}}", ha="center", va="center", color=ink, fontsize=size)
        if all(any(trial is best for trial in level.trials) for level in (rows[y], columns[x])):
            axes.add_patch(
                Rectangle((x - 0.48, y - 0.47), 0.96, 0.94, fill=False, color=AMBER, linewidth=2.5, zorder=2)
            )
    axes.set_yticks(range(len(rows)), [level.label for level in rows])
    axes.set_ylim(-0.55, len(rows) - 0.45)
    axes.grid(False)
    axes.spines["bottom"].set_visible(False)
    _name_levels(axes, columns)


def draw_history(axes: Axes, trials: Sequence[Trial], baseline: Trial, best: Trial) -> None:
    means, numbers = [trial.estimate.mean for trial in trials], range(1, len(trials) + 1)
    axes.axhline(baseline.estimate.mean, color=MUTED, linestyle=(0, (4, 3)), linewidth=1)
    axes.plot(numbers, means, "o", color=PALE, markersize=4)
    axes.step(numbers, np.maximum.accumulate(means), where="post", color=BLUE, linewidth=1.6)
    axes.plot([trial is best for trial in trials].index(True) + 1, best.estimate.mean, "D", color=AMBER)
    axes.locator_params(axis="x", integer=True)
    axes.set_xlabel("trial")
    _scale(axes, best.measure)


def _scale(axes: Axes, measure: str) -> None:
    axes.set_title(measure.capitalize())
    if measure == "points":
        axes.set_ylim(-0.04, 1.04)
        axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))


def _name_levels(axes: Axes, levels: Sequence[Level]) -> None:
    labels = [level.label for level in levels]
    crowded = len(labels) * (1 + max(map(len, labels))) > 38
    axes.set_xticks(range(len(labels)), labels, rotation=35 * crowded, ha="right" if crowded else "center")
    axes.set_xlim(-0.55, len(labels) - 0.45)
