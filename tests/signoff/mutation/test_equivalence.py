import pytest
from ssslms.common.process import workers
from ssslms.design import Design, load_design
from ssslms.hdl.export import export, tap_module
from ssslms.signoff.mutation.equivalence import _PRODUCT_FACTS, _scopes, find_excuses
from ssslms.signoff.mutation.generated import Mutation, pick_mutations
from ssslms.synth.yosys import run_yosys

DESIGN = Design(taps=1, sample_bits=4, weight_bits=8)


@pytest.mark.parametrize(
    ("thorough", "count"), [(False, 6), (True, 1), pytest.param(True, 6, marks=pytest.mark.signoff)]
)
def test_only_a_harmless_mutant_is_excused(thorough, count, tmp_path):
    pick_mutations(DESIGN, tmp_path, 1, 0)

    def mutation(number, module, cell, port, bit, mode):
        recipe = f"mutate -mode {mode} -module {module} -cell {cell} -port {port} -portbit {bit}"
        return Mutation(number, module, recipe, "")

    harmless = [
        # The adder never looks at the product's top bit.
        mutation(1, "ssslms__tap", "weight_adder", "update", 15, "inv"),
        # The tap takes x only once a sample has replaced what reset would have left.
        mutation(2, "ssslms__input_stage", "x0_delay", "rst", 0, "const0"),
    ]
    harmful = [
        mutation(4, "ssslms__output_stage", "output_queue", "rst", 0, "const0"),
        mutation(3, "ssslms__tap", "weight_adder", "update", 0, "const0"),
        mutation(6, "ssslms", "step", "mode_mu", 0, "const1"),
        mutation(7, "ssslms__array", "tap_0", "term", 5, "const0"),
        mutation(8, "ssslms__input_stage", "x0_delay", "i", 0, "const0"),
        mutation(5, "ssslms", "schedule", "warmup", 15, "const0"),
    ][:count]
    with workers(2) as pool:
        excuses = find_excuses(DESIGN, tmp_path, harmless + harmful, pool, thorough=thorough)
    assert {1, *[2] * thorough} <= excuses.keys() <= {1, 2}


@pytest.mark.parametrize(
    "keys", [{}, {"architecture": "pipelined"}, {"architecture": "folded", "lanes": 4}]
)
def test_every_port_that_a_proof_names_exists(keys, tmp_path):
    """A renamed port would otherwise change what is proved, with no sign."""
    design = Design(taps=8, sample_bits=4, weight_bits=8, **keys)
    picked = pick_mutations(design, tmp_path, 40, 0)
    mutation = next(m for m in picked if m.module == design.name)
    scope = _scopes(
        design, tmp_path, [mutation], [tap_module(design), *export(design).adder_trees]
    )[mutation.number]
    inputs, outputs = ({port for _, port in scope.circuit.ports(side)} for side in "io")
    assert scope.functions.keys() <= inputs
    assert set(filter(None, scope.functions.values())) <= outputs
    loads = ["load_weight"] * ("architecture" in keys)
    assert {"m_axis_tdata", "x_in", *loads} <= outputs & scope.qualifiers.keys()
    assert {scope.qualifiers[port] for port in outputs & scope.qualifiers.keys()} <= outputs


@pytest.mark.parametrize("kind", ["signed", ""])
@pytest.mark.parametrize("bits", [(1, 2, 3), (3, 3, 6), (3, 4, 9), (4, 4, 5)], ids=str)
def test_what_the_prover_knows_of_a_product_is_true(kind, bits, tmp_path):
    a, b, y = (f"{kind} [{count - 1}:0]" for count in bits)
    product = f"(input {a} a, input {b} b, output {y} y); assign y = a * b; endmodule\n"
    (tmp_path / "both.v").write_text(f"module sound {product}module known {product}")
    (tmp_path / "facts.v").write_text(_PRODUCT_FACTS)
    script = ["read_verilog both.v", "techmap -max_iter 1 -map facts.v known/t:$mul"]
    script += ["miter -equiv -flatten sound known both", "sat -prove trigger 0 both"]
    assert "no model found: SUCCESS" in run_yosys(script, cwd=tmp_path)


def test_a_bit_of_a_ram_may_differ_only_if_nothing_uses_it(tmp_path):
    """The regressor of filtered-x LMS here drops two bits of the filtered x."""
    design = load_design(
        "anc", ["taps=2", "sample_bits=8", "weight_bits=8", "normalise=false", "leak=0"]
    )
    pick_mutations(design, tmp_path, 1, 0)
    place = "-module ssslms__array -cell tap_0 -port second_in"
    mutations = [
        Mutation(bit, "ssslms__array", f"mutate -mode inv {place} -portbit {bit}", "")
        for bit in (1, 2)
    ]
    with workers(1) as pool:
        assert find_excuses(design, tmp_path, mutations, pool, thorough=False).keys() == {1}
