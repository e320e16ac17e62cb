"""Formations, leashes and lists of orders on the grid."""

import numpy as np

from tests.orders.parade import Parade

FIELD = """
    ........#......b
    ........#.......
    .LH.....#.......
    .RH.............
    .LR.....#.......
    ........#.......
    ........#.......
    ........#.......
    ........#.......
    ........#.......
    B.......#.......
"""


def cells(p):
    objects = p.side.hands.view.objects
    ours = objects[(objects["side"] == 0) & (p.side.setting.types.table["speed"][objects["type"]] > 0)]
    return ours["x"] // 16 + 1j * (ours["y"] // 16)


def test_a_line_passes_a_gap_and_forms_beyond_it(game):
    p = Parade(game(FIELD))
    assert p.finish(p.order("move", x=216, y=56, formation="line"), within=600) == ("complete", None)
    assert cells(p).real.min() >= 12
    assert np.ptp(cells(p).imag) >= 4


def test_a_patrol_goes_to_and_fro(game):
    p = Parade(game(FIELD))
    receipt = p.order("queue", duty="patrol", x=104, y=104)
    p.run(400)
    assert receipt.status == "running"
    assert receipt.results["laps"] >= 1


def test_a_leash_keeps_it_from_a_far_target(game):
    p = Parade(game(FIELD.replace("B.......#.......", "B.......#.....w.")))
    p.order("attack", target=p.force(1), leash=32, match_types="yes", concentrate="yes", withdraw_below=30)
    p.run(200)
    assert cells(p).real.max() <= 4
    receipt = p.order("attack", target=p.force(1), formation="screen", concentrate="yes", withdraw_below=30)
    assert p.finish(receipt, within=600) == ("complete", None)
