"""The assignment is as cheap as scipy's, whatever the shape and however many costs tie."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import linear_sum_assignment

from sorts.navigation.assignment import assign


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.integers(0, 40), st.integers(0, 40), st.sampled_from([1, 3, 10**6]), st.integers(0, 999))
def test_it_costs_what_scipys_does(height, width, spread, seed):
    costs = np.random.default_rng(seed).integers(-spread, spread, (height, width)) / 7
    rows, columns = assign(costs)
    assert len(set(rows)) == len(set(columns)) == len(rows) == min(height, width)
    assert list(rows) == sorted(rows)
    assert costs[rows, columns].sum() == pytest.approx(costs[linear_sum_assignment(costs)].sum(), abs=1e-6)


@pytest.mark.parametrize("cost", [np.nan, np.inf])
def test_a_cost_that_is_no_number_is_refused(cost):
    with pytest.raises(ValueError, match="finite"):
        assign(np.full((2, 2), cost))
