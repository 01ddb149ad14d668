"""The read port of a parallel or pipelined core."""

from functools import reduce
from operator import or_
from typing import Any

from amaranth import Cat, Const, Module, Mux, Shape, Value
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out, Signature

from ...design.build import Array
from ..fixed import kept
from ..stages import Stages, registered, valid_pipeline

_OR_INPUTS = 4
# Longer chains need fewer ORs, but ABC takes one of more links for critical and spends LUTs on it.
_LINKS, _LINKS_A_STAGE = 7, 2


class WeightReader(wiring.Component):
    """Picks the addressed weight, with one four-input LUT for each bit of a pair of weights.

    A tree of muxes needs a third more. A chain of such links carries "the odd one" as far as the
    addressed pair, and that pair's weight from there on. Chains with no addressed pair give zero.

    The address must hold from the read until `done`. `pair_addressed` follows it by one stage.
    """

    def __init__(self, weight: Shape, count: int, address_bits: int, array: Array) -> None:
        self._array = array
        event = {"read": Out(1), "address": Out(address_bits), "rdata": In(weight)}
        super().__init__(
            {
                "event": In(Signature(event)),
                "weight": In(weight).array(count),
                "pair_addressed": Out(-(-count // 2)),
                "done": Out(1),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        stages, address, bits = Stages(m, self._array), self.event.address, len(self.event.rdata)
        pairs = range(len(self.pair_addressed))
        addressed = [stages.end(f"pair_{k}", address[1:] == k, "decode") for k in pairs]
        m.d.comb += self.pair_addressed.eq(Cat(addressed))
        weights = [*(weight.as_unsigned() for weight in self.weight), Const(0, bits)]

        links = _LINKS_A_STAGE if self._array.registered else _LINKS
        nodes: list[Value] = []
        for first in pairs[::links]:
            odd = address[0] & Cat(addressed[first : first + links]).any()
            chain = stages.end(f"odd_{first}", odd, "select").replicate(bits)
            for k in pairs[first : first + links]:
                picked = (chain & weights[2 * k + 1]) | (~chain & weights[2 * k])
                chain = kept(m, f"link_{k}", Mux(addressed[k], picked, chain))
            nodes.append(stages.end(f"chain_{first}", chain, "pick"))

        merges: tuple[str, ...] = ()
        while len(nodes) > 1:
            merges += (f"merge_{len(merges) + 1}",)
            groups = [nodes[n : n + _OR_INPUTS] for n in range(0, len(nodes), _OR_INPUTS)]
            nodes = [
                stages.end(f"group_{n}", reduce(or_, group), merges[-1])
                for n, group in enumerate(groups)
            ]
        passed = registered(self._array, ("decode", "select", "pick", *merges))
        *_, ready, done = valid_pipeline(m, "read", self.event.read, [*passed, "answer"])
        with m.If(ready):
            m.d.sync += self.event.rdata.eq(nodes[0])
        m.d.comb += self.done.eq(done)
        return m
