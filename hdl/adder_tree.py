"""The sum over all taps."""

from collections.abc import Sequence
from typing import Any

from amaranth import Module, Shape, Signal, Value
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out
from amaranth.utils import ceil_log2

from ..design.build import TREE_LEVELS_PER_STAGE, tree_stages
from .delay import delayed


class AdderTree(wiring.Component):
    """The exact sum of `count` terms, `latency` clocks later; a new set may enter every clock."""

    def __init__(self, term: Shape, count: int, registered: bool) -> None:
        self._levels, self._registered = ceil_log2(count), registered
        self.latency = len(tree_stages(count)) if registered else 0
        total = Shape(term.width + self._levels, term.signed)
        super().__init__({"term": In(term).array(count), "total": Out(total)})

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        nodes: list[Value] = list(self.term)
        for level in range(1, self._levels + 1):
            sums: list[Value] = []
            for index, (a, b) in enumerate(zip(nodes[::2], nodes[1::2], strict=False)):
                # Without keep, Yosys merges the tree into full adders in LUTs, at twice the size.
                sums.append(Signal((a + b).shape(), name=f"sum_{level}_{index}", attrs={"keep": 1}))
                m.d.comb += sums[-1].eq(a + b)
            nodes = sums + nodes[2 * len(sums) :]
            if self._registered and (self._levels - level) % TREE_LEVELS_PER_STAGE == 0:
                nodes = [delayed(m, f"held_{level}_{i}", node) for i, node in enumerate(nodes)]
        m.d.comb += self.total.eq(nodes[0])
        return m


def add_tree(m: Module, name: str, terms: Sequence[Value], registered: bool) -> AdderTree:
    m.submodules[name] = tree = AdderTree(terms[0].shape(), len(terms), registered)
    m.d.comb += [port.eq(term) for port, term in zip(tree.term, terms, strict=True)]
    return tree
