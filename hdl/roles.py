"""What each part of a core is for. Power, coverage and proofs find the parts by it."""

from enum import StrEnum, auto
from typing import Any, TypeVar

from amaranth import Module

ATTRIBUTE = "ssslms_role"
"""Its name among the attributes of a register or a RAM, and on a component."""

Component = TypeVar("Component")


class Role(StrEnum):
    CORE = auto()
    REGISTER_BANK = auto()
    POWER_METER = auto()
    INPUT_STAGE = auto()
    DC_BLOCKER = auto()
    SCHEDULE = auto()
    EVENTS = auto()
    FLAGS = auto()
    OUTPUT_STAGE = auto()
    OUTPUT_QUEUE = auto()

    ARRAY = auto()
    DELAY_LINE = auto()
    PATH_FILTER = auto()
    SECOND_LINE = auto()
    ADDER_TREE = auto()
    ACCUMULATOR = auto()
    MAGNITUDE_TREE = auto()
    UPDATE_QUEUE = auto()
    WEIGHT_READER = auto()

    TAP = auto()
    FILTER_MULTIPLIER = auto()
    MUXES = auto()
    REGRESSOR_STORE = auto()
    SKIPPING = auto()
    SKIPPING_REGISTER = auto()
    UPDATE_MULTIPLIER = auto()
    WEIGHT_ADDER = auto()
    WEIGHT_REGISTER = auto()
    WEIGHT_RAM = auto()

    ERROR = auto()
    IDLE_DETECTOR = auto()
    BLIND_ERROR = auto()
    LOCK_DETECTOR = auto()
    CARRIER_LOOP = auto()
    FEEDBACK = auto()
    STEP = auto()
    MU_E_REGISTER = auto()
    LEVEL_METER = auto()
    CORRELATOR = auto()
    UNCERTAINTY = auto()


def add_block(m: Module, role: Role, component: Component, name: str | None = None) -> Component:
    """Makes `component` a submodule in that role, by default under the role's name."""
    setattr(component, ATTRIBUTE, role)
    m.submodules[name or role.value] = component
    return component


def attributes(role: Role | None) -> dict[str, Any]:
    """For a register or a RAM."""
    return {ATTRIBUTE: role.value} if role else {}
