"""What every error rule does: round the sum to y, and subtract that from a target."""

from typing import Any, ClassVar

from amaranth import Module, Value
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out, Signature

from ...design.build import Build
from ...design.structure import Structure
from .. import signatures
from ..fixed import round_half_up, saturate, wire
from ..stages import StageNames, Stages, registered
from ..words import any_of, joined, limited, named_parts, split, word


class Error(wiring.Component):
    """`result` follows `sum` by `latency` clocks.

    `reference` and `mode` come at the sample's start, and wait here while that sample is in the
    `upstream` stages.
    """

    pins: ClassVar[tuple[str, ...]] = ()
    """The pins of the interface table that the rule reads. They come in `reference`."""
    decisions: ClassVar[tuple[str, ...]] = ()
    """The samples that it adds to `result`, under their names in that table."""
    last_stages: ClassVar[StageNames] = ("subtract",)
    """Those after y."""

    def __init__(
        self, structure: Structure, build: Build, upstream: StageNames, *, last: bool = True
    ) -> None:
        """Only that of a beat's `last` sample keeps track of when it is valid."""
        self._strobe = {"valid": 1} if last else {}
        self.structure, self.build, self.upstream = structure, build, upstream
        self.stages = registered(build.array, structure.error.stages)
        self.learning_stages = registered(build.array, structure.error.learning_stages)
        self.latency = len(self.stages)
        self.y_stages = structure.error.stages[: -len(self.last_stages)]
        super().__init__(self.ports())

    def ports(self) -> dict[str, Any]:
        structure, sample = self.structure, signatures.sample_word(self.structure)
        status = dict.fromkeys(self.decisions, sample)
        result = signatures.outputs(
            **self._strobe, y=sample, e=sample, y_clipped=1, e_clipped=1, **status
        )
        total = word(structure.formats.total, structure.parts)
        return {
            "sum": In(signatures.outputs(**self._strobe, value=total)),
            "reference": In(signatures.outputs(d=sample, **dict.fromkeys(self.pins, 1))),
            "result": Out(result),
            "mode": In(Signature({})),
            "event": In(Signature({})),
        }

    @property
    def for_step(self) -> Any:
        """The `valid` and `e` that the step takes, `learning_stages` after the result."""
        return self.result

    def refine(self, m: Module, stages: Stages, y: Value, clipped: Value) -> tuple[Value, Value]:
        """From the sum after "round" to y, and whether it was limited, after `y_stages`."""
        return y, clipped

    def target(self, m: Module, stages: Stages, y: Value, d: Value) -> Value:
        """What y is subtracted from. Both come after `y_stages`, and it goes into "subtract"."""
        raise NotImplementedError

    def subtract(self, m: Module, suffix: str, target: Value, y: Value) -> tuple[Value, Value]:
        """One part of e, and whether it was limited."""
        return saturate(m, f"e{suffix}", wire(m, f"difference{suffix}", target - y), len(y))

    def elaborate(self, platform: Any) -> Module:
        m, structure, formats = Module(), self.structure, self.structure.formats
        stages, parts = Stages(m, self.build.array), structure.parts

        dropped = formats.term.fraction - formats.sample.fraction
        rounded = [
            round_half_up(m, f"plus_half{suffix}", total, dropped)
            for suffix, total in named_parts(self.sum.value, parts)
        ]
        y, y_clipped = limited(m, "y", rounded, structure.forward_format.bits)
        y, y_clipped = stages.end("y", y, "round"), stages.carry("y_clipped", y_clipped, "round")
        y, y_clipped = self.refine(m, stages, y, y_clipped)
        d = stages.carry("d", self.reference.d, *self.upstream, *self.y_stages)
        targets = named_parts(self.target(m, stages, y, d), parts)
        y = stages.carry("y", y, *self.last_stages[:-1])
        e, e_clipped = zip(
            *(self.subtract(m, *t, own) for t, own in zip(targets, split(y, parts), strict=True)),
            strict=True,
        )
        if self._strobe:
            valid = stages.valid("valid", self.sum.valid, *structure.error.stages)
            m.d.comb += self.result.valid.eq(valid)
        m.d.comb += [
            self.result.y.eq(stages.carry("y", y, "subtract")),
            self.result.e.eq(stages.end("e", joined(e), "subtract")),
            self.result.y_clipped.eq(stages.carry("y_clipped", y_clipped, *self.last_stages)),
            self.result.e_clipped.eq(stages.carry("e_clipped", any_of(e_clipped), "subtract")),
        ]
        return m
