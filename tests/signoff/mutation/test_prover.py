import pytest
from ssslms.signoff.model_checker import TO_AIGER
from ssslms.signoff.mutation.miter import Circuit
from ssslms.signoff.mutation.prover import Scope, is_equivalent
from ssslms.synth.yosys import run_yosys

# No random run meets either key, or counts so far.
VERILOG = """
module top (input clk, rst, input [2:0] mutant, input [31:0] key, output y);
  reg shown, hidden, open;
  reg [7:0] count;
  wire rare = key == 32'hc0ffee42;
  always @(posedge clk) begin
    count <= rst ? 0 : count + 1;
    open <= key == 32'h12345678;
    shown <= key[0] ^ (mutant == 1 && rare) ^ (mutant == 2 && count == 30);
    hidden <= key[1] ^ (mutant == 3 && rare) ^ (mutant == 4 && open && key == 7);
  end
  assign y = open ? hidden : shown;
endmodule
"""


@pytest.fixture(scope="module")
def scope(tmp_path_factory):
    folder = tmp_path_factory.mktemp("prover")
    (folder / "top.v").write_text(VERILOG)
    script = ["read_verilog top.v", "proc", *TO_AIGER, "write_aiger -ascii -zinit -symbols top.aag"]
    run_yosys(script, cwd=folder)
    return Scope(Circuit.read(folder / "top.aag"), "", {}, {})


def test_only_wide_registers_are_words(scope):
    assert len(scope.circuit.words) == 8


@pytest.mark.parametrize("number", [1, 2])
def test_a_register_that_rarely_differs_is_not_taken_to_be_the_same(scope, number):
    assert not is_equivalent(scope, number, clocks=4, thorough=True)


@pytest.mark.parametrize("number", [3, 4])
def test_a_rare_difference_that_never_shows_is_proved_harmless(scope, number):
    assert is_equivalent(scope, number, clocks=4, thorough=True)
