"""Ready-made designs. None sets a step, so each stays stable when other keys change."""

from typing import Any

_PROTECTED = {
    "sample_bits": 16,
    "weight_int_bits": 4,
    "update": "blend",
    "input_rms": 0.0625,
    "normalise": True,
    "protect": True,
    "dc_block": True,
    "architecture": "folded",
}
_ECHO = _PROTECTED | {"job": "echo", "taps": 512, "leak": 2**-12}
_FOUR_LEVELS = (-0.375, -0.125, 0.125, 0.375)
EXAMPLE_PATH = (0, 0, 0, 0, 0.25, 0.5, 0.3, 0.05, -0.1, -0.075, -0.025, 0.0125)
"""Made up: a small loudspeaker four samples from the microphone."""

PRESETS: dict[str, dict[str, Any]] = {
    "paper": {},
    "fast": {"architecture": "pipelined"},
    "tiny": {"architecture": "folded"},
    "lowpower": {"skip_updates": True, "warmup": 2000, "lms_period": 4},
    "echo": _ECHO,
    "room": _ECHO | {"sample_rate": 48_000, "taps": 8192, "lanes": 10},
    "noise": _PROTECTED | {"job": "noise", "taps": 64, "path_drift": 0.125},
    "anc": {
        "taps": 128,
        "sample_bits": 16,
        "weight_int_bits": 4,
        "update": "lms",
        "input_rms": 0.0625,
        "normalise": True,
        "leak": 2**-12,
        "dc_block": True,
        "secondary_path": EXAMPLE_PATH,
        "architecture": "folded",
    },
    "equaliser": {
        "weight_int_bits": 4,
        "guard_bits": 5,
        "input_rms": 0.28,
        "gear_shifts": [8000, 16000],
        "reference_delay": 20,
        "slicer_levels": _FOUR_LEVELS,
        "architecture": "pipelined",
    },
    "radio": {
        "complex": True,
        "taps": 24,
        "samples_per_symbol": 2,
        "weight_int_bits": 4,
        "update": "lms",
        "input_rms": 0.18,
        "reference_delay": 5,
        "slicer_levels": _FOUR_LEVELS,
        "blind": True,
        "carrier": True,
        "architecture": "folded",
    },
    "serdes": {
        "taps": 16,
        "feedback_taps": 8,
        "weight_int_bits": 4,
        "update": "lms",
        "input_rms": 0.28,
        "gear_shifts": [16_000, 32_000, 64_000],
        "reference_delay": 12,
        "slicer_levels": _FOUR_LEVELS,
        "architecture": "pipelined",
    },
    "wide": {"taps": 16, "samples_per_clock": 8, "architecture": "pipelined"},
    "crosstalk": {"inputs": 3, "guard_bits": 6, "gear_shifts": [8000], "architecture": "folded"},
}
