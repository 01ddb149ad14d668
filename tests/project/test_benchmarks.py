import subprocess
import sys
from pathlib import Path

BENCH = Path(__file__).parents[2] / "bench"


def test_every_benchmark_finds_what_it_imports(tmp_path):
    names = sorted(script.stem for script in BENCH.glob("[!_]*.py"))
    assert names
    script = f"import sys; sys.path.insert(0, sys.argv.pop()); import {', '.join(names)}"
    answer = subprocess.run(
        [sys.executable, "-c", script, BENCH], cwd=tmp_path, capture_output=True, text=True
    )
    assert answer.returncode == 0, answer.stderr
