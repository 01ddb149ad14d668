"""Faults that are too small to reach a port are found inside the core."""

import pytest
from ssslms.design import load_design
from ssslms.hdl.export import to_verilog
from ssslms.sim.harness import Harness
from ssslms.sim.scenarios import named_scenario


@pytest.mark.parametrize(
    ("core", "sound", "faulty", "register"),
    [
        ("tiny normalise=true", "energy <= next_energy;", "energy <= next_energy | 1;", "energy"),
        ("paper leak=0.01", "leak_age + 11'd1", "leak_age + 11'd2", "leak_age"),
        ("noise", "fine <= fine + ", "fine <= 1 + fine + ", "fine"),
        ("noise", "related <= ", "related <= 1 ^ ", "related"),
    ],
)
def test_a_wrong_register_fails_where_the_ports_pass(
    core, sound, faulty, register, simulator, tmp_path
):
    preset, *keys = core.split()
    design = load_design(preset, [*keys, "taps=2"])
    scenario = named_scenario(design, "freeze", 0, "quick", None)
    (tmp_path / "core.v").write_text(to_verilog(design).replace(sound, faulty))

    def failure(inside):
        with Harness(design, simulator("icarus"), [tmp_path / "core.v"], inside=inside) as harness:
            return harness.play(harness.prepare(scenario)).failure

    assert failure(inside=None) is None
    assert f".{register} expected" in failure(inside=())
