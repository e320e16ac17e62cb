"""The strategy tree, the opponent model and the lessons of earlier games, on the input link."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Final

from sorts.engine.interface import INPUT_LINK, Engine, Value
from sorts.middleware.schema import strategy as schema
from sorts.middleware.schema.terms import YES_NO, Percept
from sorts.middleware.side import Side
from sorts.strategy.opponent import OpponentModel
from sorts.strategy.strategist import REVIEW, Strategist
from sorts.strategy.tree_progress import Progress

if TYPE_CHECKING:
    from sorts.strategy.knowledge import Attack, Record

_STALE: Final = 0.75  # an opening or a step is worth switching to up to this share of its time
_AWAITED: Final = 640  # ticks for which a late attack is still expected

Row = Sequence[Value | None]


class StrategyPercepts:
    def __init__(self, engine: Engine, side: Side, strategist: Strategist) -> None:
        self._engine, self._side, self._strategist = engine, side, strategist
        self._nodes: dict[str, list[int]] = {}
        self._shown: tuple[int, int] | None = None
        self._habits: list[Attack] = []
        forced, tree = side.settings.strategy, strategist.tree
        self._forced = tree.line_to(forced) if tree and forced else ()

    def write(self) -> None:
        strategist, shown = self._strategist, self._shown
        progress, model, record = strategist.progress, strategist.model, strategist.record
        self._shown = strategist.reviewed, len(progress.played) if progress else 0
        if self._shown == shown:
            return
        if progress and model:
            if shown and shown[1] != self._shown[1]:
                self._write_plan(progress)
            self._write_strategies(progress, model)
            self._write_opponent(model)
        if record is not None:
            if shown is None:
                self._write_lessons(record)
            self._write_habit()

    def _show(self, percept: Percept, rows: Sequence[Row]) -> None:
        nodes = self._nodes.setdefault(percept.name, [])
        while len(nodes) > len(rows):
            self._engine.remove(nodes.pop())
        nodes += [self._engine.add(INPUT_LINK, percept.name) for _ in rows[len(nodes) :]]
        for node, row in zip(nodes, rows, strict=True):
            self._engine.write(node, percept.names, row)

    def _write_plan(self, progress: Progress) -> None:
        strategy, known = progress.tree.strategies[progress.played[-1]], self._side.setting.types.numbers
        lists = {"goals": strategy.goals, "keep": strategy.keep}
        rows = [
            (*goal, key, step) for key in lists for step, goal in enumerate(lists[key]) if goal.type in known
        ]
        self._show(schema.GOAL, rows)
        self._show(schema.FIGURE, list(strategy.figures.items()))

    def _write_strategies(self, progress: Progress, model: OpponentModel) -> None:
        side, tick = self._side, self._side.hands.view.tick
        have = dict(zip(side.setting.types.numbers, side.holdings.counts.sum(axis=0).tolist(), strict=True))
        current = progress.played[-1] if progress.played else None
        fallback = progress.current and progress.current.fallback
        likelihoods, advantages = model.likelihoods(), model.advantages()
        ends = {line[-1] for line in model.lines}
        rows = [
            (
                *(name, YES_NO[not s.after], YES_NO[not s.played_by], s.purpose, s.weight, s.time),
                *(YES_NO[name in self._forced], YES_NO[name == current], YES_NO[current in s.after]),
                YES_NO[name == fallback],
                YES_NO[name in ends or tick < _STALE * s.time],
                *(progress.distance(name, have), progress.departure(name, have)),
                *(round(100 * likelihoods[name]), round(advantages[name])),
            )
            for name, s in progress.tree.strategies.items()
        ]
        self._show(schema.STRATEGY, rows)
        opening = progress.played[0] if progress.played else None
        lost, destroyed = progress.trade(tick)
        course = tick - progress.switched, YES_NO[progress.overdue(tick)], round(lost), round(destroyed)
        self._show(schema.PROGRESS, [(opening, *course)])

    def _write_opponent(self, model: OpponentModel) -> None:
        strategist, types, tick = self._strategist, self._side.setting.types, self._side.hands.view.tick
        base, home, sightings = strategist.base, strategist.home, strategist.sightings
        walk = abs(complex(*base.place) - home) if base.place else self._side.setting.width
        telling, news = model.telling(tick + round(walk / (types.table["speed"].max() or 1)))
        opening, strategy = model.likeliest(tick)
        row = (
            *(opening, strategy, round(100 * model.likelihoods()[opening]), types[telling].name, round(news)),
            *(round(100 * base.look.share), tick - base.look.tick if base.place else None),
            YES_NO[tick - strategist.watch.latest <= 2 * REVIEW],
            *(base.place or (None, None)),
            *(base.stalest or (None, None)),
        )
        self._show(schema.OPPONENT, [row])
        counts = zip(types, sightings.seen.tolist(), sightings.alive.tolist(), strict=True)
        self._show(schema.SIGHTING, [(kind.name, seen, round(alive)) for kind, seen, alive in counts if seen])

    def _write_lessons(self, record: "Record") -> None:
        from sorts.strategy.knowledge_lessons import RECALLED, Lesson, habits

        record, model, setting = record[-RECALLED:], self._strategist.model, self._side.setting
        self._show(schema.RECORD, [(len(record), sum(game.result == "win" for game in record))])
        self._habits = [
            habit for habit in habits(record) if habit.force.keys() <= setting.types.numbers.keys()
        ]
        if model and record:
            advantages = model.advantages()
            openings = [s.name for s in model.tree.following(None) if not s.played_by]
            lessons = {name: Lesson.of(record, name, advantages[name], setting.ticks) for name in openings}
            self._show(schema.LESSON, [(name, it.games, it.wins, it.promise) for name, it in lessons.items()])

    def _write_habit(self) -> None:
        strategist, setting, tick = self._strategist, self._side.setting, self._side.hands.view.tick
        habit = next((habit for habit in self._habits if tick < habit.tick + _AWAITED), None)
        if habit is None:
            self._show(schema.HABIT, [])
            return
        place = strategist.home + complex(habit.ahead, habit.aside) * strategist.forward
        x, y = min(max(place.real, 0), setting.width - 1), min(max(place.imag, 0), setting.height - 1)
        force = [(setting.types.named(name), count) for name, count in habit.force.items()]
        strength = sum(count * math.sqrt(kind.hp * kind.damage_rate) for kind, count in force)
        when = habit.tick, (habit.tick - tick) // REVIEW * REVIEW
        what = force[0][0].name, sum(habit.force.values()), round(strength)
        self._show(schema.HABIT, [(*when, round(x), round(y), *what)])
