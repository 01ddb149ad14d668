"""Time and memory of `ssslms run` on WAV files, as the recording grows tenfold."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import soundfile
from ssslms.signals import channels, stimuli

PIECE = 100_000
SIZES = (PIECE, 10 * PIECE, 100 * PIECE, 1000 * PIECE)
MOST_TIME, MOST_MEMORY = 11, 1.05


def write_recording(path, samples):
    rng = np.random.default_rng(1)
    response = channels.sparse(rng, 64)
    x = stimuli.pam(rng, PIECE)
    # Each piece ends in silence, so that the echo does not run over the joins.
    x[-64:] = 0
    piece = np.column_stack([x, channels.received(rng, x, response, 40)])
    with soundfile.SoundFile(path, "w", 48000, 2, "PCM_16") as file:
        for _ in range(samples // PIECE):
            file.write(piece)


def measure(folder):
    """CPU seconds and peak resident megabytes of one command."""
    command = [
        Path(sys.executable).with_name("ssslms"),
        "run",
        "--x",
        "in.wav:0",
        "--d",
        "in.wav:1",
    ]
    child = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit("ssslms run failed")
    unit = 1 if sys.platform == "darwin" else 1024
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss * unit / 1e6


def main():
    print("ssslms run on WAV input, preset paper; each row's baseline is the row above")
    print(f"{'samples':>12} {'CPU s':>7} {'ratio':>6} {'peak MB':>8} {'ratio':>6}")
    met, before = True, None
    with tempfile.TemporaryDirectory() as folder:
        for samples in SIZES:
            write_recording(Path(folder, "in.wav"), samples)
            if before is None:
                measure(folder)  # compiles the model, if it is not in the cache
            seconds, megabytes = now = measure(folder)
            time_ratio, memory_ratio = np.divide(now, before or now)
            met &= time_ratio <= MOST_TIME and memory_ratio <= MOST_MEMORY
            print(
                f"{samples:12,} {seconds:7.2f} {time_ratio:6.1f} {megabytes:8.0f} "
                f"{memory_ratio:6.2f}"
            )
            before = now
    verdict = "met" if met else "MISSED"
    print(f"target: at most {MOST_TIME}x the time and {MOST_MEMORY}x the memory: {verdict}")


if __name__ == "__main__":
    main()
