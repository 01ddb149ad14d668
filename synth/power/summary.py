"""Sums of activity to figures per sample."""

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtrit

from ..cells.library import Reals
from ..netlist.blocks import Block
from ..netlist.costs import Costs
from ..netlist.netlist import Netlist
from .activity import Activity, Sum
from .results import Figures, Measurement, Spread, Timeline

# A recording is one stimulus, so its spread is taken over this many parts of it.
_PARTS = 8


class Summary:
    """`edges` are the sample counts between stretches."""

    def __init__(
        self,
        netlist: Netlist,
        costs: Costs,
        edges: NDArray[np.int64],
        clocks_per_sample: float,
        clock_mhz: float,
    ) -> None:
        self._edges = edges
        clock = costs.clock * clocks_per_sample
        # nW × µs = fJ
        leakage = costs.leakage * clocks_per_sample / clock_mhz / 1000
        self._clock, self._leakage = (
            np.bincount(netlist.blocks, e, len(Block)) for e in (clock, leakage)
        )
        self._idle_by_tap = np.roll(np.bincount(netlist.taps + 1, clock + leakage), -1)
        self._blocks = [block for block in Block if np.any(netlist.blocks == block)]

    def measurement(self, activity: Activity, first: int = 0) -> Measurement:
        """From stretch `first` to the end."""
        span = slice(first, len(self._edges) - 1)
        scale = activity.glitch_scale[span, None]
        by_tap = activity.settled.by_tap[:, span] + scale * activity.glitches.by_tap[:, span]
        by_tap = by_tap.sum(axis=(0, 1)) / self._samples(activity, span) + self._idle_by_tap
        toggles, energy = self._replicates(activity, span)
        return Measurement(
            first=int(self._edges[first]),
            end=int(self._edges[-1]),
            blocks=self._figures(activity, span),
            taps=tuple(by_tap[:-1].tolist()),
            shared=float(by_tap[-1]),
            toggle_spread=_spread(toggles),
            energy_spread=_spread(energy),
        )

    def timeline(self, activity: Activity) -> Timeline:
        stretches = [self._figures(activity, slice(n, n + 1)) for n in range(len(self._edges) - 1)]
        blocks = {name: tuple(stretch[name] for stretch in stretches) for name in stretches[0]}
        return Timeline(tuple(self._edges.tolist()), blocks)

    def _samples(self, activity: Activity, span: slice) -> int:
        return len(activity.settled.work) * int(self._edges[span.stop] - self._edges[span.start])

    def _figures(self, activity: Activity, span: slice) -> dict[str, Figures]:
        samples = self._samples(activity, span)
        settled = activity.settled.by_block[:, span].sum(axis=(0, 1)) / samples
        scale = activity.glitch_scale[span] / samples
        glitches = np.einsum("snbq,n->bq", activity.glitches.by_block[:, span], scale)
        both = settled + glitches
        return {
            block.name: Figures(
                toggles=float(settled[block, Sum.toggles]),
                flop_toggles=float(settled[block, Sum.flop_toggles]),
                glitch_toggles=float(glitches[block, Sum.toggles]),
                switching=float(both[block, Sum.switching]),
                internal=float(both[block, Sum.internal]),
                clock=float(self._clock[block]),
                leakage=float(self._leakage[block]),
                glitch=float(_energy(glitches[block])),
            )
            for block in self._blocks
        }

    def _replicates(self, activity: Activity, span: slice) -> tuple[Reals, Reals]:
        """Toggles and energy per sample of each stimulus, or of each part of a lone one.

        Each has its own sample of glitches, so their spread covers that sampling too.
        """
        settled = activity.settled.by_block[:, span].sum(axis=2)
        sums = np.stack(
            [
                np.broadcast_to(np.diff(self._edges)[span], settled.shape[:2]),
                settled[..., Sum.toggles],
                _energy(settled),
                activity.settled.work[:, span],
                activity.glitches.work[:, span],
                _energy(activity.glitches.by_block[:, span].sum(axis=2)),
            ]
        )
        if len(settled) == 1:
            sums = sums.reshape(len(sums), min(_PARTS, sums.shape[2]), -1)
        samples, toggles, energy, work, sampled_work, glitches = sums.sum(axis=2)
        glitches *= np.divide(work, sampled_work, np.zeros(len(work)), where=sampled_work > 0)
        return toggles / samples, (energy + glitches) / samples + self._idle_by_tap.sum()


def _energy(sums: Reals) -> Reals:
    return sums[..., Sum.switching] + sums[..., Sum.internal]


def _spread(values: Reals) -> Spread:
    count = len(values)
    margin = stdtrit(count - 1, 0.975) * values.std(ddof=1) / np.sqrt(count)
    return Spread(float(values.min()), float(values.max()), float(margin), count)
