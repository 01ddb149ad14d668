"""Random designs with derived steps and guard bits, beside the rules of release 0.1.0.

Each identifies a noiseless channel from white Gaussian input at its `input_rms`. Its residual is
y less the channel's exact output. What its word lengths allow is the residual of the true weights,
from rounding x, y and each weight once. A design has diverged if its weights end 3 dB
further from the channel than both zero and their start. A leak asks for a bias, so the residual is
judged without it, and divergence both with and without. A rule on signs has a floor of its own, so
it is judged on divergence alone.

An argument gives another count of designs than 1,000.
"""

import math
import sys
from functools import cached_property
from typing import NamedTuple

import numpy as np
from ssslms.design import Design, load_design
from ssslms.design.adaptation import why_not_adaptive
from ssslms.design.formats import formats_for_large_steps
from ssslms.design.steps import StepSizes, nearest_step, stable_steps
from ssslms.golden.compiled import CompiledModel
from ssslms.report.terminal import print_table
from ssslms.signals import channels, stimuli
from ssslms.signoff.random_designs.draw import random_design

DERIVED = ("guard_bits", "mu_lms", "mu_ssslms")
OTHER_JOBS = ("secondary_path", "blind", "carrier", "feedback_taps")
"""A design with one of these identifies no channel."""
MOST_TAPS = (4, 16, 64, 256)
"""For each of up to four inputs."""
USEFUL_DB, NEAR_DB, SHARE = 15, 6, 0.9
MOST_SAMPLES = 2**21
DIVERGED_DB = 3
CASES = (
    "paper",
    "paper guard_bits=2",
    "paper gear_shifts=[2000,8000]",
    "paper sample_bits=16",
    "paper taps=128",
    "paper taps=4096",
    "paper mu_lms=0.002",
)


class Released(Design):
    """Guard bits by the taps alone, and formats, steps and ε that allow for no word length."""

    def __init__(self, **keys):
        taps = keys.get("taps", 64) * keys.get("inputs", 1)
        epsilon = keys.get("epsilon") or max(
            taps ** (-1 if keys.get("normalise") else -0.5), 2**-16
        )
        guard_bits = max(0, math.ceil(math.log2(taps / 128)))
        super().__init__(**{"guard_bits": guard_bits} | keys | {"epsilon": epsilon})

    @property
    def loudest_channel(self):
        return 1

    @cached_property
    def formats(self):
        return formats_for_large_steps(self)

    @cached_property
    def step_sizes(self):
        period = super().step_sizes.lms_period
        lms, ssslms = stable_steps(self, period)
        return StepSizes(nearest_step(self.mu_lms or lms), nearest_step(ssslms), period)


RULES = {"0.1.0": Released, "now": Design}


def draw(rng):
    """The keys of a design that `generate` accepts, and how many it refused on the way."""
    refused = 0
    while True:
        keys = random_design(rng, int(rng.choice(MOST_TAPS))).model_dump(exclude_unset=True)
        if any(keys.get(key) for key in OTHER_JOBS):
            continue
        # A DC blocker would take a part of the channel's exact output away.
        keys = {key: value for key, value in keys.items() if key not in (*DERIVED, "dc_block")}
        if not why_not_adaptive(Design(**keys)):
            return keys, refused
        refused += 1


