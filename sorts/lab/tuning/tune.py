"""Try settings on the same seeds, then test the best on fresh ones."""

from collections.abc import Mapping, Sequence
from functools import partial
from itertools import product
from pathlib import Path

from sorts.errors import UsageError, UserError
from sorts.lab.games import DEFAULT_OPPONENTS
from sorts.lab.matches.arena import TIMEOUT, Arena, Progress
from sorts.lab.matches.fixture import Competitor, Fixture, Name, Venue
from sorts.lab.matches.match import forfeits, given_settings, listed
from sorts.lab.matches.seeds import Seeds, read_seeds
from sorts.lab.matches.standings import choose_measure
from sorts.lab.result import Result
from sorts.lab.tuning.search import count_trials, search, sweep
from sorts.lab.tuning.space import Point, Vary, read_axes
from sorts.lab.tuning.study import Study
from sorts.lab.tuning.subject import Subject
from sorts.lab.tuning.trial import Trial

FOLDER = Path("sorts-tuning")
STORE = FOLDER / "results.db"
MAX_GAMES = 1_000_000


def tune(
    game: str,
    agent: Name | None = None,
    vary: Vary | None = None,
    seeds: Seeds = range(1, 11),
    *,
    against: Name | Sequence[Name] = (),
    trials: int | None = None,
    confirm: Seeds | None = None,
    measure: str | None = None,
    map: Name | None = None,
    fog: bool = False,
    ticks: int | None = None,
    settings: Mapping[str, object] | Name | None = None,
    engine: str = "native",
    jobs: int = 1,
    store: Name | None = STORE,
    cluster: str | None = None,
    timeout: float = TIMEOUT,
    progress: Progress | None = None,
) -> Study:
    """Sweep the grid of `vary`, such as {"grouping-radius": [0, 32, 64]}, or search it for `trials` trials.

    `settings`, or a file of them, stay fixed. The best then meets the agent as it stands on the seeds
    `confirm`, which are by default the next ones after `seeds`, and twice as many.
    """
    seeds = read_seeds(seeds)
    fresh = _fresh_seeds(seeds, confirm)
    venue = Venue.load(game, map, ticks, engine, fog)
    measure = choose_measure(measure, venue.solo)
    settings = given_settings(settings)
    subject = Subject(agent or game, engine, settings)
    axes = read_axes(vary, subject.tunables, settings)
    if venue.solo and against:
        raise UsageError("This game is played alone, so it takes no opponent.")
    names = [] if venue.solo else listed(against or DEFAULT_OPPONENTS[game])
    opponents = [Competitor.load(name, engine, game=game) for name in dict.fromkeys(names)]
    rounds = (count_trials(axes, trials) + 1) * len(seeds) + 2 * len(fresh)
    if (total := rounds * len(venue.seats) * max(len(opponents), 1)) > MAX_GAMES:
        raise UsageError(f"That is {total} games, over the limit of {MAX_GAMES}.")
    with Arena(total, jobs, store, cluster, timeout, progress) as arena:
        judge = _Judge(arena, venue, subject, opponents, measure)
        (baseline,) = judge(seeds, [{}])
        if baseline.forfeits == len(baseline.games):
            _give_up(baseline)
        on_seeds = partial(judge, seeds)
        tried = sweep(axes, on_seeds) if trials is None else search(axes, trials, on_seeds)
        best = max(tried, key=lambda trial: trial.rank)
        if best.forfeits == len(best.games):
            _give_up(best)
        fresh_best, fresh_baseline = judge(fresh, [best.point, {}])

    return Study(
        "grid" if trials is None else "optuna",
        axes,
        tried,
        baseline,
        best,
        fresh_best,
        fresh_baseline,
        arena.reused,
    )


def _fresh_seeds(seeds: list[int], confirm: Seeds | None) -> list[int]:
    if confirm is None:
        return [max(seeds) + 1 + n for n in range(2 * len(seeds))]
    fresh = read_seeds(confirm)
    if used := set(fresh) & set(seeds):
        raise UsageError(f"The seeds that confirm must be fresh, and {min(used)} is also tuned on.")
    return fresh


def _give_up(trial: Trial) -> None:
    lapse = forfeits(trial.fixtures, trial.games)[0]
    raise UserError(
        f"{lapse['name']} forfeited every game: {lapse['reason']}\n  To reproduce: {lapse['command']}"
    )


class _Judge:
    """Plays points out. A search can come back to a point, and no game is played twice."""

    def __init__(
        self, arena: Arena, venue: Venue, subject: Subject, opponents: Sequence[Competitor], measure: str
    ) -> None:
        self._arena, self._venue, self._subject, self._measure = arena, venue, subject, measure
        self._others: list[tuple[Competitor, ...]] = [(opponent,) for opponent in opponents] or [()]
        self._results: dict[str, Result] = {}

    def __call__(self, seeds: Sequence[int], points: Sequence[Point]) -> list[Trial]:
        card = list(product(seeds, self._others, self._venue.seats))
        plans = [
            [Fixture(self._venue, (agent, *others), seed, seat) for seed, others, seat in card]
            for agent in map(self._subject.under, points)
        ]
        new = {one.key: one for plan in plans for one in plan if one.key not in self._results}
        self._arena.total -= len(plans) * len(card) - len(new)
        self._results.update(zip(new, self._arena.play(new.values()), strict=True))
        return [
            Trial(point, self._measure, [self._results[fixture.key] for fixture in plan], plan)
            for point, plan in zip(points, plans, strict=True)
        ]
