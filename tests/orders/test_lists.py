import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sorts.lab.contest import Contest
from sorts.lab.players import load_player
from sorts.middleware.schema.commands import REASONS
from sorts.middleware.schema.drill import DUTIES
from tests.orders.parade import parade, wall
from tests.situations import scenario, thing

TANKS = thing("tank", 0, 150, 256, count=3)
CORNERS = (300 + 150j, 450 + 350j, 200 + 400j)


def visits(track, places, within=30):
    """The numbers of the places that the force's middle comes to, in turn."""
    near = np.abs(track.mean(axis=1)[:, None] - np.array(places)) < within
    found = near.argmax(axis=1)[near.any(axis=1)].tolist()
    return [place for n, place in enumerate(found) if found[n - 1 : n] != [place]]


def queue(p, duty, place, **more):
    return p.order("queue", duty=duty, x=place.real, y=place.imag, **more)


def test_arrival_advances_the_list_and_the_last_order_persists():
    p = parade(TANKS)
    receipts = [
        queue(p, duty, place) for duty, place in zip(("free", "evade", "stand-ground"), CORNERS, strict=True)
    ]
    assert visits(p.track(1000), CORNERS) == [0, 1, 2]
    assert [receipt.status for receipt in receipts] == ["complete", "complete", "running"]
    assert (
        receipts[2].results.items() >= {"now-step": 3, "now-duty": "stand-ground", "arrived": "yes"}.items()
    )
    assert p.doing() == {("stand-ground", "guarding")}
    queue(p, "free", CORNERS[0])
    assert visits(p.track(160), CORNERS) == [2, 0]


def test_a_loop_goes_by_step_numbers_and_ignores_repeats():
    p = parade(TANKS)
    for step in (2, 0, 1, 0, 2):
        receipt = queue(p, "patrol", CORNERS[step], step=step, loop="yes")
    assert visits(p.track(720), CORNERS)[:7] == [0, 1, 2, 0, 1, 2, 0]
    assert receipt.results["laps"] == 2


def test_a_step_is_replaced_and_a_list_cleared():
    p = parade(TANKS)
    queue(p, "free", CORNERS[0], step=1)
    queue(p, "free", CORNERS[1], step=2)
    p.run(8)
    second = queue(p, "free", CORNERS[2], step=1)
    assert visits(p.track(100), CORNERS) == [2]
    queue(p, "free", CORNERS[0], clear="yes")
    assert visits(p.track(300), CORNERS) == [0]
    assert second.status == "cancelled"


def test_a_group_stays_as_long_as_it_is_told():
    p = parade(TANKS)
    queue(p, "stand-ground", CORNERS[0], stay=100)
    queue(p, "stand-ground", CORNERS[1])
    there = np.abs(p.track(300).mean(axis=1) - CORNERS[0]) < 30
    assert 100 <= 4 * there.sum() <= 140


def test_a_patrol_goes_to_and_fro_along_a_route_and_kills_what_it_meets():
    p = parade(TANKS, thing("marine", 1, 520, 440))
    p.order("queue", duty="patrol", route="300,150 450,350")
    assert visits(p.track(560), (150 + 256j, *CORNERS[:2]), within=45)[:6] == [0, 1, 2, 1, 0, 1]
    assert not len(p.spots(owner=1))


def test_standing_ground_it_fires_and_does_not_stir():
    p = parade(TANKS, thing("marine", 1, 420, 256, count=2), rival="charge")
    p.order("queue", duty="stand-ground")
    p.run(16)
    start = p.spots()
    assert (p.track(200) == start).all()
    assert not len(p.spots(owner=1))


@pytest.mark.parametrize("kind", ["worker", "medic", "tank"])
def test_evading_goes_round_the_enemy_unhurt(kind):
    p = parade(thing(kind, 0, 150, 256, count=2), thing("tank", 1, 480, 256, count=3))
    receipt = queue(p, "evade", 820 + 256j)
    assert np.abs(p.track(400) - (480 + 256j)).min() > 140
    assert receipt.results["arrived"] == "yes"


def test_an_evader_keeps_away_from_a_slower_pursuer():
    p = parade(thing("raider", 0, 500, 256), thing("brute", 1, 800, 256), rival="charge")
    p.order("queue", duty="evade")
    p.run(400)
    assert p.all("raider")["hp"].tolist() == [50]


def test_it_evades_for_half_of_a_route_and_then_attacks():
    p = parade(TANKS, thing("marine", 1, 300, 256), thing("marine", 1, 800, 330))
    receipt = p.order("queue", duty="evade", route="550,256 900,256", then="free")
    p.run(500)
    assert receipt.results["now-duty"] == "free"
    assert 800 not in p.all("marine", 1)["x"]
    assert p.spots().real.min() > 850


def test_after_its_target_a_group_goes_on():
    p = parade(TANKS, thing("marine", 1, 600, 256))
    p.order("queue", duty="free", target=p.force(1))
    queue(p, "stand-ground", CORNERS[2])
    assert visits(p.track(360), CORNERS)[-1] == 2
    assert not len(p.spots(owner=1))


