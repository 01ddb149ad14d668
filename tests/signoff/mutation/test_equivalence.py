import pytest
from ssslms.common.process import workers
from ssslms.design import Design
from ssslms.hdl.export import export, tap_module
from ssslms.signoff.mutation.equivalence import _scopes, find_excuses
from ssslms.signoff.mutation.generated import Mutation, pick_mutations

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
