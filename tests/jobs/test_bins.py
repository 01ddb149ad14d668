import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from ssslms.jobs.run.bins import Bins


@given(st.integers(1, 20_000), st.integers(7, 5000))
def test_sums_do_not_depend_on_the_blocks(samples, block):
    values, bins = np.arange(samples), Bins(samples)
    for start in range(0, samples, block):
        bins.add(start, values[start : start + block])
    assert bins.sums.tolist() == [part.sum() for part in np.split(values, bins.starts[1:])]
    quarter = max(samples // 4, 1)
    assert (bins.head, bins.tail) == (values[:quarter].sum(), values[-quarter:].sum())
