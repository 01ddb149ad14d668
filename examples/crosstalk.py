"""Cancel the crosstalk of three wire pairs into a fourth: python crosstalk.py

The signals and results go to build/crosstalk/.
"""

from pathlib import Path

import numpy as np
from ssslms.design import load_design
from ssslms.flows.run import run
from ssslms.report.run import show
from ssslms.signals import channels, metrics, stimuli

rng = np.random.default_rng(1)
aggressors = stimuli.pam(rng, (40_000, 3), stimuli.PAM5)
couplings = np.array([channels.dispersive(rng, 64, norm=gain) for gain in (0.3, 0.2, 0.1)])
victim = channels.received(rng, aggressors, couplings, snr_db=40)

folder = Path("build", "crosstalk")
folder.mkdir(parents=True, exist_ok=True)
lines = folder / "lines.npy"
np.save(lines, np.column_stack([aggressors, victim]))

result = run(load_design("crosstalk"), f"{lines}:0,1,2", f"{lines}:3", output=folder)
show(result)
for pair, (found, coupling) in enumerate(zip(result.weights, couplings, strict=True)):
    print(f"pair {pair}: misalignment {metrics.misalignment_db(found, coupling):.1f} dB")
