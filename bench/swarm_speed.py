"""Speed of the IIR fitness and of a whole PSO run, beside lfilter and pyswarms. One core."""

from _swarm import cpu_seconds, target  # isort: skip

import numpy as np
import pyswarms
from scipy.signal import lfilter
from ssslms.swarm import Problem, search
from ssslms.swarm.algorithms import ALGORITHMS
from ssslms.swarm.paper.experiments import IIR, WARMUP, WINDOW

ROUNDS, PARTICLES, EPOCHS = 5, 50, 1000
rng = np.random.default_rng(0)
x, d = IIR.record(rng, WARMUP + WINDOW)
problem = Problem(IIR.model, x, d, warmup=WARMUP)


def lfilter_loop(population):
    """Score one candidate at a time."""
    return np.array(
        [
            np.mean((d - lfilter(p[:6], np.concatenate(([1.0], p[6:])), x))[WARMUP:] ** 2)
            for p in population
        ]
    )


def lean_lfilter_loop(population):
    """Only the call to lfilter is left in the loop."""
    denominators = np.insert(population[:, 6:], 0, 1.0, axis=1)
    y = np.array([lfilter(b, a, x) for b, a in zip(population[:, :6], denominators, strict=True)])
    return np.mean((d - y)[:, WARMUP:] ** 2, axis=1)


def best_times(jobs, rounds=ROUNDS):
    """Each job's least time for one run; the jobs take turns, so that load falls on all alike."""
    times = {name: [] for name in jobs}
    for _ in range(rounds):
        for name, (repeats, job) in jobs.items():
            seconds, _ = cpu_seconds(lambda job=job, n=repeats: [job() for _ in range(n)])
            times[name].append(seconds / repeats)
    return {name: min(values) for name, values in times.items()}


def fitness():
    population = rng.uniform(-1, 1, (1000, 11))
    compiling, ours = cpu_seconds(lambda: problem.fitness(population))
    difference = np.abs(ours / lfilter_loop(population) - 1).max()
    times = best_times(
        {
            "ssslms": (200, lambda: problem.fitness(population)),
            "lfilter loop": (2, lambda: lfilter_loop(population)),
            "lean lfilter loop": (2, lambda: lean_lfilter_loop(population)),
        }
    )
    print(f"Fitness of {len(population):,} fifth-order IIR filters (compiling: {compiling:.1f} s)")
    for name, seconds in times.items():
        rate, ratio = len(population) / seconds / 1e6, seconds / times["ssslms"]
        print(f"  {name:27}{rate:7.3f} million a second {ratio:6.0f}× our time")
    print(" ", target(times["lfilter loop"] >= 150 * times["ssslms"], "150× the lfilter loop"))
    print(f"  largest relative difference {difference:.1e};", target(difference < 1e-10, "1e-10"))


def whole_search():
    start = rng.uniform(-1, 1, (PARTICLES, 11))

    def ours(method="pso"):
        return search(problem, method, start, epochs=EPOCHS, rng=1)

    def theirs(objective):
        options = {"w": 0.5, "c1": 1.2, "c2": 1.2}
        swarm = pyswarms.single.GlobalBestPSO(PARTICLES, 11, options, init_pos=start.copy())
        return swarm.optimize(objective, EPOCHS, verbose=False)

    compiling, _ = cpu_seconds(ours)
    times = best_times(
        {
            "ssslms": (10, ours),
            "pyswarms, lfilter loop": (1, lambda: theirs(lfilter_loop)),
            "pyswarms, lean lfilter loop": (1, lambda: theirs(lean_lfilter_loop)),
        },
        rounds=3,
    )
    print(f"PSO, {PARTICLES} particles, {EPOCHS:,} epochs (compiling: {compiling:.1f} s more)")
    for name, seconds in times.items():
        print(f"  {name:27}{seconds * 1e3:7.1f} ms {seconds / times['ssslms']:6.0f}× our time")
    print(" ", target(times["pyswarms, lfilter loop"] >= 100 * times["ssslms"], "100× pyswarms"))
    others = best_times({name: (3, lambda name=name: ours(name)) for name in sorted(ALGORITHMS)})
    print("  in ms:", ", ".join(f"{name} {s * 1e3:.1f}" for name, s in others.items()))


if __name__ == "__main__":
    with np.errstate(over="ignore", invalid="ignore"):
        fitness()
        whole_search()
