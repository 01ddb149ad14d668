"""Equalise PAM-4 on a lossy backplane, with decision feedback: python serdes.py

It makes up the backplane's Touchstone file, and so needs the extra `touchstone`. That file, the
signals and the results go to build/serdes/.
"""

from pathlib import Path

import numpy as np
from ssslms.design import load_design
from ssslms.flows.run import run
from ssslms.report.run import show
from ssslms.signals import channels, stimuli
from ssslms.signals.touchstone import read_pulse

folder = Path("build", "serdes")
folder.mkdir(parents=True, exist_ok=True)

# Skin effect and a dielectric's loss, over 3 ns of line, with a stub's reflection.
hertz = np.arange(1, 1001) * 20e6
ghz, later = hertz / 1e9, -2j * np.pi * hertz
s21 = np.exp(3e-9 * later - 0.45 * np.sqrt(2j * ghz) - 0.2 * ghz) * (
    1 - 0.1 * np.exp(5e-10 * later)
)
s = np.column_stack([0 * s21, s21, s21, 0 * s21]).view(float)
np.savetxt(folder / "backplane.s2p", np.column_stack([hertz, s]), header="Hz S RI R 50")

pulse = read_pulse(folder / "backplane.s2p", baud=10.3125e9).response
rng = np.random.default_rng(1)
sent = stimuli.pam(rng, 80_000, stimuli.PAM4)
received = channels.received(rng, sent, pulse / np.linalg.norm(pulse), snr_db=32)
np.save(folder / "sent.npy", sent)
np.save(folder / "received.npy", received)

design = load_design("serdes")
result = run(design, folder / "received.npy", folder / "sent.npy", train=20_000, output=folder)
show(result)
