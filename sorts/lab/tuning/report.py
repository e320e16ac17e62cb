"""A study as one page, with no scripts and nothing to fetch."""

from collections.abc import Callable
from functools import partial
from importlib.resources import files
from io import StringIO
from itertools import combinations
from pathlib import Path

from jinja2 import Environment, StrictUndefined
from markupsafe import Markup
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from sorts import __version__
from sorts.lab.matches.seeds import seeds_text
from sorts.lab.matches.standings import MEASURES
from sorts.lab.settings_file import settings_text
from sorts.lab.tuning import charts
from sorts.lab.tuning.effects import by_influence, levels
from sorts.lab.tuning.study import Study

_PAIRED = 4  # only the settings that matter most get heat maps: six at most
_SMALL, _HEAT, _WIDE = (3.4, 2.5), (4.9, 3.1), (10.2, 2.6)  # inches


def report(study: Study) -> str:
    best, measure = study.best, study.best.measure
    axes = by_influence(study.axes, study.trials, measure)
    found = {axis.key: levels(axis, study.trials) for axis in axes}
    effects = [
        (
            axis,
            [
                _svg(
                    partial(
                        charts.draw_strength,
                        levels=steps,
                        measure=measure,
                        baseline=study.baseline,
                        best=best,
                    ),
                    _SMALL,
                    axis.key,
                ),
                _svg(partial(charts.draw_percepts, levels=steps), _SMALL, axis.key),
                _svg(partial(charts.draw_time, levels=steps), _SMALL, axis.key),
            ],
        )
        for axis, steps in zip(axes, found.values(), strict=True)
    ]
    heat = partial(charts.draw_heat, best=best, style=study.style)
    heat_maps = [
        _svg(partial(heat, rows=found[y], columns=found[x]), _HEAT, x, y)
        for x, y in combinations(list(found)[:_PAIRED], 2)
    ]
    history = partial(charts.draw_history, trials=study.trials, baseline=study.baseline, best=best)
    template = files(__package__).joinpath("report.html").read_text("utf-8")
    pages = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    pages.filters["styled"] = format
    return pages.from_string(template).render(
        study=study,
        venue=best.fixtures[0].venue,
        agent=(agent := best.fixtures[0].competitors[0].name),
        title=Path(agent).name,
        opponents=list({other.name: None for one in best.fixtures for other in one.competitors[1:]}),
        seeds=seeds_text(game.seed for game in best.games),
        fresh=seeds_text(game.seed for game in study.fresh_best.games),
        games=len(study.rows()),
        measure=measure,
        meaning=MEASURES[measure],
        toml=settings_text(study.settings),
        effects=effects,
        heat_maps=heat_maps,
        history=_svg(history, _WIDE) if study.method == "optuna" else None,
        forfeits=study.forfeits,
        version=__version__,
    )


def _svg(draw: Callable[[Axes], None], size: tuple[float, float], x: str = "", y: str = "") -> Markup:
    text = StringIO()
    with charts.styled():
        figure = Figure(size)
        draw(axes := figure.subplots())
        axes.set(xlabel=x or axes.get_xlabel(), ylabel=y)
        figure.savefig(text, format="svg", metadata=dict.fromkeys(("Creator", "Date", "Format", "Type")))
    # Matplotlib has escaped the labels.
    return Markup(text.getvalue()[text.getvalue().index("<svg") :])
