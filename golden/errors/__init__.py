"""The error rules. From y, d and the controls, each gives e before its limit, and the decision.

In a complex core a rule acts on I and on Q alone.
"""

from collections.abc import Callable
from typing import Any

from ...design.structure import ErrorRule, Microphone, Reference, Sliced
from ..schedule import Control
from .microphone import microphone
from .reference import reference
from .sliced import sliced

RULES: dict[type[ErrorRule], Callable[[Any, int, int, Control], tuple[int, int]]] = {
    Reference: reference,
    Microphone: microphone,
    Sliced: sliced,
}
