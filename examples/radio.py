"""Receive 16-QAM blind, through echoes and a carrier offset: python radio.py

The signals and results go to build/radio/.
"""

from pathlib import Path

import numpy as np
from ssslms.design import load_design
from ssslms.flows.run import run
from ssslms.report.run import show
from ssslms.signals import links, stimuli

rng = np.random.default_rng(1)
sent = stimuli.qam(rng, 40_000, stimuli.PAM4)
pulse = 0.6 * links.radio({0: 1, 0.7: 0.3 - 0.25j, 1.5: 0.2j}, samples_per_symbol=2)
received = links.modulated(sent, pulse, samples_per_symbol=2)
received *= links.carrier(len(received), cycles_a_sample=3e-4)
received += stimuli.noise_below(rng, received, snr_db=25)

folder = Path("build", "radio")
folder.mkdir(parents=True, exist_ok=True)
received.astype(np.complex64).tofile(folder / "received.cf32")
np.save(folder / "sent.npy", sent)

# The core never sees the symbols. They only score its decisions, and may be left out.
result = run(load_design("radio"), folder / "received.cf32", folder / "sent.npy", output=folder)
show(result)
