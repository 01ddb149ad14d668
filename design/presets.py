"""Ready-made designs. None sets a step, so each stays stable when other keys change."""

from typing import Any

PRESETS: dict[str, dict[str, Any]] = {
    "paper": {},
    "fast": {"architecture": "pipelined"},
    "tiny": {"architecture": "folded"},
    "lowpower": {"skip_updates": True, "warmup": 2000, "lms_period": 4},
    "echo": {
        "taps": 512,
        "sample_bits": 16,
        "weight_int_bits": 4,
        "guard_bits": 8,
        "update": "blend",
        "input_rms": 0.0625,
        "normalise": True,
        "leak": 2**-12,
        "protect": True,
        "architecture": "folded",
    },
    "equaliser": {
        "weight_int_bits": 4,
        "guard_bits": 5,
        "input_rms": 0.28,
        "gear_shifts": [8000, 16000],
        "reference_delay": 20,
        "slicer_levels": [-0.375, -0.125, 0.125, 0.375],
        "architecture": "pipelined",
    },
    "crosstalk": {"inputs": 3, "guard_bits": 6, "gear_shifts": [8000], "architecture": "folded"},
}
