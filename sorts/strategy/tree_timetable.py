"""What a player who follows a line of the tree has, tick by tick."""

from collections.abc import Sequence
from typing import Final

import numpy as np
from numpy.typing import NDArray

from sorts.model.unit_types import UnitTypes
from sorts.strategy.tree import Strategy

STEP: Final = 64  # ticks between rows


def timetable(
    line: Sequence[Strategy], types: UnitTypes, start: Sequence[int], stock: int, rows: int
) -> NDArray[np.float64]:
    """[goals or keep, row, type]: the counts of its goals alone, and the most that it may keep on making.

    Each strategy earns evenly just what its goals cost. As in production.soar, the first goal that can be made is
    saved for, and one whose makers are busy is passed over.
    """
    table = np.zeros((2, rows, len(types)))
    counts, row, purse = list(start), 0, float(stock)
    makers = [[n for n, maker in enumerate(types) if kind.name in maker.makes] for kind in types]
    needs = [[types.numbers[name] for name in kind.needs] for kind in types]
    making: list[tuple[int, int]] = []  # types, and the ticks on which they are finished
    for strategy in line:
        goals = [(types.numbers[g.type], int(g.number)) for g in strategy.goals if g.type in types.numbers]
        target = [max([own, *(count for kind, count in goals if kind == n)]) for n, own in enumerate(counts)]
        end = max(round(strategy.time / STEP), row + 1)
        price = sum((goal - own) * kind.cost for goal, own, kind in zip(target, counts, types, strict=True))
        income = max(price - purse, 0) / (end - row)
        for step in range(row, end):
            purse += income
            making = [job for job in making if job[1] > step * STEP]
            for kind, count in goals:
                pending = [made for made, _ in making]
                hands = sum(counts[maker] - pending.count(maker) for maker in makers[kind])
                if any(counts[need] <= pending.count(need) for need in needs[kind]):
                    continue
                wanted = max(min(count - counts[kind], hands - pending.count(kind)), 0)
                bought = min(wanted, int(purse // max(types[kind].cost, 1)))
                counts[kind] += bought
                purse -= bought * types[kind].cost
                making += [(kind, step * STEP + types[kind].build_time)] * bought
                if bought < wanted:
                    break
            table[0, step] = counts
        counts, row, purse = target, end, 0
        table[0, row:] = counts
        for goal in strategy.keep:
            if goal.type in types.numbers:
                column = table[1, row:, types.numbers[goal.type]]
                np.maximum(column, int(goal.number), out=column)
    table[1] = table.max(axis=0)
    return table