class Task:
    """A block of x and d that repeats without a seam."""

    def __init__(self, design, seed):
        rng, sample = np.random.default_rng(seed), design.formats.sample
        self.count = count = max(4096, 16 * design.total_taps)
        spacing, parts = design.samples_per_symbol, design.parts
        shape = count * spacing, design.inputs * parts
        x = rng.normal(0, design.input_rms, shape).clip(-1, 1 - sample.lsb)
        # An equaliser's output is at the level of its symbols. No d should clip.
        levels = design.slicer_levels
        gain = rng.uniform(0.5, 1) * 2 ** rng.integers(max(design.weight_int_bits - 1, 1))
        gain = np.sqrt(np.mean(np.square(levels))) / x.std() if levels else gain
        kind = (channels.sparse, channels.dispersive)[rng.integers(2)]
        response = kind(rng, design.total_taps, norm=min(gain, 0.2 / x.std()))
        response /= max(1, np.abs(response).max() / (0.8 * 2 ** (design.weight_int_bits - 1)))
        response = channels.turned(rng, response) if design.complex else response
        paths = np.fft.fft(response.reshape(design.inputs, -1).T, len(x), axis=0)
        clean = np.fft.ifft((np.fft.fft(x.view(response.dtype), axis=0) * paths).sum(1))
        clean = clean[spacing - 1 :: spacing]
        clean = np.c_[clean.real, clean.imag] if design.complex else clean.real
        self.response, self.exact = response.view(float), np.roll(clean, design.bulk_delay, 0)
        self.x = stimuli.to_codes(x, sample).reshape(count, -1)
        self.d = stimuli.to_codes(np.roll(self.exact, -design.reference_delay, 0), sample)
        weights = len(self.response) * x.var() * design.formats.coefficient.lsb**2
        rounding = (sample.lsb**2 * (1 + self.response @ self.response) + weights) / 12
        self.allowed_db = 10 * math.log10(clean.var() / rounding)

    def learn(self, design):
        """Runs until twice the time gains less than 0.5 dB, in the weights and in the residual."""
        model, formats = CompiledModel(design), design.formats

        def distance_db():
            return _db(np.sum((model.weights * formats.weight.lsb - self.response) ** 2))

        # No filter is blamed for where it starts, or for what its word lengths cannot show.
        nothing_db = _db(self.response @ self.response) + max(0, -self.allowed_db)
        start_db = max(distance_db(), nothing_db)
        turns = 100 * (design.total_taps + 16) << len(design.gear_shifts)
        soonest = turns * design.update_period
        samples, before = 0, np.inf
        while True:
            blocks = min(max(samples, soonest), MOST_SAMPLES) // self.count + 1
            for _ in range(blocks):
                y = model.process(self.x, self.d).y * formats.sample.lsb
            samples += blocks * self.count
            now = np.array([_db(np.mean((y - self.exact) ** 2) / self.exact.var()), distance_db()])
            if (now > before - 0.5).all() or samples >= MOST_SAMPLES:
                return End(self.allowed_db + now[0], now[1] > start_db + DIVERGED_DB)
            before = now


class End(NamedTuple):
    short_db: float
    """Of what the word lengths allow."""
    diverged: bool


def _db(power):
    return 10 * math.log10(power + 1e-30)


def verdict(met):
    return "met" if met else "MISSED"


def named_cases():
    rows = []
    for case in CASES:
        preset, *overrides = case.split()
        keys = load_design(preset, overrides).model_dump(exclude_unset=True)
        tasks = [Task(Design(**keys), seed) for seed in range(4)]
        rows.append([case])
        for design in (rule(**keys) for rule in RULES.values()):
            worst = max(task.learn(design).short_db for task in tasks)
            rows[-1] += [design.guard_bits, f"{worst:.1f}"]
    columns = [f"{what}, {name}" for name in RULES for what in ("guard bits", "dB short")]
    print_table(["design", *columns], rows, title="The worst of four channels")


def random_designs(count):
    short, diverged = {name: [] for name in RULES}, dict.fromkeys(RULES, 0)
    guard_bits, refused = dict.fromkeys(RULES, 0), 0
    for seed in range(count):
        keys, refusals = draw(np.random.default_rng(seed))
        task, refused = Task(Design(**keys), seed), refused + refusals
        for name, rule in RULES.items():
            ends = [task.learn(rule(**keys | {"leak": leak})) for leak in sorted({0, keys["leak"]})]
            diverged[name] += any(end.diverged for end in ends)
            guard_bits[name] += rule(**keys).guard_bits / count
            if task.allowed_db >= USEFUL_DB and keys.get("signs", "none") == "none":
                short[name].append(ends[0].short_db)
    near = {name: np.mean(np.array(short[name]) <= NEAR_DB) for name in RULES}
    print_table(
        ["rules", "diverge", f"within {NEAR_DB} dB", "median dB short", "mean guard bits"],
        [
            [name, diverged[name], f"{near[name]:.1%}"]
            + [f"{figure:.1f}" for figure in (np.median(short[name]), guard_bits[name])]
            for name in RULES
        ],
        title=f"{count:,} accepted designs ({refused} refused); "
        f"{len(short['now']):,} allow {USEFUL_DB} dB",
    )
    print(f"none diverges: {verdict(not diverged['now'])}")
    print(f"{SHARE:.0%} end within {NEAR_DB} dB: {verdict(near['now'] >= SHARE)}")


if __name__ == "__main__":
    named_cases()
    random_designs(int(sys.argv[1]) if sys.argv[1:] else 1000)
