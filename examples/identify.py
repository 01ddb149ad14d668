"""Identify an unknown system with the paper's filter: python identify.py

The signals and results go to build/identify/.
"""

from pathlib import Path

import numpy as np
from ssslms.design import load_design
from ssslms.flows.run import run
from ssslms.report.run import show

rng = np.random.default_rng(1)
system = np.zeros(64)
system[[3, 17, 40]] = 0.5, -0.25, 0.1
x = rng.choice([-0.5, -0.25, 0, 0.25, 0.5], 10_000)
d = np.convolve(x, system)[: len(x)] + rng.normal(0, 0.002, len(x))

folder = Path("build", "identify")
folder.mkdir(parents=True, exist_ok=True)
np.savetxt(folder / "x.csv", x)
np.savetxt(folder / "d.csv", d)

result = run(load_design("paper"), folder / "x.csv", folder / "d.csv", output=folder)
show(result)
for tap in np.flatnonzero(system):
    print(f"tap {tap}: found {result.weights[0, tap]:.3f} for {system[tap]}")
