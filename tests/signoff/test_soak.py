import pytest
from ssslms.design import Design, load_design
from ssslms.hdl.export import to_verilog
from ssslms.signoff.soak.run import soak
from ssslms.sim.harness import Harness


def test_a_soak_outlasts_the_schedule_counter(simulator):
    with Harness(Design(taps=4), simulator("verilator"), brief=True) as harness:
        result = soak(harness, 300_000)
    assert result.passed and result.samples == 300_000


@pytest.mark.parametrize(
    ("good", "bad", "complaint"),
    [("~mux_d", "mux_d", "expected"), ("endmodule", "initial $finish;\nendmodule", "stopped")],
)
def test_a_soak_ends_at_a_fault(good, bad, complaint, simulator, tmp_path):
    design = Design(taps=2)
    (tmp_path / "core.v").write_text(to_verilog(design).replace(good, bad))
    with Harness(design, simulator("icarus"), [tmp_path / "core.v"]) as harness:
        result = soak(harness, 10**9)
    assert not result.passed and complaint in result.failure


@pytest.mark.signoff
def test_a_hundred_million_samples_of_paper(simulator):
    with Harness(load_design("paper"), simulator("verilator"), optimise=True) as harness:
        result = soak(harness, 100_000_000, seed=1)
    assert result.passed and result.samples == 100_000_000, result.summary
