"""`sorts tune`: which settings play best."""

import json
import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sorts.cli.experiments import Conditions, plain_console, print_forfeits, showing_progress, with_conditions
from sorts.cli.options import Game

if TYPE_CHECKING:
    from sorts.lab.tuning.study import Study

_SHOWN = 8  # trials
_VARY_HELP = (
    "A setting or tunable: KEY, KEY=A,B,C, KEY=LOW..HIGH or KEY=LOW..HIGH:STEPS. `tunables` stands for all "
    "that the rules declare. Repeatable. By default, grouping-radius and attended-groups."
)


@with_conditions
def tune(
    conditions: Conditions,
    game: Game,
    agent: Annotated[
        str | None, typer.Option(metavar="PLAYER", help="The rule agent to tune; by default the game's own.")
    ] = None,
    vary: Annotated[list[str] | None, typer.Option(metavar="KEY=VALUES", help=_VARY_HELP)] = None,
    list_: Annotated[bool, typer.Option("--list", help="Show what can be varied, and stop.")] = False,
    trials: Annotated[
        int | None, typer.Option(help="Let Optuna choose this many settings, in place of the whole grid.")
    ] = None,
    against: Annotated[
        list[str] | None,
        typer.Option("--against", "--opponent", metavar="PLAYER", help="An opponent. Repeatable."),
    ] = None,
    confirm: Annotated[
        str | None,
        typer.Option(metavar="A-B", help="Fresh seeds for the winner; by default the next, twice as many."),
    ] = None,
    store: Annotated[
        Path | None, typer.Option(metavar="PATH", help="Where results are kept; by default in sorts-tuning/.")
    ] = None,
    report: Annotated[
        Path | None, typer.Option(metavar="FILE", dir_okay=False, help="Where to write the HTML report.")
    ] = None,
    save: Annotated[
        Path | None, typer.Option(metavar="FILE", dir_okay=False, help="Where to write the best settings.")
    ] = None,
) -> None:
    """Find the settings under which an agent plays best, confirm them on fresh seeds, and write a report."""
    from sorts.lab.tuning.tune import FOLDER, STORE
    from sorts.lab.tuning.tune import tune as run_study

    if list_:
        _print_choices(game, agent or game, conditions.engine)
        return
    store, against = store or STORE, against or []
    conditions.vet([agent or game, *against], store, {".html": report, ".toml": save})
    with conditions.keywords() as keywords, showing_progress(resumable=True) as progress:
        study = run_study(
            *(game, agent, vary),
            against=against,
            trials=trials,
            confirm=confirm,
            store=store,
            progress=progress,
            **keywords,
        )
    print_forfeits(study.forfeits)
    study.save_settings(save := save or FOLDER / f"{study.name}.toml")
    study.to_html(report := report or FOLDER / f"{study.name}.html")
    if conditions.csv is not None:
        study.to_csv(conditions.csv)
    if conditions.as_json:
        print(json.dumps(study.to_dict() | {"report": str(report), "settings_file": str(save)}))
    else:
        _print_study(study)
        print(f"As a file: --settings {shlex.quote(str(save))}\nReport: {report}")


def _print_choices(game: str, agent: str, engine: str) -> None:
    from rich.table import Table

    from sorts.lab.games import load_game
    from sorts.lab.tuning.space import USUAL, usual_values
    from sorts.lab.tuning.subject import Subject
    from sorts.middleware.settings import KEYS

    load_game(game)
    table = Table("key", "values", "meaning", box=None, pad_edge=False)
    table.columns[0].no_wrap = table.columns[1].no_wrap = True
    for key, field in KEYS.items():
        table.add_row(key, USUAL.get(key, "(give them)"), field.description)
    for name, tunable in Subject(agent, engine, {}).tunables.items():
        table.add_row(name, usual_values(tunable), tunable.meaning)
    plain_console().print(table)


def _print_study(study: "Study") -> None:
    from rich.table import Table

    from sorts.lab.matches.standings import counted

    console, measure = plain_console(), study.best.measure
    stored = f", {study.reused} from the store" if study.reused else ""
    size = f"{counted(len(study.trials), 'setting')}, {len(study.rows())} games"
    console.print(f"{size}{stored}. Intervals are 95%.", style="bold")
    table = Table(box=None, pad_edge=False)
    table.add_column(", ".join(axis.key for axis in study.axes), overflow="fold")
    for heading in (measure, "attended", "ms a tick"):
        table.add_column(heading, justify="right", no_wrap=True)
    for trial in [*study.ranking[:_SHOWN], study.baseline]:
        values, cost = [axis.label(trial.point[axis.key]) for axis in study.axes if trial.point], trial.cost
        figures = f"{cost.attended:.1f}", f"{cost.perception_ms + cost.rules_ms:.2f}"
        table.add_row(", ".join(values) or "untuned", trial.estimate.text(study.style), *figures)
    console.print(table)
    console.print(f"{study.verdict}. {study.advice}".strip(), style="bold")
    best, untuned = (
        f"{trial.estimate.mean:{study.style}}" for trial in (study.fresh_best, study.fresh_baseline)
    )
    fresh = counted(study.confirmation.seeds, "fresh seed")
    print(f"On {fresh}: {best} against {untuned}, a gain of {study.gain}.")
    print(f"Best: {study.options}")
