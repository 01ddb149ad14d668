"""A tap section for every tap, at one sample a clock: the parallel and pipelined datapaths."""

from collections.abc import Sequence
from typing import Any

from amaranth import Cat, Module, Signal, Value

from ..design import Design
from ..design.build import tree_stages
from . import skip
from .adder_tree import add_tree
from .datapath import Datapath, TapFactory
from .delay import delayed, stage, strobes
from .fixed import drop_bits, magnitude, wire
from .tap import Tap
from .update_queue import UpdateQueue
from .weight_reader import WeightReader

# In a pipelined core, what goes to every tap is registered once more for each group of taps.
_GROUP = 2


class ParallelDatapath(Datapath):
    """The taps, chained into delay lines, with their adder tree and weight access."""

    def __init__(self, design: Design, make_tap: TapFactory = Tap) -> None:
        super().__init__(design)
        self._make_tap = make_tap
        self._piped = design.architecture == "pipelined"
        tree = len(tree_stages(design.total_taps))
        self.latency = 2 + tree if self._piped else 0
        self.restart_clocks = 1 + self._piped

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        design, piped = self._design, self._piped
        shared = self._shared_inputs(m)
        taps: list[Any] = []
        for index, initial in enumerate(design.initial_codes):
            m.submodules[f"tap_{index}"] = tap = self._make_tap(design)
            if index % _GROUP == 0:
                local = self._copies(m, shared, index // _GROUP) if piped else shared
            channel, place = divmod(index, design.taps)
            x = taps[-1].x_out if place else delayed(m, f"x_{channel}", self.x[channel], piped)
            m.d.comb += [getattr(tap, port).eq(value) for port, value in local.items()]
            m.d.comb += [tap.x_in.eq(x), tap.initial_weight.eq(initial)]
            taps.append(tap)

        tree = add_tree(m, "adder_tree", [tap.term for tap in taps], piped)
        assert self.latency == tree.latency + 2 * piped
        m.d.comb += [
            self.total.eq(tree.total),
            self.done.eq(strobes(m, "summing", self.start, self.latency)[-1]),
        ]
        if self._needs_sums:
            self._sum_magnitudes(m, taps)

        refusals = Cat(tap.refused for tap in taps)
        m.d.comb += self.refused.eq(stage(m, "refusals", refusals, piped).any())
        done = strobes(m, "changing", self.restart | self.load, self.restart_clocks)[-1]
        if design.weight_access:
            done |= self._access_weights(m, taps)
        m.d.comb += self.event_done.eq(done)
        return m

    def _shared_inputs(self, m: Module) -> dict[str, Value]:
        """What every tap receives alike, by port name."""
        gain, adapt, leak = self.gain, wire(m, "adapt_now", self.start & self.adapt), self.leak
        if self._piped:
            m.submodules.update_queue = queue = UpdateQueue(self._design)
            for port in ("start", "adapt", "leak", "gain", "gain_valid"):
                m.d.comb += getattr(queue, port).eq(getattr(self, port))
            m.d.comb += queue.drop.eq(self.restart | self.load)
            gain, adapt, leak = queue.due_gain, queue.due_adapt, queue.due_leak
        inputs = {
            "advance": self.start,
            "flush": self.flush,
            "restart": self.restart,
            "revert_to_lms": self.lms_step,
            "gain": gain,
            "adapt": adapt,
            "leak": leak,
        }
        inputs = skip.shared_inputs(m, self._design, inputs)
        return {port: inputs[port] for port in Tap.ports(self._design) if port in inputs}

    @staticmethod
    def _copies(m: Module, shared: dict[str, Value], group: int) -> dict[str, Value]:
        copies = {
            port: Signal.like(value, name=f"{port}_{group}", reset_less=True, attrs={"keep": 1})
            for port, value in shared.items()
        }
        m.d.sync += [copies[port].eq(value) for port, value in shared.items()]
        return dict(copies)

    def _sum_magnitudes(self, m: Module, taps: Sequence[Any]) -> None:
        weights = [magnitude(drop_bits(tap.weight, self._design.guard_bits)) for tap in taps]
        terms = [magnitude(tap.term) for tap in taps]
        weight_sum = add_tree(m, "weight_tree", weights, self._piped).total
        m.d.comb += [
            # A pipelined tap's term comes a clock after the weight that made it.
            self.weight_sum.eq(delayed(m, "weight_sum_held", weight_sum, self._piped)),
            self.term_sum.eq(add_tree(m, "term_tree", terms, self._piped).total),
        ]

    def _access_weights(self, m: Module, taps: Sequence[Any]) -> Value:
        """Wires up loads and reads, and returns the strobe that ends a read."""
        weight = taps[0].weight.shape()
        m.submodules.weight_reader = reader = WeightReader(weight, len(taps), self._piped)
        m.d.comb += [
            reader.read.eq(self.read),
            reader.address.eq(self.address),
            self.read_weight.eq(reader.chosen),
        ]
        load = strobes(m, "loading", self.load, self._piped)[-1]
        loads = [
            wire(m, "load_even", load & ~self.address[0]),
            wire(m, "load_odd", load & self.address[0]),
        ]
        for index, tap in enumerate(taps):
            load = reader.pair_addressed[index // 2] & loads[index % 2]
            m.d.comb += [
                reader.weight[index].eq(tap.weight),
                tap.load.eq(stage(m, f"load_{index}", load, self._piped)),
                tap.load_weight.eq(self.load_weight),
            ]
        return reader.done
