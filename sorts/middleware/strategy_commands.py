"""The commands about strategies and the opponent."""

from sorts.middleware.arguments import Arguments
from sorts.middleware.receipt import Receipt, RefusedError
from sorts.middleware.referents import point
from sorts.middleware.side import Side
from sorts.strategy.opponent_base import OpponentBase


def adopt(side: Side, receipt: Receipt, arguments: Arguments) -> None:
    progress = side.strategist and side.strategist.progress
    strategy = progress and progress.tree.strategies.get(arguments["strategy"])
    if not progress or not strategy or strategy.played_by:
        raise RefusedError("bad-parameter", "strategy")
    progress.adopt(strategy.name, side.hands.view.tick)
    receipt.settle("complete")


def find_enemy_site(side: Side, receipt: Receipt, arguments: Arguments) -> None:
    base, view = OpponentBase(side.setting, side.perception), side.hands.view
    scout = None if arguments["x"] is None else point(side, arguments)
    base.update(view)
    if site := base.site(view, view.tick - arguments["age"], scout):
        receipt.locate("found", site)
        receipt.settle("complete")
    else:
        receipt.settle("failed", "no-site")
