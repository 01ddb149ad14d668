"""What the swarm benchmarks share. Import it first: it sets up the process."""

import os
import tempfile
import time

# An empty cache shows the cost of compiling. One BLAS thread keeps CPU time fair to the peers.
SCRATCH = tempfile.TemporaryDirectory()
os.environ["NUMBA_CACHE_DIR"] = SCRATCH.name
os.environ["OPENBLAS_NUM_THREADS"] = "1"
os.chdir(SCRATCH.name)  # pyswarms writes a log file wherever it is imported


def cpu_seconds(job):
    start = time.process_time()
    outcome = job()
    return time.process_time() - start, outcome


def target(met, text):
    return f"target {text}: {'met' if met else 'MISSED'}"
