"""Synthesis attributes, in the spelling of each of Yosys, Vivado and Quartus."""

from collections.abc import Mapping
from typing import Any

from ...roles import ATTRIBUTE

# Quartus keeps a register only for `preserve`, and Vivado's manual knows `keep` only with a value.
_KEPT_REGISTER = {"keep": "true", "preserve": 1}


def of_signal(attributes: Mapping[str, Any], *, register: bool) -> str:
    if "keep" not in attributes:
        return ""
    return _written(_KEPT_REGISTER if register else {"keep": 1})


def of_ram(attributes: Mapping[str, Any]) -> str:
    spelt = {key: value for key, value in attributes.items() if key != ATTRIBUTE}
    return _written(spelt) if spelt else ""


def _written(attributes: Mapping[str, Any]) -> str:
    items = (f'{key} = "{v}"' if isinstance(v, str) else key for key, v in attributes.items())
    return f"(* {', '.join(items)} *)"
