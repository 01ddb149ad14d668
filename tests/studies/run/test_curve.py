import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from ssslms.studies.run.curve import Curve


@given(st.integers(1, 20_000), st.integers(7, 5000))
def test_sums_do_not_depend_on_the_blocks(samples, block):
    values, curve = np.arange(samples), Curve(samples)
    for start in range(0, samples, block):
        curve.add(start, values[start : start + block])
    assert curve.sums.tolist() == [part.sum() for part in np.split(values, curve.starts[1:])]
    quarter = max(samples // 4, 1)
    assert (curve.head, curve.tail) == (values[:quarter].sum(), values[-quarter:].sum())
