"""A long unbroken run. The model feeds the simulator through a pipe, so memory stays flat."""

import os
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import numpy as np

from ...common.progress import progress
from ...signals.scenario import Event, Samples, Traffic
from ...sim.harness import Harness, Program
from ...sim.harness.program import commands
from ..results import Soak
from .events import soak_events

TRAFFIC = Traffic(idle=0.002, backpressure=0.002)


def soak(harness: Harness, samples: int, seed: int = 0) -> Soak:
    design, started = harness.design, time.monotonic()
    pipe = harness.new_folder() / "pipe"
    os.mkfifo(pipe)
    beats = -(-samples // design.timing.samples_per_clock)
    program = Program(pipe, beats, 2 * design.timing.clocks_for(samples))

    def feed(advance: Callable[[float], None]) -> None:
        def events() -> Iterator[Event]:
            for event in soak_events(design, samples, seed):
                yield event
                advance(len(event.d) if isinstance(event, Samples) else 0)

        # The simulator stops reading at a mismatch, and its verdict tells of that.
        with suppress(BrokenPipeError), pipe.open("wb") as file:
            for block in commands(design, events(), TRAFFIC, seed):
                file.write(block.view(np.uint8).data)

    with progress("Soaking", samples) as advance, ThreadPoolExecutor(1) as pool:
        feeder = pool.submit(feed, advance)
        try:
            outcome = harness.play(program)
        finally:
            # A simulator that never opened the pipe would leave the feeder waiting for it.
            while not feeder.done():
                os.close(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK))
                time.sleep(0.01)
        feeder.result()
    return Soak(outcome.samples, time.monotonic() - started, outcome.failure)
