"""The read port of a parallel or pipelined core."""

from typing import Any

from amaranth import Cat, Const, Module, Mux, Shape, Signal, Value
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out
from amaranth.utils import ceil_log2

from .delay import stage, strobes

_OR_INPUTS = 4


class WeightReader(wiring.Component):
    """Picks one weight with a four-input LUT for each bit of a pair of weights, where a tree of
    muxes needs a third more. A chain of such links carries "the odd one" as far as the addressed
    pair, and that pair's weight from there on. Chains with no addressed pair give zero.

    `address` must hold from `read` until `done`. `pair_addressed` follows it in the same clock, or
    in the next if `registered`.
    """

    def __init__(self, weight: Shape, count: int, registered: bool) -> None:
        self._registered = registered
        super().__init__(
            {
                "read": In(1),
                "address": In(max(ceil_log2(count), 1)),
                "weight": In(weight).array(count),
                "pair_addressed": Out(-(-count // 2)),
                "chosen": Out(weight),
                "done": Out(1),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        registered, bits = self._registered, len(self.chosen)
        pairs = range(len(self.pair_addressed))
        addressed = [stage(m, f"pair_{k}", self.address[1:] == k, registered) for k in pairs]
        m.d.comb += self.pair_addressed.eq(Cat(addressed))
        weights = [*(weight.as_unsigned() for weight in self.weight), Const(0, bits)]

        links = 2 if registered else 8
        nodes: list[Value] = []
        for first in pairs[::links]:
            odd = self.address[0] & Cat(addressed[first : first + links]).any()
            chain = stage(m, f"odd_{first}", odd, registered).replicate(bits)
            for k in pairs[first : first + links]:
                picked = (chain & weights[2 * k + 1]) | (~chain & weights[2 * k])
                link = Signal(bits, name=f"link_{k}", attrs={"keep": 1})
                m.d.comb += link.eq(Mux(addressed[k], picked, chain))
                chain = link
            nodes.append(stage(m, f"chain_{first}", chain, registered))

        stages = 3
        while len(nodes) > 1:
            groups = [nodes[n : n + _OR_INPUTS] for n in range(0, len(nodes), _OR_INPUTS)]
            nodes = []
            for index, (merged, *others) in enumerate(groups):
                for other in others:
                    merged |= other
                nodes.append(stage(m, f"merged_{stages}_{index}", merged, registered))
            stages += 1
        reading = strobes(m, "reading", self.read, stages * registered + 1)
        with m.If(reading[-2]):
            m.d.sync += self.chosen.eq(nodes[0])
        m.d.comb += self.done.eq(reading[-1])
        return m
