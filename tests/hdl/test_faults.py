import subprocess

import numpy as np
import pytest
from ssslms.common.errors import ToolError
from ssslms.design import PRESETS, Design, load_design
from ssslms.design.reduced import reduced, reduced_size
from ssslms.hdl.faults import Fault, Source
from ssslms.signals.random_designs import random_design
from ssslms.sim.mutation.classic import classic_faults, with_faults
from ssslms.synth.proofs.properties import proofs

DESIGNS = [
    *(reduced(load_design(preset), lanes=2) for preset in PRESETS),
    *(random_design(np.random.default_rng(seed)) for seed in range(3)),
]


@pytest.mark.parametrize("design", DESIGNS)
def test_every_seeded_fault_has_a_place(design, simulator, tmp_path):
    source = Source(design)
    for part in (part for proof in proofs(design) for part in proof.parts):
        for fault in part.faults.values():
            source.seed(fault)
    (tmp_path / "core.v").write_text(with_faults(design, classic_faults(design)))
    icarus = simulator("icarus")
    subprocess.run(
        [icarus.executable, "-g2012", "core.v"], cwd=tmp_path, env=icarus.env, check=True
    )


@pytest.mark.parametrize("path", ["schedule.gone", "gone.freeze", "schedule.age"])
def test_a_fault_with_no_place_is_an_error(path):
    with pytest.raises(ToolError, match=r"gone|schedule\.age"):
        Source(Design(taps=1)).seed(Fault("", path, "0"))


def test_a_reduced_design_says_its_size():
    design = Design(taps=1000, architecture="folded", lanes=4, initial_weights=[0.1] * 1000)
    smaller = reduced(design, lanes=2, slots=3)
    assert reduced_size(design, smaller) == "6 taps on 2 lanes"
    assert smaller.formats.weight == design.formats.weight
    assert reduced_size(design, reduced(design, lanes=4)) is None
