"""The blocks by which area and energy are reported, and the roles that each gathers."""

from enum import IntEnum

from ...hdl.roles import Role

SHARED = -1
"""In place of a tap's number, for what serves all taps."""


class Block(IntEnum):
    delay_line = 0
    filter_multipliers = 1
    adder_tree = 2
    muxes = 3
    update_multipliers = 4
    weight_adders = 5
    weight_registers = 6
    update_skipping = 7
    error_and_gain = 8
    control = 9


BLOCKS = {
    Role.DELAY_LINE: Block.delay_line,
    Role.FILTER_MULTIPLIER: Block.filter_multipliers,
    Role.ADDER_TREE: Block.adder_tree,
    Role.ACCUMULATOR: Block.adder_tree,
    Role.MUXES: Block.muxes,
    Role.REGRESSOR_STORE: Block.muxes,
    Role.PATH_FILTER: Block.muxes,
    Role.SECOND_LINE: Block.muxes,
    Role.UPDATE_MULTIPLIER: Block.update_multipliers,
    Role.WEIGHT_ADDER: Block.weight_adders,
    Role.WEIGHT_REGISTER: Block.weight_registers,
    Role.WEIGHT_RAM: Block.weight_registers,
    Role.SKIPPING: Block.update_skipping,
    Role.SKIPPING_REGISTER: Block.update_skipping,
    Role.ERROR: Block.error_and_gain,
    Role.IDLE_DETECTOR: Block.error_and_gain,
    Role.STEP: Block.error_and_gain,
    Role.MAGNITUDE_TREE: Block.error_and_gain,
    Role.UPDATE_QUEUE: Block.error_and_gain,
    Role.MU_E_REGISTER: Block.error_and_gain,
}
"""A cell counts with the innermost of these that holds it. Logic outside them all counts with the
block that it feeds."""
