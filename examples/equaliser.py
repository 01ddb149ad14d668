"""Equalise PAM-4 on a dispersive line: python equaliser.py

The signals and results go to build/equaliser/.
"""

from pathlib import Path

import numpy as np
from ssslms.design import load_design
from ssslms.flows.run import run
from ssslms.report.run import show
from ssslms.signals import channels, links, stimuli

rng = np.random.default_rng(1)
sent = stimuli.pam(rng, 50_000, stimuli.PAM4)
received = channels.received(rng, sent, links.proakis_a(), snr_db=30)

folder = Path("build", "equaliser")
folder.mkdir(parents=True, exist_ok=True)
np.save(folder / "sent.npy", sent)
np.save(folder / "received.npy", received)

# The core sees the first 5,000 symbols. The rest only score its decisions.
design = load_design("equaliser")
result = run(design, folder / "received.npy", folder / "sent.npy", train=5000, output=folder)
show(result)
