"""What the rest of a core sees of the taps, whatever the architecture."""

from collections.abc import Callable, Sequence
from typing import Any, ClassVar

from amaranth import Module, Value
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from ...design.build import Build
from ...design.structure import SignError, Structure
from .. import signatures
from ..fixed import kept
from ..roles import Role, add_block
from ..stages import StageNames
from ..updates.second_line import SecondLine
from ..words import named_parts, split, word
from .adder_tree import AdderTree, add_tree
from .section import Section
from .skipping import make_skipping

TapFactory = Callable[[], Any]


class Array(wiring.Component):
    """`sum` follows a sample's start by `latency` clocks, and its `mu_e` comes back some later.

    `refused` pulses when a weight refuses an update. `make_tap` may give stand-ins for the tap
    sections.
    """

    section: ClassVar[type[Section]]

    def __init__(
        self, structure: Structure, build: Build, make_tap: TapFactory | None = None
    ) -> None:
        self.structure, self.build = structure, build
        self.stages: StageNames = build.array.sum_stages
        self.latency = build.array.sum_latency
        self.skipping = make_skipping(structure.formats, build)
        self._make_tap = make_tap or (lambda: self.section(structure, build))
        super().__init__(self.ports())

    @property
    def mode_members(self) -> list[str]:
        stepped = ["mu_lms"] * isinstance(self.structure.update, SignError)
        return ["adapt", "lms_step", "leak", *stepped]

    def ports(self) -> dict[str, Any]:
        structure, formats = self.structure, self.structure.formats
        magnitudes = {"magnitudes": Out(signatures.magnitudes(structure))}
        per_beat, total = self.build.array.samples_per_beat, word(formats.total, structure.parts)
        return {
            "samples": In(signatures.samples(structure, per_beat)),
            "mode": In(signatures.only(signatures.mode(structure), *self.mode_members)),
            "sum": Out(signatures.strobed(total)),
            **signatures.earlier("sum", Out(signatures.outputs(value=total)), per_beat),
            **(magnitudes if structure.step.needs_magnitudes else {}),
            "mu_e": In(signatures.strobed(word(formats.gain_lms, structure.parts))),
            "refused": Out(1),
            "event": In(signatures.event(structure, self.build.weight_access)),
        }

    def measured_samples(self, samples: Any) -> Any:
        """What a normalised step measures, when `samples` enter the array."""
        return samples

    def add_tap(self, m: Module, index: int) -> Any:
        return add_block(m, Role.TAP, self._make_tap(), f"tap_{index}")

    def second_samples(self, m: Module) -> Sequence[Value]:
        """What enters the second delay line, in the order of `samples.x`."""
        line = add_block(m, Role.SECOND_LINE, SecondLine(self.structure, self.build.array))
        newest = {"start": self.samples.start, "x": self.samples.x[-len(line.x) :]}
        signatures.feed(m, signatures.Bundle(self.samples.signature, newest), line.samples)
        signatures.feed(m, self.mode, line.mode)
        return line.x

    def add_trees(self, m: Module, name: str, terms: Sequence[Value]) -> list[AdderTree]:
        """One for each part of the terms."""
        by_part = zip(*(named_parts(term, self.structure.parts) for term in terms), strict=True)
        return [
            add_tree(
                m, Role.ADDER_TREE, name + parts[0][0], [v for _, v in parts], self.build.array
            )
            for parts in by_part
        ]

    def parts_of(self, taps: Sequence[Any], port: str) -> list[Value]:
        """That port of each tap, with I and Q in turn."""
        return [part for tap in taps for part in split(getattr(tap, port), self.structure.parts)]

    def per_tap(self, m: Module, name: str, sizes: Sequence[Value]) -> list[Value]:
        """Adds each Q's size to its I's, so that their tree is no deeper than the terms'."""
        if self.structure.parts == 1:
            return list(sizes)
        pairs = enumerate(zip(sizes[::2], sizes[1::2], strict=True))
        return [kept(m, f"{name}_size_{n}", i + q) for n, (i, q) in pairs]

    def share(self, m: Module, update: dict[str, Value], **others: Value) -> Any:
        """The inputs that all taps get alike, driven with these values and the sample's mode."""
        shared = self.section.shared(self.structure, self.build).create(path=("shared",))
        if self.structure.update.proportionate:
            m.d.comb += shared.revert_to_lms.eq(self.mode.lms_step)
        values = self.skipping.share(m, update) | others
        m.d.comb += [getattr(shared, name).eq(value) for name, value in values.items()]
        return shared

    def occupancy(self, m: Module, accept: Value, loop: StageNames) -> tuple[Value, Value | None]:
        """Logic for the module that holds the array, in which μ·e comes after the `loop` stages.

        Returns whether a sample is between its start and its μ·e, and whether the next must wait.
        """
        raise NotImplementedError
