import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import cKDTree

from sorts.perception import group


def scipy_group(xy, classes, radius):
    pairs = cKDTree(xy).query_pairs(radius, output_type="ndarray")
    pairs = pairs[classes[pairs[:, 0]] == classes[pairs[:, 1]]]
    graph = coo_array((np.ones(len(pairs)), tuple(pairs.T)), shape=(len(xy), len(xy)))
    return connected_components(graph, directed=False)[1]


LAYOUTS = {
    "even": lambda random, n: random.uniform(-300, 300, (n, 2)),
    "lattice with duplicates": lambda random, n: random.integers(-12, 12, (n, 2)) * 1.0,
    "clusters": lambda random, n: random.integers(0, 4, (n, 2)) * 50 + random.normal(0, 6, (n, 2)),
    "tight crowds": lambda random, n: random.integers(0, 3, (n, 2)) * 1.05 + random.normal(0, 0.01, (n, 2)),
    "line": lambda random, n: random.uniform(0, 500, (n, 1)) * [1, -1],
    "far-flung": lambda random, n: (
        random.choice([0, -1e9, 1e12, 2.0**50, -(2.0**53), 1e17, 1e100], (n, 1))
        + random.uniform(0, 9, (n, 2))
    ),
}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("radius", [0, 1e-30, 0.7, 1, 2**0.5, 2, 5, 20, 70, 1e6, np.inf])
def test_the_groups_are_scipys(layout, radius):
    random = np.random.default_rng(1)
    for n, kinds in [(1, 1), (2, 1), (40, 1), (500, 1), (500, 3), (500, 100)]:
        xy = LAYOUTS[layout](random, n)
        classes = random.choice(random.integers(-(2**63), 2**63, kinds), n)
        assert group(xy, classes, radius).tolist() == scipy_group(xy, classes, radius).tolist()


@given(
    st.lists(
        st.tuples(st.integers(-40, 40), st.integers(-40, 40), st.integers(0, 1)), min_size=1, max_size=80
    ),
    st.integers(0, 30),
    st.sampled_from([2.0**-40, 0.25, 1, 2.0**40]),
)
def test_any_points_group_as_in_scipy(rows, radius, unit):
    xy, classes = np.array(rows)[:, :2] * float(unit), np.array(rows)[:, 2]
    assert group(xy, classes, radius * unit).tolist() == scipy_group(xy, classes, radius * unit).tolist()


@pytest.mark.parametrize(
    ("xy", "classes", "radius", "labels"),
    [
        ([], [], 5, []),
        (np.empty((0, 2)), np.empty(0, int), 5, []),
        ([(0, 0), (3, 4), (6, 8), (9, 12.01)], [0] * 4, 5, [0, 0, 0, 1]),
        ([(0.0, 1), (-0.0, 1)], [0, 0], 0, [0, 0]),
        ([(0, 0), (1, 0), (2, 0)], ["tank", "worker", "tank"], 2, [0, 1, 0]),
        ([(0, 0), (1, 0)], [0.25, 0.5], 2, [0, 1]),
        ([(0, 0), (1, 0)], [2**70, 2**70 + 1], 2, [0, 1]),
        (
            np.asfortranarray([(0, 0), (9, 0), (1, 0)], np.float32),
            np.ones(3, np.uint8),
            np.int8(2),
            [0, 1, 0],
        ),
        # Two points in one cell are just out of reach, until a third joins them.
        ([(0, 0), (0.7072, 0.7072)], [0, 0], 1, [0, 1]),
        ([(0, 0), (0.7072, 0.7072), (0.3, 0.3)], [0, 0, 0], 1, [0, 0, 0]),
    ],
)
def test_examples(xy, classes, radius, labels):
    assert group(xy, classes, radius).tolist() == labels


def test_read_only_input_is_accepted():
    assert group(np.broadcast_to([1.0, 2.0], (1, 2)), np.broadcast_to(7, 1), 1).tolist() == [0]


@pytest.mark.parametrize(
    ("xy", "classes", "radius", "message"),
    [
        ([(0, np.nan)], [0], 1, "NaN"),
        ([(np.inf, 0)], [0], np.inf, "finite"),
        ([(0, 0, 0)], [0], 1, r"shape \(n, 2\)"),
        ([0, 0], [0], 1, r"shape \(n, 2\)"),
        ([(0, 0)], [0, 1], 1, "one for each point"),
        ([(0, 0)], [np.nan], 1, "NaN"),
        ([(0, 0)], [0], -1, "radius"),
        ([(0, 0)], [0], np.nan, "radius"),
    ],
)
def test_bad_input_is_named(xy, classes, radius, message):
    with pytest.raises(ValueError, match=message):
        group(xy, classes, radius)


def test_the_settings_load_without_numpy():
    code = "import sys; from sorts.perception import Vision; assert 'numpy' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True)
