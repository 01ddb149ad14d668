"""`tune` against the untuned preset and a 1,000-point grid, all judged on the same fresh data.

The grid keeps the constraints of `tune`, and picks its best point on the fresh data itself.
"""

import itertools
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import _data
import numpy as np
from ssslms.design import load_design
from ssslms.jobs.step_rules import scale_steps
from ssslms.signals import channels
from ssslms.studies.goal import Goal
from ssslms.studies.tuning.evaluation import Evaluator
from ssslms.studies.tuning.tuner import tune_design
from ssslms.studies.workloads import Channel, Recorded, Use
from ssslms.swarm.engine.trials import worker_count

FRESH_SEED = 2024
FRESH_RUNS = 32


def cases():
    rng = np.random.default_rng(808)
    sparse = channels.sparse(rng, 64, large=5) + channels.dispersive(rng, 64, 0.02)
    dispersive = channels.dispersive(rng, 64, 0.6)
    ringing = 0.25 * 0.88 ** np.arange(52) * np.cos(0.9 * np.arange(52))
    ringing = Channel(np.pad(ringing, (12, 0))[None], 35)
    yield "sparse", "paper", Channel(sparse[None], 40), Goal("misalignment", -30)
    yield "dispersive", "paper", Channel(dispersive[None], 40), Goal("misalignment", -38)
    yield "ringing", "paper", ringing, Goal("erle", -28)
    yield "ringing", "fast", ringing, Goal("erle", -28)
    yield "link", "equaliser", Channel(np.array([[0.15, 0.8, 0.3, -0.1]]), 30), Goal("erle", -22)
    if _data.available("tune on speech"):
        x = np.concatenate(_data.utterances())
        d = channels.received(rng, x, np.pad(_data.echo_path("d5"), (60, 0)), 30)
        yield "speech", "echo", Recorded(x[:, None], d), Goal("erle", -20)


def grid(design, converged_in):
    """10 × 10 steps, 5 periods and 2 warm-ups."""
    ssslms_octaves = (-2, 1.5) if design.structure.step.follows_level else (-1, 4)
    periods = (0 if design.structure.update.epsilon else 1, 2, 4, 8, 16)
    for lms, ssslms, period, warmup in itertools.product(
        np.linspace(-1.5, 1, 10), np.linspace(*ssslms_octaves, 10), periods, (0, converged_in // 8)
    ):
        yield scale_steps(design, 2**lms, 2**ssslms).replace(lms_period=period, warmup=warmup)


def best_of(evaluator, designs):
    with ThreadPoolExecutor(worker_count(-1)) as pool:
        # Quickest first, so that few points need the trials at other levels.
        quick = sorted(pool.map(lambda d: evaluator.evaluate(d, 0), designs), key=lambda v: v.score)
    evaluations = (evaluator.evaluate(evaluation.design) for evaluation in quick)
    return next(evaluation for evaluation in evaluations if evaluation.passed)


def main(wanted):
    print("channel     preset     seconds   CPU  preset   tuned    grid  tuned/preset  tuned/grid")
    print("target                    < 60                                        <= 1     <= 1.05")
    for name, preset, workload, goal in cases():
        if wanted and name not in wanted:
            continue
        design = load_design(preset)
        start, cpu_start = time.perf_counter(), time.process_time()
        tuning = tune_design(design, workload, goal, threads=worker_count(-1))
        seconds, cpu = time.perf_counter() - start, time.process_time() - cpu_start
        recorded = isinstance(workload, Recorded)
        evaluator = Evaluator(
            design,
            replace(workload, seed=FRESH_SEED),
            goal,
            Use.TEST,
            runs=8 if recorded else FRESH_RUNS,
            samples=3 * (tuning.before.samples_to_goal or tuning.after.samples_to_goal),
            trusted_mu_lms=design.steps.mu_lms,
        )
        before, after = (evaluator.evaluate(each) for each in (design, tuning.after.design))
        best = best_of(evaluator, grid(design, round(before.samples)))
        print(
            f"{name:11} {preset:10} {seconds:7.1f} {cpu:5.1f} "
            f"{before.samples:7.0f} {after.samples:7.0f} "
            f"{best.samples:7.0f} {after.samples / before.samples:13.2f} "
            f"{after.samples / best.samples:11.2f}"
            + ("" if before.passed else "  the preset does not meet the goal")
            + ("" if after.passed else "  FAILS THE CONSTRAINTS ON THIS DATA"),
            flush=True,
        )


if __name__ == "__main__":
    main(sys.argv[1:])
