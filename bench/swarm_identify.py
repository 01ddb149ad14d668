"""`identify` beside least_squares, cma and differential_evolution; and on long recordings.

Every method gets the same 240 training samples of 300, and is judged on 10,000 new ones. The peers
start from the same kind of stable random point as we do. least_squares gets just as many starts as
it needs to meet the success rate, which a user could not know in advance, and its best stable
result counts.
"""

from _swarm import cpu_seconds, target  # isort: skip

import tracemalloc
from functools import partial

import cma
import numpy as np
from scipy.optimize import differential_evolution, least_squares
from scipy.signal import lfilter
from ssslms.swarm import identify
from ssslms.swarm.paper.experiments import IIR, LNL, NOISE_DB, WARMUP
from ssslms.swarm.structures import parse_model

SAMPLES, TRAINING, MOST_STARTS = 300, 240, 8
SEEDS = range(20_000, 20_100)  # none was used in choosing the method's settings
FEW_SEEDS = SEEDS[:10]  # for the methods that take seconds
ONE = np.ones(1)


def iir_output(p, x):
    return lfilter(p[:6], np.concatenate((ONE, p[6:])), x)


def lnl_output(p, x):
    square = lfilter(p[:4], np.concatenate((ONE, p[4:7])), x) ** 2
    return lfilter(p[8:12], np.concatenate((ONE, p[12:])), p[7] * square * square)


class Trial:
    def __init__(self, experiment, output, seed, at_rest):
        self.rng, self.seed = np.random.default_rng(seed), seed
        self.structure, self.output = parse_model(experiment.model), output
        self.x, self.d = experiment.record(self.rng, SAMPLES, at_rest=at_rest)
        self.fresh = experiment.record(self.rng, 10_000, at_rest=True)
        self.starts = self.structure.random_starts(self.rng, MOST_STARTS)
        self.warmup = 0 if at_rest else WARMUP

    def residual(self, p):
        return (self.output(p, self.x[:TRAINING]) - self.d[:TRAINING])[self.warmup :]

    def mse(self, p):
        error = self.residual(p)
        return min(np.nan_to_num(error @ error / len(error), nan=np.inf), 1e30)

    def fresh_db(self, p):
        x, d = self.fresh
        return np.nan_to_num(10 * np.log10(np.mean((d - self.output(p, x)) ** 2)), nan=np.inf)


def ours(trial, method="lm"):
    model = identify(trial.x, trial.d, trial.structure, method=method, rng=trial.seed, workers=1)
    return model.parameters


def with_cma(trial):
    options = {"seed": trial.seed, "verbose": -9, "verb_log": 0, "maxfevals": 20_000}
    return cma.fmin2(trial.mse, trial.starts[0], 0.3, options)[0]


def with_differential_evolution(trial):
    bounds = [(-2, 2)] * trial.structure.size
    return differential_evolution(trial.mse, bounds, maxiter=300, rng=trial.seed).x


def report(name, trials, found, seconds, goal_db, our_seconds):
    scores = np.array([trial.fresh_db(p) for trial, p in zip(trials, found, strict=True)])
    unstable = sum(trials[0].structure.pole_radius(p) >= 1 for p in found)
    each = seconds / len(trials)
    print(
        f"  {name:34}{(scores < goal_db).sum():4}/{len(trials):<4}{np.median(scores):8.1f}"
        f"{unstable:10}{each * 1e3:10.1f}{each / (our_seconds or each):9.0f}×"
    )
    return np.mean(scores < goal_db), each


def multi_start(trials, method, goal_db, rate, our_seconds):
    """Add starts until the success rate is met; returns the time for each trial."""
    best, seconds = [None] * len(trials), 0.0
    for start in range(MOST_STARTS):
        for index, trial in enumerate(trials):
            job = partial(least_squares, trial.residual, trial.starts[start], method=method)
            spent, fit = cpu_seconds(job)
            seconds += spent
            fit.rank = (trial.structure.pole_radius(fit.x) >= 1, fit.cost)
            if best[index] is None or fit.rank < best[index].rank:
                best[index] = fit
        name = f"least_squares {method}, {start + 1} start{'s' * bool(start)}"
        reached, each = report(name, trials, [f.x for f in best], seconds, goal_db, our_seconds)
        if reached >= rate:
            break
    return each


def compare(experiment, output, goal_db, rate, at_rest):
    trials = [Trial(experiment, output, seed, at_rest) for seed in SEEDS]
    compiling, _ = cpu_seconds(lambda: ours(trials[0]))
    kind = "from rest" if at_rest else "cut from a running plant"
    print(f"{experiment.title}, {kind} (first call, with any compiling: {compiling:.1f} s)")
    print(f"  {'':30}below {goal_db:g} dB  median  unstable   ms each  our time")
    seconds, found = cpu_seconds(lambda: [ours(trial) for trial in trials])
    reached, our_seconds = report("identify", trials, found, seconds, goal_db, None)
    ratio = multi_start(trials, "trf", goal_db, rate, our_seconds) / our_seconds
    if at_rest:
        multi_start(trials, "lm", goal_db, rate, our_seconds)
        few = trials[: len(FEW_SEEDS)]
        ours(few[0], "mpso")
        for name, method in {
            "identify, method mpso": partial(ours, method="mpso"),
            "cma": with_cma,
            "differential_evolution": with_differential_evolution,
        }.items():
            seconds, found = cpu_seconds(lambda method=method: [method(trial) for trial in few])
            report(name, few, found, seconds, goal_db, our_seconds)
    print(" ", target(reached >= rate, f"{rate:.0%} of seeds"))
    print(f"  {ratio:.0f}× sooner than least_squares' default;", target(ratio >= 20, "20×"))


def growth():
    print("Long recordings: time, and the peak of memory beyond the recording itself")
    for experiment in (IIR, LNL):
        costs = []
        for samples in (10_000, 100_000, 1_000_000):
            x, d = experiment.record(np.random.default_rng(samples), samples)
            tracemalloc.start()
            seconds, model = cpu_seconds(partial(identify, x, d, experiment.model))
            peak = tracemalloc.get_traced_memory()[1]
            tracemalloc.stop()
            costs.append(np.array([seconds, peak]))
            print(
                f"  {experiment.model:10}{samples:10,} samples{seconds:7.2f} s{peak / 1e6:7.1f} MB"
                f"   held-out MSE {model.validation_mse_db:.1f} dB"
            )
        time, memory = costs[2] / costs[1]
        text = f"10× the samples take {time:.1f}× the time and {memory:.1f}× the memory;"
        print(" ", text, target(max(time, memory) < 13, "linear (under 13×)"))


if __name__ == "__main__":
    with np.errstate(all="ignore"):
        for at_rest in (True, False):
            compare(IIR, iir_output, NOISE_DB + 1, 0.99, at_rest)
            compare(LNL, lnl_output, -20, 0.95, at_rest)
    growth()
