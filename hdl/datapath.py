"""What the controller sees of the taps, whatever the architecture."""

from collections.abc import Callable
from typing import Any

from amaranth import signed
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out
from amaranth.utils import ceil_log2

from ..design import Design
from .fixed import shape

TapFactory = Callable[[Design], Any]


def address_bits(design: Design) -> int:
    return max(ceil_log2(design.total_taps), 1)


class Datapath(wiring.Component):
    """The delay lines, taps and adder tree.

    `start` brings a sample with its `lms_step`, `adapt` and `leak`. `latency` clocks later `done`
    marks its `total`, and its `gain` comes back with `gain_valid`. `refused` pulses when a weight
    refuses an update.

    `restart` (with `flush` to clear the delay lines too), `load` and `read` are strobes that come
    only between samples, and `event_done` answers each.

    With protection, `save` and `restore` hold from `gain_valid` until the next sample is `done`,
    and while `protecting` is high a read returns a held weight.
    """

    latency: int
    restart_clocks: int

    def __init__(self, design: Design) -> None:
        self._design = design
        formats = design.formats
        growth = ceil_log2(design.total_taps)
        held = {
            "held_total": Out(shape(formats.total)),
            "save": In(1),
            "restore": In(1),
            "protecting": In(1),
        }
        super().__init__(
            {
                "start": In(1),
                "x": In(shape(formats.sample)).array(design.inputs),
                "lms_step": In(1),
                "adapt": In(1),
                "leak": In(1),
                "done": Out(1),
                "total": Out(shape(formats.total)),
                # Σ|w| and Σ|w·x|, for a normalised proportionate step.
                "weight_sum": Out(design.weight_bits - 1 + growth),
                "term_sum": Out(formats.term.bits - 1 + growth),
                "gain": In(signed(design.weight_bits)),
                "gain_valid": In(1),
                "refused": Out(1),
                "restart": In(1),
                "flush": In(1),
                "load": In(1),
                "read": In(1),
                "address": In(address_bits(design)),
                "load_weight": In(shape(formats.weight)),
                "read_weight": Out(shape(formats.weight)),
                "event_done": Out(1),
                **(held if design.protect else {}),
            }
        )

    @property
    def _needs_sums(self) -> bool:
        return self._design.normalise and self._design.update != "lms"
