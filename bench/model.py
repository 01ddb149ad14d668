"""Speed of the compiled bit-exact model, beside padasip's floating-point LMS."""

import time

import numpy as np
import padasip
from ssslms.design import load_design
from ssslms.golden.compiled import CompiledModel
from ssslms.signals import channels, stimuli

TARGET = 150
ROUNDS = 7


def signals(design, samples):
    rng = np.random.default_rng(1)
    x = stimuli.pam(rng, samples)
    return x, channels.received(rng, x, channels.sparse(rng, design.taps), 40)


def compiled_job(design, samples):
    x, d = (stimuli.to_codes(values, design.formats.sample) for values in signals(design, samples))
    # The type in which the file readers deliver codes.
    x, d = x.astype(np.int32), d.astype(np.int32)
    return samples, lambda: CompiledModel(design).process(x, d)


def padasip_job(design, samples):
    x, d = signals(design, samples)
    # Building the matrix of delay lines is left out of padasip's time.
    lines = padasip.input_from_history(np.r_[np.zeros(design.taps - 1), x], design.taps)
    mu = design.steps.mu_lms
    return samples, lambda: padasip.filters.FilterLMS(design.taps, mu, w="zeros").run(d, lines)


def nanoseconds_a_sample(samples, job):
    start = time.process_time()
    job()
    return (time.process_time() - start) / samples * 1e9


def main():
    paper = load_design("paper")
    jobs = {
        "padasip LMS, 64 taps": padasip_job(paper, 30_000),
        "paper, 64 taps": compiled_job(paper, 1_000_000),
        "fast, 64 taps": compiled_job(load_design("fast"), 1_000_000),
        "paper, 1,024 taps": compiled_job(paper.replace(taps=1024), 200_000),
        "echo, 512 taps": compiled_job(load_design("echo"), 200_000),
    }
    # Taking turns gives every job the same share of the machine's quiet moments.
    rounds = [[nanoseconds_a_sample(*job) for job in jobs.values()] for _ in range(ROUNDS)]
    best = dict(zip(jobs, np.min(rounds, axis=0), strict=True))
    print(f"Model speed: CPU time a sample, best of {ROUNDS}")
    for name, nanoseconds in best.items():
        print(f"  {name:22} {nanoseconds:8.1f} ns")
    ratio = best["padasip LMS, 64 taps"] / best["paper, 64 taps"]
    verdict = "met" if ratio >= TARGET else "MISSED"
    print(f"  paper is {ratio:.0f} times as fast as padasip (target {TARGET}: {verdict})")


if __name__ == "__main__":
    main()
