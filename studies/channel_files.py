"""A channel from the files that a user names: impulse responses, or Touchstone."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from ..common.errors import InputError
from ..common.progress import notice
from ..jobs import Job
from ..signals.agreement import channel_count
from ..signals.complex import read_capture
from ..signals.files import read_signal
from ..signals.iq import Values
from ..signals.readers.formats import open_sources, parse_spec
from ..signals.touchstone import is_touchstone, parse_baud, read_pulse

LONGEST_CHANNEL = 1 << 17


def read_channel(
    specs: Sequence[str], baud: float | str | None, job: Job
) -> tuple[Values, tuple[Path, ...]]:
    """The response, of shape (inputs, length), and the files that were read."""
    if len(specs) != (inputs := job.lines.inputs):
        raise InputError(
            f"give one --channel for each of the design's {inputs} input(s), not {len(specs)}"
        )
    paths = tuple(parse_spec(spec, None).path for spec in specs)
    measured = [is_touchstone(path) for path in paths]
    if baud is not None and not any(measured):
        raise InputError("--baud goes with a Touchstone file, such as --channel link.s4p")
    each = [
        _pulse(spec, path, baud, job) if is_measured else _taps(spec, job)
        for spec, path, is_measured in zip(specs, paths, measured, strict=True)
    ]
    if (length := max(map(len, each))) > LONGEST_CHANNEL:
        raise InputError(
            f"a channel is an impulse response of at most {LONGEST_CHANNEL} taps, not {length}: "
            "a recording goes with --x and --d"
        )
    response = np.array([np.pad(taps, (0, length - len(taps))) for taps in each])
    if not np.abs(response).max() > 1e-9:
        raise InputError(f"the channel in {specs[0]} is all zeros")
    return job.measured(response) if all(measured) else response, paths


def _pulse(spec: str, path: Path, baud: float | str | None, job: Job) -> Values:
    if baud is None:
        raise InputError(f"{path} is a Touchstone file: give the symbol rate, as --baud 10.3125G")
    if Path(spec) != path:
        raise InputError(f"{spec}: name the file alone, since its ports are found from its data")
    pulse = read_pulse(path, parse_baud(baud), job.lines.samples_per_symbol)
    loss = f"{pulse.nyquist_loss_db:z.1f} dB at half the symbol rate"
    notice(f"note: from {pulse.ports}, {path.name} loses {loss}")
    return pulse.response


def _taps(spec: str, job: Job) -> Values:
    """A complex core's channel may be real."""
    request = parse_spec(spec, None, wants_complex=True)
    if job.lines.parts == 2 and channel_count(open_sources([request])[0]) == 2:
        return read_capture(spec, None, is_complex=True).x
    return read_signal(spec).values
