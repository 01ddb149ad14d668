"""The slicer that a core learns from, with all that may lie around it.

sum ─▶ turn back ─▶ add feedback ─▶ slicer ─▶ y, e ─▶ idle ─▶ blind ─▶ turn ─▶ to the step
           ▲              ▲                    │                        ▲
           └──────────────┴─── carrier loop, feedback's own update ─────┘
"""

from typing import Any

from amaranth import Module, Mux, Value
from amaranth.lib.wiring import In, Out, Signature

from ...design.receiver import TURN_STAGES, Blind, Carrier, Feedback
from .. import signatures
from ..fixed import shape, wire
from ..roles import Role, add_block
from ..stages import StageNames, Stages
from ..words import joined, limited, split
from .blind import BlindError, LockDetector
from .carrier import CarrierLoop, turned
from .feedback import DecisionFeedback
from .idle import IdleDetector
from .sliced import Sliced
from .symbols import symbol_of


class Receiver(Sliced):
    """Rounds the sum to y, and forms e against d or, while `train` is low, the nearest level. From
    those it makes the `error` that the step takes."""

    def ports(self) -> dict[str, Any]:
        structure, ports, access = self.structure, super().ports(), self.build.weight_access
        mode = ["turn"] * bool(structure.idle or structure.blind)
        event = ["restart"] * bool(structure.blind or structure.carrier or structure.feedback)
        if structure.feedback:
            mode += ["adapt", "mu_lms"]
            event += ["load", "read", "address", "wdata"]
            ports |= {"rdata": Out(shape(structure.formats.weight))} if access else {}
            ports["refused"] = Out(1)
        if structure.blind:
            ports["result"] = Out(
                Signature({**ports["result"].signature.members, "locked": Out(1)})
            )
        return ports | {
            "mode": In(signatures.only(signatures.mode(structure), *mode)),
            "event": In(signatures.only(signatures.event(structure, access), *event)),
            "error": Out(signatures.outputs(valid=1, e=signatures.sample_word(structure))),
        }

    @property
    def for_step(self) -> Any:
        return self.error

    def refine(self, m: Module, stages: Stages, y: Value, clipped: Value) -> tuple[Value, Value]:
        structure, array, (_, *later) = self.structure, self.build.array, self.y_stages
        if not later:
            return y, clipped
        parts = split(y, structure.parts)
        if structure.carrier:
            self._carrier = add_block(m, Role.CARRIER_LOOP, CarrierLoop(structure, array))
            m.d.comb += [
                self._carrier.start.eq(self.sum.valid),
                self._carrier.restart.eq(self.event.restart),
            ]
            y = stages.carry("forward", y, Carrier.stages[0])
            parts = turned(m, array, "y", y, self._carrier.phasor, TURN_STAGES, back=True)
        if structure.feedback:
            forward = joined(parts)
            if structure.carrier:
                forward = stages.end("turned", forward, TURN_STAGES[-1])
            parts = self._feed_back(m, stages, forward)
        y, over = limited(m, "refined_y", parts, structure.formats.sample.bits)
        clipped = stages.carry("y_clipped", clipped, *later[:-1]) | over
        return stages.end("refined_y", y, later[-1]), stages.carry("y_clipped", clipped, later[-1])

    def _feed_back(self, m: Module, stages: Stages, forward: Value) -> list[Value]:
        structure, parts = self.structure, self.structure.parts
        before = self.y_stages[: -len(Feedback.stages)]
        block = DecisionFeedback(structure, self.build, len(forward) // parts)
        self._feedback = add_block(m, Role.FEEDBACK, block)
        signatures.feed(m, self.event, block.event)
        trained = symbol_of(m, "trained", structure, split(self.reference.d, parts))
        m.d.comb += [
            block.start.eq(stages.valid("feedback_valid", self.sum.valid, *before)),
            block.forward.eq(forward),
            block.train.eq(self._waiting(stages, "feedback_train", self.reference.train, before)),
            block.trained.eq(self._waiting(stages, "trained", trained, before)),
            block.adapt.eq(self._waiting(stages, "adapt", self.mode.adapt, before)),
            self.refused.eq(block.refused),
        ]
        if self.build.weight_access:
            m.d.comb += self.rdata.eq(block.rdata)
        return split(block.y, parts)

    def _waiting(self, stages: Stages, name: str, value: Value, until: StageNames) -> Value:
        """What came at the sample's start, after these of the error's stages."""
        return stages.carry(name, value, *self.upstream, *until)

    def elaborate(self, platform: Any) -> Module:
        m, structure, result = super().elaborate(platform), self.structure, self.result
        stages, own = Stages(m, self.build.array), structure.error.stages
        observed = result.valid
        if "turn" in self.mode.signature.members:
            observed = wire(
                m, "observed", observed & self._waiting(stages, "turn", self.mode.turn, own)
            )
        # Even if e was limited, this lies between y and the target, so it fits a sample.
        pairs = zip(split(result.y, structure.parts), split(result.e, structure.parts), strict=True)
        symbol = wire(m, "symbol", joined([(y + e)[: len(y)] for y, e in pairs]))

        e, link = result.e, None
        if structure.idle:
            link = add_block(m, Role.IDLE_DETECTOR, IdleDetector(structure))
            m.d.comb += [link.valid.eq(observed), link.symbol.eq(symbol)]
            e = wire(m, "busy_e", Mux(stages.hold("was_idle", link.idle, self.sum.valid), 0, e))
        heard = {"valid": result.valid, "y": result.y, "e": result.e, "target": symbol}
        if structure.blind:
            heard["acquiring"] = self._acquiring(m, stages, observed, link)
        if structure.feedback:
            mu = self._waiting(stages, "mu_lms", self.mode.mu_lms, own)
            self._drive(m, self._feedback.error, heard | {"e": e, "mu": mu})
        if structure.blind:
            blind = add_block(m, Role.BLIND_ERROR, BlindError(structure, self.build.array))
            m.d.comb += [
                blind.y.eq(result.y),
                blind.e.eq(e),
                blind.acquiring.eq(heard["acquiring"]),
            ]
            e = blind.error
        if structure.carrier:
            e = self._track(m, stages, e, heard, blind.corner if structure.blind else None)
        valid = stages.valid("learning", result.valid, *structure.error.learning_stages)
        m.d.comb += [self.error.valid.eq(valid), self.error.e.eq(e)]
        return m

    def _acquiring(
        self, m: Module, stages: Stages, observed: Value, link: IdleDetector | None
    ) -> Value:
        detector = add_block(m, Role.LOCK_DETECTOR, LockDetector(self.structure))
        m.d.comb += [
            detector.valid.eq(observed),
            detector.e.eq(self.result.e),
            detector.restart.eq(self.event.restart),
            self.result.locked.eq(stages.hold("was_locked", detector.locked, self.sum.valid)),
        ]
        if link:
            m.d.comb += detector.idle.eq(link.idle)
        train = self._waiting(stages, "trains", self.reference.train, self.structure.error.stages)
        return wire(m, "acquiring", ~self.result.locked & ~train)

    def _track(
        self, m: Module, stages: Stages, e: Value, heard: dict[str, Value], corner: Value | None
    ) -> Value:
        """Tells the loop of the result, and turns the error into the frame of x."""
        structure, loop = self.structure, self._carrier
        if corner is not None:
            waits, (valid, *others) = Blind.stages[:2], heard
            later = {name: stages.carry(f"heard_{name}", heard[name], *waits) for name in others}
            heard = later | {valid: stages.valid("heard", heard[valid], *waits), "corner": corner}
        self._drive(m, loop.result, heard)
        names = structure.error.stages + structure.error.learning_stages
        first, last = names.index(Carrier.stages[0]) + 1, len(names) - len(TURN_STAGES)
        phasor = stages.carry("phasor", loop.phasor, *names[first:last])
        parts = turned(m, self.build.array, "e_turned", e, phasor, names[last:], back=False)
        e, _ = limited(m, "turned_error", parts, structure.formats.sample.bits)
        return stages.end("turned_error", e, names[-1])

    def _drive(self, m: Module, port: Any, values: dict[str, Value]) -> None:
        m.d.comb += [getattr(port, name).eq(values[name]) for name in port.signature.members]
