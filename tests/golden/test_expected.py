import numpy as np
from ssslms.design import Design
from ssslms.golden.expected import expect
from ssslms.golden.model import Model
from ssslms.signals.scenario import ClearFlags, Controls, Load, Read, Samples

PUSH = Samples(np.array([100]), np.array([2047]), Controls(revert_to_lms=1))
REST = Samples(np.array([0]), np.array([0]), Controls(freeze=1))


def weight_flag(architecture, *events):
    """After a refused update and then `events`: 1, 0, or None if the contract leaves it open."""
    design = Design(taps=2, architecture=architecture)
    *_, last = expect(design, [Load(0, design.formats.weight.max), PUSH, *events])
    return last.flags >> 3 if last.known_flags >> 3 else None


def test_a_folded_core_raises_its_weight_flag_when_the_update_is_applied():
    assert weight_flag("parallel") == 1
    assert weight_flag("parallel", ClearFlags(), REST) == 0
    assert weight_flag("folded") == 0
    assert weight_flag("folded", REST) == weight_flag("folded", Read()) == 1
    assert weight_flag("folded", ClearFlags(), REST) == 1
    assert weight_flag("folded", Read((1,))) is None
    assert weight_flag("folded", Read(), ClearFlags(), REST) == 0


def test_outputs_and_weight_history_are_the_plain_models():
    design, rng = Design(taps=3), np.random.default_rng(0)
    x, d = rng.integers(-900, 900, (2, 20))
    controls = Controls(freeze=rng.random(20) < 0.3)
    (answer,) = expect(design, [Samples(x, d, controls)], watch=[0, 2])
    outputs, weights = Model(design).trace(x, d, range(21), controls)
    assert answer.outputs.e.tolist() == outputs.e.tolist()
    assert answer.history.tolist() == weights[:, [0, 2]].tolist()
