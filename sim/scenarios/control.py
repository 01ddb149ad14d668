"""Scenarios of active noise control: the closed loop, and the filter that makes the filtered x."""

import numpy as np

from ...golden.closed_loop import ClosedLoop
from ...signals import channels, stimuli
from ...signals.scenario import Read, Reset, Restart, Samples
from .script import Script


def closed_loop(s: Script) -> None:
    """The microphone hears what the model plays, through a path 3 dB louder than the design's."""
    assert s.lines.path
    s.aligned, response = False, np.array(s.lines.path.response)
    count = s.scaled(600) + s.structure.lead + len(response)
    x, _ = s.echo(count, s.sparse())
    primary = np.convolve(response, s.sparse())
    noise = channels.through(x * np.float64(s.sample.lsb), np.pad(primary, (s.lines.delay, 0)))
    outputs = ClosedLoop(s.design, response * 2**0.5).process(x, stimuli.to_codes(noise, s.sample))
    s.add(Samples(x, outputs.e))


def path_filter(s: Script) -> None:
    """The filtered x shows only in the weights, so each part starts them afresh and reads them."""
    assert s.lines.path
    s.aligned, codes = False, np.array(s.lines.path.coefficients)
    lead, signs = s.structure.lead, np.sign(codes[::-1])

    def show(x: np.ndarray, every: int = s.lines.taps) -> None:
        x = np.pad(x, (0, lead))
        for part in np.split(x, range(every, len(x), every)):
            s.add(Restart())
            s.send(part, s.any_size(s.sample, len(part)) | 1)
            s.add(Read())

    # Each coefficient alone, and then all of them adding up towards each rail.
    show(np.pad([s.sample.min], (0, len(codes))), max(s.lines.taps, len(codes) // 8))
    for rail in (s.sample.max, -s.sample.max):
        show(np.pad(signs * rail, (0, 2)), len(codes) + lead + 2)
    # A reset forgets the samples in its RAM, at whichever clock of the long sum it comes.
    for after in (None, 3, s.design.timing.clocks_per_sample - 2):
        s.send_noise(4)
        s.add(Reset(after=after))
        s.send(s.uniform(s.sample, lead + 6), s.any_size(s.sample, lead + 6))
        s.add(Read())
