"""What tuning found."""

import shlex
from dataclasses import asdict, dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

from sorts.errors import UsageError
from sorts.lab.matches.fixture import Name, fingerprint, set_options
from sorts.lab.matches.intervals import Estimate
from sorts.lab.matches.match import forfeits
from sorts.lab.matches.sheets import Row, frame, game_row, write_csv, write_file
from sorts.lab.matches.standings import Comparison, margin
from sorts.lab.settings_file import settings_text
from sorts.lab.tuning.space import Axis
from sorts.lab.tuning.trial import Trial

if TYPE_CHECKING:
    from pandas import DataFrame


@dataclass(frozen=True)
class Study:
    method: Literal["grid", "optuna"]
    axes: list[Axis]
    trials: list[Trial] = field(repr=False)  # in the order tried
    baseline: Trial  # the agent as it stands, on the same seeds
    best: Trial
    fresh_best: Trial  # these two again, on seeds that took no part in the choice
    fresh_baseline: Trial
    reused: int  # games that came from the store

    @property
    def settings(self) -> dict[str, object]:
        """The winner's, with those that were fixed: what `play` and `match` take as `settings`."""
        return dict(self.best.fixtures[0].competitors[0].settings)

    @property
    def options(self) -> str:
        return shlex.join(set_options(self.settings))

    @cached_property
    def ranking(self) -> list[Trial]:
        return sorted(self.trials, key=lambda trial: trial.rank, reverse=True)

    @cached_property
    def confirmation(self) -> Comparison:
        """The winner less the agent as it stands, on the fresh seeds."""
        measure = self.best.measure
        pairs = zip(self.fresh_best.by_seed, self.fresh_baseline.by_seed, strict=True)
        return Comparison.of("tuned", "untuned", [margin(new, old, measure) for new, old in pairs], measure)

    @property
    def confirmed(self) -> bool:
        return self.verdict.startswith("Confirmed")

    @property
    def verdict(self) -> str:
        if self.fresh_best.forfeits > self.fresh_baseline.forfeits:
            return "Not confirmed: the best setting forfeited games"
        return {
            0: "Confirmed: the best setting beats the untuned agent",
            1: "Not confirmed: the untuned agent is better",
            None: "Not confirmed: no clear difference from the untuned agent",
        }[self.confirmation.better]

    @property
    def advice(self) -> str:
        """What to try when the measure told no settings apart, or else nothing."""
        if len(self.trials) < 2 or len({trial.estimate.mean for trial in self.trials}) > 1:
            return ""
        if self.best.measure == "points":
            return "Every setting took the same points. Try a closer opponent, or --measure lead."
        return f"Every setting had the same {self.best.measure}. Try wider values, or longer games."

    @property
    def gain(self) -> str:
        found = self.confirmation
        return Estimate(found.difference, found.low, found.high).text(f"+{self.style}")

    @property
    def style(self) -> str:
        """How to format a figure of the measure."""
        if self.best.measure == "points":
            return ".0%"
        return ".0f" if abs(self.best.estimate.mean) >= 100 else ".1f"

    @property
    def name(self) -> str:
        """For its files. Another question, or changed rules, gets another name."""
        games = [fixture.key for _, trial in self._stages() for fixture in trial.fixtures]
        return f"{self.best.games[0].game}-{fingerprint(games, self.best.measure)[:8]}"

    @property
    def forfeits(self) -> list[dict[str, str]]:
        return [lapse for _, trial in self._stages() for lapse in forfeits(trial.fixtures, trial.games)]

    def rows(self) -> list[Row]:
        return [
            {"stage": stage, **self._columns(trial), **game_row(fixture, game)}
            for stage, trial in self._stages()
            for fixture, game in zip(trial.fixtures, trial.games, strict=True)
        ]

    def to_pandas(self, by: Literal["game", "trial"] = "game") -> "DataFrame":
        """A row for each game, or for each trial from the best down."""
        if by == "game":
            return frame(self.rows())
        if by != "trial":
            raise UsageError(f"A row is a 'game' or a 'trial', not {by!r}.")
        return frame([self._columns(trial) | trial.figures() for trial in self.ranking])

    def to_csv(self, path: Name) -> None:
        write_csv(path, self.rows())

    def to_html(self, path: Name) -> None:
        from sorts.lab.tuning.report import report

        write_file(path, report(self))

    def save_settings(self, path: Name) -> None:
        write_file(path, f"# {self.verdict}.\n{settings_text(self.settings)}")

    def to_dict(self) -> dict[str, Any]:
        return {
            "game": self.best.games[0].game,
            "method": self.method,
            "measure": self.best.measure,
            "settings": self.settings,
            "options": self.options,
            "confirmed": self.confirmed,
            "verdict": self.verdict,
            "confirmation": asdict(self.confirmation),
            **{
                key: getattr(self, key).to_dict()
                for key in ("best", "baseline", "fresh_best", "fresh_baseline")
            },
            "trials": [trial.to_dict() for trial in self.trials],
            "forfeits": self.forfeits,
            "reused": self.reused,
        }

    def _stages(self) -> list[tuple[str, Trial]]:
        return [
            ("baseline", self.baseline),
            *(("search", trial) for trial in self.trials),
            ("fresh-best", self.fresh_best),
            ("fresh-baseline", self.fresh_baseline),
        ]

    def _columns(self, trial: Trial) -> Row:
        """A tunable may be called `seed` or `score`, so these names are set apart."""
        return {f"set_{axis.key.replace('-', '_')}": trial.point.get(axis.key) for axis in self.axes}
