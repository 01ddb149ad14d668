"""The folded array that adapts on one sample in several, with half of the multipliers.

A sample whose turn it is stores its regressors. After it and after each of the next, the filter's
multipliers turn a slice of those into updates, in place. The next such sample adds them all.
"""

from typing import Any, NamedTuple

from amaranth import Cat, Module, Mux, Signal, Value, signed
from amaranth.lib.wiring import Out, Signature

from ...design import build as kinds
from ...design.build import Build
from ...design.build import LaneStage as Stage
from ...design.structure import Structure
from .. import signatures
from ..fixed import drop_bits, wire
from ..multiplier import Multiplier
from ..roles import Role, add_block
from ..stages import valid_pipeline
from ..words import joined, split
from .folded import Folded, Pass
from .lane import MULTIPLIER_STAGES, Lane, port_of

SLICE_STAGES = ("read", *MULTIPLIER_STAGES)


class _Use(NamedTuple):
    """Stands in for a multiplier of Fig. 1, until it is joined with its partner."""

    suffix: str
    a: Signal
    b: Signal
    product: Signal


class SharingLane(Lane):
    """Fig. 1 with RAMs for many taps, and one multiplier that is both of that figure's.

    It works on an update while `multiplying`, and that goes to the regressors' RAM while
    `storing_update`.
    """

    @classmethod
    def shared(cls, structure: Structure, build: Build) -> Signature:
        members = dict(super().shared(structure, build).members)
        members.pop("filter_enable", None)
        return Signature({**members, "multiplying": Out(1), "storing_update": Out(1)})

    def elaborate(self, platform: Any) -> Module:
        self._uses: dict[str, list[_Use]] = {"filter": [], "update": []}
        m, role = super().elaborate(platform), Role.FILTER_MULTIPLIER
        for filtering, updating in zip(*self._uses.values(), strict=True):
            a_bits = max(len(filtering.a), len(updating.a))
            b_bits = max(len(filtering.b), len(updating.b))
            multiplier = Multiplier(a_bits, b_bits, MULTIPLIER_STAGES)
            add_block(m, role, multiplier, role + filtering.suffix)
            # A narrower operand takes the top bits: zeros below it toggle less than a sign above.
            a, b = (
                [drop_bits(operand, len(operand) - bits) for operand in operands]
                for bits, *operands in (
                    (a_bits, updating.a, filtering.a),
                    (b_bits, updating.b, filtering.b),
                )
            )
            m.d.comb += [
                multiplier.a.eq(Mux(self.multiplying, *a)),
                multiplier.b.eq(Mux(self.multiplying, *b)),
            ]
            for use in (filtering, updating):
                m.d.comb += use.product.eq(multiplier.product[-len(use.product) :])
        return m

    def add_filter_multiplier(
        self, m: Module, suffix: str, a_bits: int, b_bits: int, *, holds: bool = True
    ) -> Any:
        return self._use("filter", suffix, a_bits, b_bits)

    def add_update_multiplier(self, m: Module, suffix: str, a_bits: int, b_bits: int) -> Any:
        return self._use("update", suffix, a_bits, b_bits)

    def _use(self, kind: str, suffix: str, a_bits: int, b_bits: int) -> Any:
        widths = {"a": a_bits, "b": b_bits, "product": a_bits + b_bits}
        ports = {n: Signal(signed(bits), name=f"{kind}_{n}{suffix}") for n, bits in widths.items()}
        self._uses[kind].append(_Use(suffix, **ports))
        return self._uses[kind][-1]

    def wait_for_mu_e(self, m: Module, regressor: Value) -> Value:
        self._regressor, self._stored = regressor, Signal(len(regressor), name="stored_regressor")
        return self._stored

    def wait_for_weight(self, m: Module, update: Value) -> Value:
        # Of the bits below a half, rounding needs to know only whether any is set.
        low = max(self.formats.update_shift - 1, 1)
        low = min(low, len(update) // self.parts - 1)
        packed = Cat(Cat(part[:low].any(), part[low:]) for part in split(update, self.parts))
        data = Mux(self.storing_update, packed, self._regressor.as_unsigned())
        places = self.at_read_regressor, self.at_regressor
        stored = self._store(m, "regressor_ram", Role.REGRESSOR_STORE, data, *places)
        m.d.comb += self._stored.eq(stored)
        parts = split(stored[: len(packed)], self.parts)
        return joined([drop_bits(part, 1 - low) for part in parts])


class Sharing(Folded):
    """The lanes, with their adder tree and accumulator, and the slices that follow each pass."""

    section = SharingLane

    @property
    def mode_members(self) -> list[str]:
        return [*super().mode_members, "turn"]

    def ports(self) -> dict[str, Any]:
        return super().ports() | {"sliced": Out(1)}

    @property
    def finished(self) -> Value:
        return self.sliced

    @property
    def _kind(self) -> kinds.Sharing:
        assert isinstance(self.build.array, kinds.Sharing)
        return self.build.array

    def due_update(self, m: Module, run: Pass) -> dict[str, Value]:
        begins, slices = self.mu_e.valid & self.mode.turn, self._kind.update_every
        waiting, self._lands = Signal(name="waiting"), Signal(name="lands")
        number = Signal(range(slices), name="slice_number")
        with m.If(self.mu_e.valid):
            m.d.sync += [number.eq(number + 1), self._lands.eq(waiting & (number == slices - 1))]
        with m.If(begins):
            m.d.sync += [number.eq(1), waiting.eq(self.mode.adapt), self._lands.eq(0)]
        # Once it `lands`, the update counts as part of the weights, and a load no longer drops it.
        with m.If(signatures.replacing(self.event)):
            m.d.sync += waiting.eq(0)

        depth = self._kind.taps_per_section
        read_at, write_at = (
            Signal(range(depth + 1), name=n) for n in ("slice_slot", "stored_slot")
        )
        reads = wire(m, "slice_reads", self._slicing(m, run) & waiting & (read_at != depth))
        self._slice_valid = valid_pipeline(m, "slice_valid", reads, SLICE_STAGES)
        self._slice_slots = read_at, write_at
        for slot, moves in ((read_at, reads), (write_at, self._slice_valid[-1])):
            with m.If(moves):
                m.d.sync += slot.eq(slot + 1)
            with m.If(begins):
                m.d.sync += slot.eq(0)

        update = {"mu_e": self.due(m, "mu_e", self.mu_e.value, begins), "adapt": self._lands}
        if self.structure.schedule.leak:
            update["leak"] = self.due(m, "leak", self.mode.leak, begins)
        return update

    def _slicing(self, m: Module, run: Pass) -> Value:
        """High from the end of a pass, or in a turn from its μ·e, until `sliced`."""
        slicing, clocks = Signal(), self._kind.slice_clocks
        last_tap = run.valid[Stage.ADD_UPDATE] & ~run.valid[Stage.READ_WEIGHT] & run.filtering
        with m.If(last_tap & ~self.mode.turn):
            m.d.sync += slicing.eq(1)
        if clocks:
            left = Signal(range(clocks + 1), name="slice_clocks_left")
            m.d.comb += self.sliced.eq(left == 1)
            with m.If(left.any()):
                m.d.sync += left.eq(left - 1)
            with m.If(self.mu_e.valid):
                m.d.sync += [left.eq(clocks), slicing.eq(1)]
        else:
            m.d.comb += self.sliced.eq(self.mu_e.valid)
        with m.If(self.sliced):
            m.d.sync += slicing.eq(0)
        return slicing

    def places(self, m: Module, run: Pass) -> dict[str, tuple[Value, Value]]:
        (reads, *_, writes), (read_slot, write_slot) = self._slice_valid, self._slice_slots
        adding, storing = Stage.UPDATE_PRODUCT, run.valid[Stage.TERM] & run.filtering
        return super().places(m, run) | {
            port_of(Stage.READ_REGRESSOR): (
                reads | (run.valid[adding] & self._lands),
                Mux(reads, read_slot, run.slot[adding]),
            ),
            "at_regressor": (
                writes | (storing & self.mode.turn),
                Mux(writes, write_slot, run.slot[Stage.TERM]),
            ),
        }

    def shared_inputs(self, m: Module, run: Pass) -> Any:
        shared = super().shared_inputs(m, run)
        _, multiplying, *_, storing = self._slice_valid
        m.d.comb += [shared.multiplying.eq(multiplying), shared.storing_update.eq(storing)]
        return shared
