"""I and Q, as coverage points, faults and proofs find them in the Verilog."""

from dataclasses import dataclass

from ..hdl.export.hierarchy import Place
from ..hdl.roles import Role
from ..hdl.words import suffixes


@dataclass(frozen=True)
class Axis:
    """One part of every word. A real core has just one."""

    part: int
    parts: int

    @property
    def suffix(self) -> str:
        return suffixes(self.parts)[self.part]

    def named(self, text: str) -> str:
        return f"{text}, in {'IQ'[self.part]}" if self.parts > 1 else text

    def block(self, holder: Place, role: Role) -> Place:
        """Of those in this role, I has the first and Q the last."""
        return list(holder.all(role))[-self.part]

    def bits(self, word: Place) -> str:
        """The range that selects this part."""
        width = word.width // self.parts
        return f"[{(self.part + 1) * width - 1}:{self.part * width}]"

    def of(self, word: Place) -> str:
        return f"$signed({word}{self.bits(word)})"


def axes(parts: int) -> list[Axis]:
    return [Axis(part, parts) for part in range(parts)]
