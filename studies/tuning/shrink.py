"""The fewest taps and bits that still meet the goal, found one key at a time."""

from collections.abc import Callable, Collection, Iterator
from functools import partial

import numpy as np

from ...common.progress import progress
from ...design import Design, valid
from ...jobs import job_of
from ...jobs.step_rules import scale_steps
from .evaluation import Evaluation, Evaluator
from .search import Search

SIZE_KEYS = ("taps", "bulk_delay", "reference_delay", "weight_bits", "guard_bits", "sample_bits")

# Factors on (mu_lms, mu_ssslms). Fewer taps want less excess error; fewer bits, larger steps.
_RETUNING = (
    (1, 1),
    (0.7, 0.7),
    (1.3, 1),
    (1, 0.5),
    (0.45, 0.45),
    (1.3, 0.5),
    (0.5, 1),
    (0.25, 0.25),
)
_MOST_GUARD_BITS = 16

Cut = Callable[[Design, int], Design]


def shrink(
    search: Search, evaluator: Evaluator, tuned: Evaluation, slowest: float
) -> list[Evaluation]:
    """Ever smaller designs, from `tuned` on, that pass and take at most `slowest` samples."""
    trail = [tuned]
    with progress("Cutting taps and bits"):
        for cut, room in _cuts(search.keep):
            start = trail[-1].design
            works, fails = 0, room(start) + 1
            while fails - works > 1:
                amount = (works + fails) // 2
                design = valid(partial(cut, start, amount))
                if found := design and _retuned(search, evaluator, start, design, slowest):
                    works = amount
                    trail.append(found)
                else:
                    fails = amount
    return trail


def _retuned(
    search: Search, evaluator: Evaluator, larger: Design, design: Design, slowest: float
) -> Evaluation | None:
    growth = job_of(design).step.growth_from(larger)
    factors = [(lms * growth, ssslms) for lms, ssslms in _RETUNING] + [(1, 1)]
    designs = list(dict.fromkeys(scale_steps(design, *pair, search.keep) for pair in factors))
    for batch in (designs[:2], designs[2:]):
        for evaluation in search.evaluate_all(evaluator, batch, Evaluation.score_at(slowest)):
            if evaluation.passed and evaluation.samples <= slowest:
                return evaluation
    return None


def _cuts(keep: Collection[str]) -> Iterator[tuple[Cut, Callable[[Design], int]]]:
    """Each cut, with how far it can go on a design. The costliest resource comes first."""
    if "taps" not in keep:
        yield _cut_last_taps, lambda design: design.taps - 1
        yield _cut_first_taps, lambda design: job_of(design).spare_first_taps(keep)
    if "weight_bits" not in keep:
        yield partial(_cut_weight_bits, "guard_bits" not in keep), lambda d: d.weight_bits - 8
    if "guard_bits" not in keep:
        yield lambda d, bits: d.replace(guard_bits=d.guard_bits - bits), lambda d: d.guard_bits
    if "sample_bits" not in keep:
        yield lambda d, n: d.replace(sample_bits=d.sample_bits - n), lambda d: d.sample_bits - 4


def _cut_last_taps(design: Design, count: int) -> Design:
    return _with_taps(design, range(design.taps - count))


def _cut_first_taps(design: Design, count: int) -> Design:
    shorter = _with_taps(design, range(count, design.taps))
    return shorter.replace(**job_of(design).without_first_taps(count))


def _with_taps(design: Design, kept: range) -> Design:
    given = design.structure.given_weights
    weights = None
    if given:
        forward, feedback = np.split(np.array(given), [design.total_taps * design.parts])
        weights = [*forward.reshape(design.inputs, design.taps, -1)[:, kept].flat, *feedback]
    return design.replace(taps=len(kept), guard_bits=design.guard_bits, initial_weights=weights)


def _cut_weight_bits(to_guard: bool, design: Design, count: int) -> Design:
    """Guard bits widen no multiplier, so they take over the precision for now."""
    guard_bits = min(design.guard_bits + count * to_guard, _MOST_GUARD_BITS)
    return design.replace(weight_bits=design.weight_bits - count, guard_bits=guard_bits)
