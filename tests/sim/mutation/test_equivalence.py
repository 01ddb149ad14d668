import pytest
from ssslms.common.process import workers
from ssslms.design import Design
from ssslms.sim.mutation.equivalence import find_excuses
from ssslms.sim.mutation.generated import Mutation, pick_mutations

DESIGN = Design(taps=1, sample_bits=4, weight_bits=8)


@pytest.mark.parametrize("thorough", [False, True])
def test_only_a_harmless_mutant_is_excused(thorough, tmp_path):
    pick_mutations(DESIGN, tmp_path, 1, 0)

    def mutation(number, module, cell, port, bit, mode):
        recipe = f"mutate -mode {mode} -module {module} -cell {cell} -port {port} -portbit {bit}"
        return Mutation(number, module, recipe, "")

    harmless = [
        # The adder never looks at the product's top bit.
        mutation(1, "ssslms__tap", "weight_adder", "update", 15, "inv"),
        # The tap takes x only once a sample has replaced what reset would have left.
        mutation(2, "ssslms", "x_0_delay", "rst", 0, "const0"),
    ]
    harmful = [
        mutation(3, "ssslms__tap", "weight_adder", "update", 0, "const0"),
        mutation(4, "ssslms", "output_queue", "rst", 0, "const0"),
        mutation(6, "ssslms", "gain_former", "step", 0, "const1"),
        mutation(7, "ssslms__datapath", "tap_0", "term", 5, "const0"),
        mutation(8, "ssslms", "x_0_delay", "i", 0, "const0"),
        mutation(5, "ssslms", "schedule", "warmup", 15, "const0"),
    ]
    with workers(2) as pool:
        excuses = find_excuses(DESIGN, tmp_path, harmless + harmful, pool, thorough=thorough)
    assert {1, *[2] * thorough} <= excuses.keys() <= {1, 2}