def test_workers_mine_one_field_out_and_then_the_next():
    fields = thing("mineral", None, 150, 60, minerals=40), thing("mineral", None, 60, 330, minerals=900)
    p = parade(thing("worker", 0, 150, 160, count=2), thing("marine", 0, 160, 170), *fields, fog=True)
    queue(p, "work", 150 + 60j)
    receipt = queue(p, "work", 60 + 300j)
    p.run(700)
    assert p.side.hands.view.minerals > 40
    assert receipt.results["now-step"] == 2
    assert {name for name, _ in p.doing()} == {"harvest", "work"}


def test_a_list_ends_with_its_group_or_with_a_step_that_fails():
    p = parade(TANKS, terrain=wall(0))
    assert p.finish(queue(p, "patrol", 800 + 256j)) == ("failed", "no-path")
    p = parade(thing("marine", 0, 150, 256), thing("tank", 1, 300, 256, count=3), rival="charge")
    assert p.finish(p.order("queue", duty="stand-ground")) == ("failed", "destroyed")
    assert not p.side.orders.by_group


def test_duties_need_the_means():
    p = parade(TANKS, thing("marine", 1, 600, 256))
    assert p.order("queue", duty="work").reason == "unable"
    assert p.order("queue", duty="evade", target=p.force(1)).reason == "bad-target"
    assert [p.order("queue", duty="free", stay=n).reason for n in range(257)][-2:] == [None, "bad-parameter"]


PLACES = st.tuples(st.integers(0, 640), st.integers(0, 512))
DRILL = {
    "formation": st.sampled_from(["line", "pincer", "screen"]),
    "route": st.lists(PLACES, min_size=1, max_size=3).map(lambda way: " ".join(f"{x},{y}" for x, y in way)),
    "leash": st.integers(1, 200),
    "withdraw_below": st.integers(0, 100),
    "match_types": st.just("yes"),
    "concentrate": st.just("yes"),
    "tactic": st.sampled_from(["raid", "rush", "stand"]),
}
LISTING = {
    "then": st.sampled_from(DUTIES),
    "after": st.integers(0, 100),
    "step": st.integers(0, 2),
    "loop": st.just("yes"),
}
ORDERS = st.one_of(
    st.fixed_dictionaries(
        {"name": st.just("queue"), "duty": st.sampled_from(DUTIES)}, optional=DRILL | LISTING
    ),
    st.fixed_dictionaries(
        {"name": st.sampled_from(["move", "attack", "attack-move", "release"])}, optional=DRILL
    ),
)


@settings(max_examples=40)
@given(st.lists(st.tuples(ORDERS, st.none() | PLACES, st.integers(0, 120)), max_size=5))
def test_under_any_orders_the_books_balance_and_a_stop_ends_all(orders):
    ours = [thing(kind, 0, 200, 256, count=2) for kind in ("tank", "marine", "worker", "medic")]
    theirs = thing("brute", 1, 480, 300, count=3), thing("raider", 1, 480, 300, count=4)
    p, receipts = (
        parade(*ours, *theirs, thing("mineral", None, 150, 60, minerals=20), tiles=(40, 32), rival="charge"),
        [],
    )
    for order, place, ticks in orders:
        aim = dict(zip("xy", place, strict=True)) if place else {"target": p.force(1) or 0}
        receipts.append(p.send(group=p.force(0) or 0, **order, **aim))
        p.run(ticks)
        assert all(
            order.running <= p.side.hands.behaviours.keys() for order in p.side.orders.by_group.values()
        )
        enlisted = set(np.flatnonzero(p.side.combat.fighters["enlisted"]).tolist())
        assert enlisted <= {unit for squad in p.side.combat.squads for unit in squad.units}
    p.side.orders.stop(list(p.side.hands.behaviours) + list(p.side.orders.by_unit))
    assert not p.side.combat.squads
    assert all(receipt.status != "running" and receipt.reason in (None, *REASONS) for receipt in receipts)


AGENT = """
source lib/drill.soar

sp {watch
   :o-support
   (state <s> ^superstate nil ^in.group <g> -^itinerary)
   (<g> ^side own ^kind soldier ^id <id>)
-->
   (<s> ^itinerary <i>)
   (<i> ^group <id> ^loop yes ^formation line ^order <a> <b> <c>)
   (<a> ^step 1 ^duty patrol ^x 300 ^y 150)
   (<b> ^step 2 ^duty stand-ground ^x 450 ^y 350 ^stay 16)
   (<c> ^step 3 ^duty evade ^x 200 ^y 400)}
"""


@pytest.mark.parametrize("engine", ["native", "soar"])
def test_rules_send_an_itinerary_once(tmp_path, engine):
    if engine == "soar":
        pytest.importorskip("soar_sml")
    (tmp_path / "watch.soar").write_text(AGENT)
    ground = scenario(
        TANKS, thing("control-center", 0, 40, 40), thing("control-center", 1, 900, 40), tiles=[64, 32]
    )
    players, track = [load_player(str(tmp_path / "watch.soar"), engine=engine), load_player("bot:idle")], []
    with Contest("tanks", ground, players, 0) as contest:
        for _ in range(460):
            contest.step()
            tanks = contest.world.everything()
            tanks = tanks[tanks["type"] == contest.world.types.numbers["tank"]]
            track.append(tanks["x"] + 1j * tanks["y"])
        assert contest.players[0].dispatcher.accepted == 3
    assert visits(np.array(track), CORNERS)[:4] == [0, 1, 2, 0]
