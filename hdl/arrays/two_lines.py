"""The folded array whose regressors come from a second delay line, as for LMS on signs."""

from collections.abc import Sequence
from typing import Any

from amaranth import Module, Value
from amaranth.lib.wiring import Signature

from ...design.build import Build
from ...design.build import LaneStage as Stage
from ...design.structure import Structure
from ..roles import Role
from .folded import Folded, Pass
from .lane import RAM_STAGES, Lane, port_of


class TwoLineLane(Lane):
    """Fig. 1 with RAMs for many taps, and a second delay line in place of the regressors' RAM.

    That line moves as the first does. A pass reads it before it moves, for the previous sample's
    update.
    """

    @classmethod
    def shared(cls, structure: Structure, build: Build) -> Signature:
        members = dict(super().shared(structure, build).members)
        del members["at_regressor"]
        return Signature(members)

    def update_operand(self, m: Module, x: Value) -> Value:
        return self.delay_line(m, "second", Role.REGRESSOR_STORE, Stage.READ_REGRESSOR)[1]

    def wait_for_mu_e(self, m: Module, regressor: Value) -> Value:
        return regressor


class TwoLines(Folded):
    """The lanes, and what feeds their second delay line."""

    section = TwoLineLane
    last_ram_stage = Stage.WRITE_BACK

    def places(self, m: Module, run: Pass) -> dict[str, tuple[Value, Value]]:
        return {port_of(stage): (run.valid[stage], run.slot[stage]) for stage in RAM_STAGES}

    def feed_lanes(self, m: Module, run: Pass, lanes: Sequence[Any], shared: Any) -> None:
        super().feed_lanes(m, run, lanes, shared)
        samples = self.second_samples(m)
        for index, lane in enumerate(lanes):
            entering, _ = self.entering(run, index, lanes[index - 1].second_out, samples)
            m.d.comb += lane.second_in.eq(entering)
