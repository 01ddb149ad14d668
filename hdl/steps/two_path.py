"""Protection against double talk by two sets of weights: background ones, which adapt, and
foreground ones, which keep the last that were good."""

from typing import Any

from amaranth import Module, Mux
from amaranth.lib.wiring import In, Out, Signature, connect

from .. import signatures
from ..arrays.two_path import foreground_signature
from ..errors import Error, make_error
from ..fixed import wire
from ..roles import Role, add_block
from .base import Neighbours
from .double_talk import DoubleTalkDetector
from .normalised import Normalised


class TwoPath(Normalised):
    """A normalised μ·e for the background weights. In double talk, `result` comes from the
    foreground weights instead of from them."""

    def ports(self, error: Error) -> dict[str, Any]:
        result = error.result.signature
        return super().ports(error) | {
            "error": In(result),
            "reference": In(error.reference.signature.flip()),
            "foreground": In(foreground_signature(self.structure)),
            "restart": In(1),
            "result": Out(Signature({**result.members, "protecting": Out(1)})),
        }

    def join(self, m: Module, neighbours: Neighbours) -> Any:
        super().join(m, neighbours)
        connect(m, neighbours.inputs.reference, self.reference)
        connect(m, neighbours.array.foreground, self.foreground)
        m.d.comb += self.restart.eq(neighbours.array.event.restart)
        if neighbours.array.build.weight_access:
            m.d.comb += neighbours.array.read_foreground.eq(self.result.protecting)
        return self.result

    def elaborate(self, platform: Any) -> Module:
        m, structure = Module(), self.structure
        meter = self.add_meter(m, with_peak=True)
        error = make_error(structure, self.array, upstream=())
        add_block(m, Role.ERROR, error, "foreground_error")
        detector = DoubleTalkDetector(
            structure.formats.sample, meter.level.signature, self.rule.regularisation
        )
        add_block(m, Role.DOUBLE_TALK_DETECTOR, detector)

        signatures.feed(m, self.foreground.sum, error.sum)
        signatures.feed(m, self.reference, error.reference)
        connect(m, meter.level, detector.level)
        m.d.comb += [
            detector.valid.eq(self.error.valid & self.mode.adapt),
            detector.restart.eq(self.restart),
            detector.background_e.eq(self.error.e),
            detector.foreground_e.eq(error.result.e),
            self.foreground.save.eq(detector.save),
            self.foreground.restore.eq(detector.restore),
            self.result.protecting.eq(detector.protecting),
            self.result.valid.eq(error.result.valid),
        ]
        for (name,), _, foreground in error.result.signature.flatten(error.result):
            if name != "valid":
                shown = Mux(detector.protecting, foreground, getattr(self.error, name))
                m.d.comb += getattr(self.result, name).eq(shown)

        mu = Mux(detector.settled, self.mode.mu[1:], self.mode.mu)
        self.divide(m, meter, wire(m, "settled_mu", mu))
        return m
