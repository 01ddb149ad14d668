"""Seeded random designs across all keys."""

from contextlib import suppress
from typing import Any

import numpy as np

from ...common.errors import InputError
from ...design import Design


def random_design(rng: np.random.Generator, max_taps: int = 12) -> Design:
    """Each option is on about one time in three, and word lengths favour their limits."""

    def between(low: int, high: int) -> int:
        return int(rng.choice([low, high]) if rng.random() < 0.25 else rng.integers(low, high + 1))

    def sometimes(value: Any, otherwise: Any = None) -> Any:
        return value if rng.random() < 1 / 3 else otherwise

    taps, inputs = between(1, max_taps), sometimes(between(2, 4), 1)
    weight_bits = sometimes(16, between(8, 32))
    int_bits = sometimes(between(1, min(8, weight_bits - 2)), 2)
    architecture = str(rng.choice(["parallel", "pipelined", "folded"]))
    levels = rng.choice(np.arange(-8, 8), between(2, 6), replace=False) / 8
    weights = rng.uniform(-1, 1, taps * inputs) * 2.0 ** (int_bits - between(1, 4))
    design = Design(
        taps=taps,
        inputs=inputs,
        sample_bits=sometimes(12, between(4, 24)),
        weight_bits=weight_bits,
        weight_int_bits=int_bits,
        guard_bits=sometimes(between(1, 16), 0),
        initial_weights=sometimes(weights.tolist()),
        update=str(rng.choice(["lms", "ssslms", "blend"])),
        input_rms=sometimes(2 ** rng.uniform(-5, 0), 0.35),
        mu_lms=sometimes(2 ** rng.uniform(-10, 2)),
        mu_ssslms=sometimes(2 ** rng.uniform(-6, 4)),
        warmup=sometimes(between(1, 40), 0),
        lms_period=sometimes(between(0, 9)),
        epsilon=sometimes(2.0 ** -between(0, 16)),
        normalise=sometimes(True, False),
        regularisation=sometimes(2 ** rng.uniform(-20, 0)),
        leak=sometimes(2.0 ** -between(1, weight_bits - 2), 0),
        leak_period=between(1, 20),
        gear_shifts=sometimes(sorted({between(1, 100) for _ in range(between(1, 4))}), []),
        bulk_delay=sometimes(between(1, 40), 0),
        reference_delay=sometimes(between(1, 40), 0),
        slicer_levels=sometimes(levels.tolist(), []),
        architecture=architecture,
        lanes=between(1, taps * inputs) if architecture == "folded" else 1,
        weight_access=sometimes(False, True),
        skip_updates=sometimes(True, False),
    )
    # Few designs can have protection, so most of those do.
    can_protect = design.structure.step.follows_level and design.build.array.time_shared
    protect = can_protect and rng.random() < 2 / 3
    design = design.replace(
        protect=protect,
        registers=sometimes(True, False),
        sample_rate=sometimes(2 ** rng.uniform(0, 24)),
        path_drift=sometimes(2.0 ** between(-10, 6), 1),
        dc_block=sometimes(True, False),
    )
    # As few can have a secondary path, so it brings the keys that it needs.
    if architecture != "folded" or protect or rng.random() < 2 / 3:
        return _with_link_keys(rng, design) if rng.random() < 1 / 2 else design
    path = rng.uniform(-1, 1, between(1, 40)) * 2.0 ** between(-4, 1)
    path[0] = np.copysign(np.abs(path).max() + 2**-4, path[0])
    return design.replace(
        secondary_path=[0] * between(0, 5) + path.tolist(),
        taps=taps * inputs,
        inputs=1,
        update="lms",
        reference_delay=0,
        slicer_levels=[],
        update_every=sometimes(between(2, 5)),
    )


def _with_link_keys(rng: np.random.Generator, design: Design) -> Design:
    """Each of these changes is tried at random, and left out if the design then is refused."""

    def between(low: int, high: int) -> int:
        return int(rng.integers(low, high + 1))

    sizes = rng.choice(np.arange(1, 8), between(1, 3), replace=False) / 8
    mirrored = [*-sizes, *sizes, *[0] * between(0, 1)]
    beat, signs = between(2, 4), str(rng.choice(["error", "data", "both"]))
    changes: list[tuple[float, dict[str, Any]]] = [
        (1 / 2, {"complex": True, "skip_updates": False}),
        (1 / 3, {"samples_per_symbol": between(2, 4)}),
        (1 / 4, {"signs": signs, "update": "lms", "normalise": False, "skip_updates": False}),
        (1 / 3, {"update_every": between(2, 5)}),
        (
            1 / 2,
            {"samples_per_clock": beat, "update_every": beat * between(1, 2), "dc_block": False},
        ),
        (1 / 3, {"blind": True, "slicer_levels": mirrored}),
        (1 / 2, {"carrier": True}),
        (1 / 2, {"feedback_taps": between(1, 5)}),
        (1 / 3, {"ram_style": str(rng.choice(["block", "distributed"]))}),
    ]
    given = design.structure.given_weights
    design = design.replace(initial_weights=None)
    for chance, keys in changes:
        if rng.random() < chance:
            with suppress(InputError):
                design = design.replace(**keys)
    count = design.structure.weight_count
    return design.replace(initial_weights=np.resize(given, count).tolist()) if given else design
