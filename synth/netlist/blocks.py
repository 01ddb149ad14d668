"""Which block of the filter, and which tap, a piece of the Verilog belongs to."""

import re
from enum import IntEnum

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


_INSTANCES = {
    r"[xd](_\d+)?_delay|sample_ram": Block.delay_line,
    r"\w*filter_multiplier": Block.filter_multipliers,
    r"(adder|held)\w*_tree": Block.adder_tree,
    r"muxes|regressor_ram": Block.muxes,
    r"update_multiplier": Block.update_multipliers,
    r"weight_adder": Block.weight_adders,
    r"\w*weight_ram": Block.weight_registers,
    r"skip\w*": Block.update_skipping,
    r"(held_)?error|judge|gain\w*|level|(weight|term)_tree|update_queue": Block.error_and_gain,
}
_REGISTERS = {
    r"x_\w+": Block.delay_line,
    r"total": Block.adder_tree,
    r"past_regressor\w*|w_was_negative\w*": Block.muxes,
    r"(held_)?weight(_register)?": Block.weight_registers,
    r"held_(regressor|gain)\w*": Block.update_skipping,
    r"(due_)?gain(_\d+)?": Block.error_and_gain,
}


def block_of_instance(name: str) -> Block | None:
    return _look_up(_INSTANCES, name)


def block_of_register(name: str) -> Block | None:
    """For a register outside those instances. The logic in front of it counts with it."""
    return _look_up(_REGISTERS, name)


def tap_of_instance(name: str) -> int | None:
    match = re.fullmatch(r"tap_(\d+)", name)
    return int(match[1]) if match else None


def _look_up(table: dict[str, Block], name: str) -> Block | None:
    # A name that is used twice in a module gets a number.
    stem = re.sub(r"__\d+$", "", name)
    return next((block for key, block in table.items() if re.fullmatch(key, stem)), None)
