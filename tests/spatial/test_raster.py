"""Each function gives what scipy's does."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import ndimage
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from sorts.spatial.raster import cheapest_walks, dilate, distance_to, label, smooth

cases = given(st.integers(1, 30), st.integers(1, 30), st.floats(0, 1), st.integers(0, 999))
quickly = settings(derandomize=True, deadline=None, max_examples=100)


@quickly
@cases
def test_the_filters_agree_with_scipys(height, width, share, seed):
    mask = np.random.default_rng(seed).random((height, width)) < share
    assert (label(mask) == ndimage.label(mask)[0]).all()
    assert (label(mask.T, diagonal=True) == ndimage.label(mask.T, np.ones((3, 3)))[0]).all()
    assert (dilate(mask) == ndimage.binary_dilation(mask)).all()
    distance = distance_to(~np.pad(mask, 1))
    assert np.allclose(distance, ndimage.distance_transform_edt(np.pad(mask, 1)))
    assert np.allclose(smooth(distance, 7), ndimage.uniform_filter(distance, 7))


@quickly
@cases
def test_the_walks_cost_what_scipys_do(nodes, dearest, share, seed):
    random = np.random.default_rng(seed)
    prices = random.integers(1, dearest + 1, (nodes, nodes)) * (random.random((nodes, nodes)) < share / 3)
    graph, starts = csr_array(prices.astype(float)), random.integers(0, nodes, 2)
    cost, previous = cheapest_walks(graph.indptr.astype(int), graph.indices.astype(int), graph.data, starts)
    assert (cost == dijkstra(graph, indices=starts, min_only=True)).all()
    reached = np.flatnonzero(np.isfinite(cost) & (cost > 0))
    assert (cost[reached] == cost[previous[reached]] + prices[previous[reached], reached]).all()
    assert (np.delete(previous, reached) == -1).all()
