"""CPU time and peak memory of reading a scope's CSV of 2 and 20 million rows, beside NumPy's."""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

ROWS = (2_000_000, 20_000_000)
BLOCK = 100_000
MOST_GROWTH = 1.3  # of the cost of a row, from the short file to the long one

# Each reads both channels, checks their range and rounds them to codes, in a process of its own.
READERS = {
    "ssslms": (
        "from ssslms.signals.files import open_recording",
        "open_recording([path + ':CH1'], path + ':CH2', sample_bits=12)",
    ),
    "numpy.loadtxt": (
        "import numpy as np",
        "both = np.loadtxt(path, delimiter=',', skiprows=2, usecols=(1, 2))\n"
        "for block in np.array_split(both, len(both) >> 16):\n"
        "    assert np.abs(block).max() <= 1\n"
        "    np.rint(block * 2048).astype(np.int32)",
    ),
}
MEASURE = """
import re, sys, time
{}
def peak():
    return int(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1]) * 1024
path, before, start = sys.argv[1], peak(), time.process_time()
{}
print(time.process_time() - start, peak() - before)
"""


def write_capture(path, rows):
    pairs = np.random.default_rng(1).uniform(-1, 1, (BLOCK, 2))
    block = "".join(f"{n * 1e-9:.5e},{x:.5e},{d:.5e}\n" for n, (x, d) in enumerate(pairs))
    with path.open("w") as file:
        file.write("X,CH1,CH2\nSecond,Volt,Volt\n")
        for _ in range(rows // BLOCK):
            file.write(block)


def cost(reader, path):
    command = [sys.executable, "-P", "-c", MEASURE.format(*reader), path]
    return np.array(subprocess.check_output(command).split(), float)


def main():
    print("Text input: CPU time, and the rise in peak resident memory")
    ours = []
    for rows in ROWS:
        with tempfile.TemporaryDirectory() as folder:
            write_capture(path := Path(folder, "capture.csv"), rows)
            print(f"  {rows:,} rows, {path.stat().st_size / 1e6:.0f} MB")
            costs = {name: cost(reader, path) for name, reader in READERS.items()}
        for name, (seconds, size) in costs.items():
            each = f"{seconds / rows * 1e6:.2f} µs and {size / rows:.0f} bytes a row"
            print(f"    {name:14} {seconds:5.1f} s {size / 1e6:5.0f} MB   {each}")
        ours.append(costs["ssslms"] / rows)
    time, memory = ours[1] / ours[0]
    verdict = "met" if max(time, memory) <= MOST_GROWTH else "MISSED"
    print(
        f"  A row of the long file takes {time:.2f} times the time and {memory:.2f} times the "
        f"memory (target {MOST_GROWTH}: {verdict})"
    )


if __name__ == "__main__":
    main()
