import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.distance import pdist

from sorts.errors import UserError
from sorts.middleware.drill.formation import Branch, Formation, read_formation
from sorts.middleware.drill.ranks import lay_out, share_out
from tests.orders.parade import parade, wall
from tests.situations import thing

MIXED = (
    thing("tank", 0, 130, 256, count=5),
    thing("raider", 0, 160, 230, count=4),
    thing("brute", 0, 90, 280, count=3),
)
SHAPES = st.builds(
    lambda shape, sweep: Formation(sweep=sweep, **shape),
    st.one_of(
        st.just({}),
        st.fixed_dictionaries({"ranks": st.integers(1, 5)}),
        st.fixed_dictionaries({"files": st.integers(1, 9), "widen": st.integers(0, 3)}),
    ),
    st.sampled_from([0, 0.5, -0.5]),
)


@given(SHAPES, st.lists(st.integers(1, 30), min_size=1, max_size=3), st.floats(0, 400))
def test_every_unit_gets_a_place_of_its_own_within_the_room(formation, counts, room):
    layout = lay_out(formation, counts, [20.0] * len(counts), room)
    assert len(layout) == sum(counts)
    assert layout[:, 0].min() == 0
    assert np.ptp(layout[:, 1]) <= room + 1e-6
    assert (pdist(layout[:, :2]) >= 14).all()


@given(
    st.lists(st.integers(1, 5), min_size=1, max_size=4), st.lists(st.integers(0, 2), min_size=1, max_size=60)
)
def test_each_path_gets_its_share_of_each_type(shares, kinds):
    formation, kinds = Formation(paths=[Branch(share=share) for share in shares]), np.array(kinds)
    chosen = share_out(formation, np.arange(len(kinds)) * 7.0 % 11, kinds)
    for kind in set(kinds.tolist()):
        got = np.bincount(chosen[kinds == kind], minlength=len(shares))
        assert (np.abs(got - np.array(shares) / sum(shares) * got.sum()) <= 1).all()


def test_a_line_of_mixed_speeds_stays_abreast():
    p = parade(*MIXED)
    receipt = p.order("move", x=800, y=256, formation="line")
    p.run(100)
    assert p.doing() == {("move", "marching")}
    track = p.track(200)
    assert np.ptp(track.real, axis=1).max() < 8
    assert np.ptp(track.imag, axis=1).min() > 190
    assert np.diff(track.real.mean(axis=1)).mean() / 4 > 1.9  # the brutes' speed is 2
    assert p.finish(receipt) == ("complete", None)
    assert np.abs(p.spots().real - 800).max() < 8


def test_a_screen_puts_the_short_ranged_in_front():
    p = parade(*MIXED)
    assert p.finish(p.order("attack-move", x=800, y=256, formation="screen"), within=480) == (
        "complete",
        None,
    )
    raiders, brutes, tanks = (p.spots(kind).real for kind in ("raider", "brute", "tank"))
    assert raiders.min() > brutes.max() > brutes.min() > tanks.max()


def test_a_line_files_through_a_choke_and_forms_again():
    p = parade(*MIXED, terrain=wall(2))
    receipt = p.order("move", x=900, y=256, formation="line")
    track = p.track(440)
    assert np.ptp(track.real, axis=1).max() < 200
    beyond = track[track.real.min(axis=1) > 720]
    assert len(beyond)
    assert np.ptp(beyond.real, axis=1).max() < 16
    assert p.finish(receipt) == ("complete", None)


def test_a_pincer_closes_from_both_sides_at_once():
    p = parade(thing("tank", 0, 150, 256, count=8))
    p.order("move", x=600, y=256, formation="pincer")
    track = p.track(240)
    widest = track[np.ptp(track.imag, axis=1).argmax()]
    assert sorted([(widest.imag < 130).sum(), (widest.imag > 380).sum()]) == [4, 4]
    assert np.ptp((np.abs(track - (600 + 256j)) < 70).argmax(axis=0)) * 4 <= 24


def test_an_attack_takes_its_route_and_then_its_target():
    p = parade(thing("tank", 0, 150, 400, count=4), thing("marine", 1, 600, 400, count=2))
    receipt = p.order("attack", target=p.force(1), route="250,130 600,130")
    track = p.track(200).mean(axis=1)
    assert np.abs(track - (250 + 130j)).min() < 40
    assert p.finish(receipt) == ("complete", None)
    assert not len(p.spots(owner=1))


def test_a_formation_fights_what_it_meets_and_forms_again():
    p = parade(thing("tank", 0, 120, 256, count=6), thing("marine", 1, 420, 256, count=3), rival="charge")
    assert p.finish(p.order("attack-move", x=800, y=256, formation="line")) == ("complete", None)
    assert not len(p.spots(owner=1))
    assert np.ptp(p.spots().imag) > 80


def test_one_who_joins_from_afar_is_not_waited_for_and_finds_a_place():
    p = parade(thing("tank", 0, 500, 256, count=6), thing("raider", 0, 40, 480))
    receipt = p.order("move", x=900, y=256, formation="line")
    groups = p.side.perception.attended
    p.send("join", group=int(groups["id"][groups["y"] > 450][0]), into=p.ours)
    p.run(48)
    assert p.spots("tank").real.min() > 580
    assert p.finish(receipt) == ("complete", None)
    assert abs(p.spots("raider").real[0] - 900) < 12


def test_a_formation_with_no_way_fails():
    p = parade(*MIXED, terrain=wall(0))
    assert p.finish(p.order("move", x=900, y=256, formation="wedge")) == ("failed", "no-path")


@settings(max_examples=12)
@given(
    st.integers(0, 1000),
    st.sampled_from(["block", "column", "line", "pincer", "screen", "wedge"]),
    st.integers(1, 9),
    st.tuples(st.integers(0, 640), st.integers(0, 512)),
)
def test_any_march_over_any_ground_arrives_whole(seed, formation, count, goal):
    things = thing("tank", 0, 150, 300, count=count), thing("brute", 0, 150, 300, count=2)
    p = parade(*things, tiles=(40, 32), cliffs={"share": 0.1}, fog=True, seed=seed)
    receipt = p.order("move", x=goal[0], y=goal[1], formation=formation)
    assert p.finish(receipt, within=1000) == ("complete", None)
    assert np.abs(p.spots() - complex(*goal)).max() < 260


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("rank = 2", "rank: there is no such key. Did you mean ranks?"),
        ("ranks = 2\nfiles = 2", "not both"),
        ("widen = 1", "it needs `files`"),
        ("spacing = nan", "spacing: must be a finite number"),
        ("[[paths]]\nshare = 0", "paths.1.share: must be greater than 0"),
        ("[[paths]]\npoint = []", "Did you mean points?"),
        ('front = "tanks"', "Did you mean tank?"),
    ],
)
def test_a_faulty_file_is_explained(tmp_path, text, complaint):
    path = tmp_path / "my square.toml"
    path.write_text(text)
    with pytest.raises(UserError) as error:
        read_formation(path).vet(parade(*MIXED).world.types)
    assert str(path) in str(error.value)
    assert complaint in str(error.value)
