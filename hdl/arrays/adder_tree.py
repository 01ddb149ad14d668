"""The sum over all taps."""

from collections.abc import Sequence
from typing import Any

from amaranth import Module, Shape, Value
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out
from amaranth.utils import ceil_log2

from ...design.build import TREE_LEVELS_PER_STAGE, Array, tree_stages
from ..fixed import kept
from ..roles import Role, add_block
from ..stages import delayed, registered


class AdderTree(wiring.Component):
    """The exact sum of its terms, by a tree of adders. A new set may enter on every clock."""

    def __init__(self, term: Shape, count: int, array: Array) -> None:
        self._levels = ceil_log2(count)
        self.stages = registered(array, tree_stages(count))
        self.latency = len(self.stages)
        total = Shape(term.width + self._levels, term.signed)
        super().__init__({"term": In(term).array(count), "total": Out(total)})

    def elaborate(self, platform: Any) -> Module:
        m, stages = Module(), iter(self.stages)
        nodes: list[Value] = list(self.term)
        for level in range(1, self._levels + 1):
            pairs = enumerate(zip(nodes[::2], nodes[1::2], strict=False))
            sums = [kept(m, f"sum_{level}_{n}", a + b) for n, (a, b) in pairs]
            nodes = [*sums, *nodes[2 * len(sums) :]]
            if self.stages and (self._levels - level) % TREE_LEVELS_PER_STAGE == 0:
                stage = next(stages)
                nodes = [delayed(m, f"sum_{n}_after_{stage}", node) for n, node in enumerate(nodes)]
        m.d.comb += self.total.eq(nodes[0])
        return m


def add_tree(m: Module, role: Role, name: str, terms: Sequence[Value], array: Array) -> AdderTree:
    tree = add_block(m, role, AdderTree(terms[0].shape(), len(terms), array), name)
    m.d.comb += [port.eq(term) for port, term in zip(tree.term, terms, strict=True)]
    return tree
