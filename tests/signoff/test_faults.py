import numpy as np
import pytest
from ssslms.common.errors import ToolError
from ssslms.design import PRESETS, Design, load_design
from ssslms.design.reduced import reduced, reduced_size
from ssslms.hdl.export import export
from ssslms.hdl.roles import Role
from ssslms.signoff.coverage.points import coverage_points
from ssslms.signoff.faults import Fault, FaultyVerilog
from ssslms.signoff.mutation.classic import classic_faults, with_faults
from ssslms.signoff.proofs.properties import proofs
from ssslms.signoff.random_designs.draw import random_design
from ssslms.sim.harness import Harness

DESIGNS = [
    *(reduced(load_design(preset), lanes=2) for preset in PRESETS),
    load_design("fast", ["taps=2", "complex=true"]),
    load_design("fast", ["taps=2", "complex=true", "signs=error"]),
    load_design("tiny", ["taps=3", "signs=both"]),
    load_design("tiny", ["taps=3", "update_every=2"]),
    load_design("radio", ["taps=2", "feedback_taps=1", "architecture=pipelined"]),
    *(random_design(np.random.default_rng(seed)) for seed in range(3)),
]


@pytest.mark.parametrize("design", DESIGNS)
def test_every_seeded_fault_and_every_point_has_a_place(design, simulator, tmp_path):
    verilog = export(design)
    for part in (part for proof in proofs(design) for part in proof.parts):
        for fault in part.faults.values():
            FaultyVerilog(part.subject.verilog).seed(fault)
    (tmp_path / "core.v").write_text(with_faults(verilog, classic_faults(design, verilog)))
    points, faulty = coverage_points(design), [tmp_path / "core.v"]
    with Harness(design, simulator("icarus"), faulty, inside=(), points=points):
        assert len({(point.group, point.name) for point in points}) == len(points)


@pytest.mark.parametrize(
    ("role", "net"), [(Role.SCHEDULE, "gone"), (Role.SKIPPING, "a"), (Role.SCHEDULE, "age")]
)
def test_a_fault_with_no_place_is_an_error(role, net):
    verilog = export(Design(taps=1))
    with pytest.raises(ToolError, match=r"gone|no skipping|schedule\.age"):
        FaultyVerilog(verilog).seed(Fault("", verilog.place()[role] / net, "0"))


def test_a_reduced_design_says_its_size():
    design = Design(taps=1000, architecture="folded", lanes=4, initial_weights=[0.1] * 1000)
    smaller = reduced(design, lanes=2, slots=3)
    assert reduced_size(design, smaller) == "6 taps on 2 lanes"
    assert smaller.formats.weight == design.formats.weight
    assert reduced_size(design, reduced(design, lanes=4)) is None
