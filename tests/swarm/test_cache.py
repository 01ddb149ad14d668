import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

TOP = Path(__file__).parents[2]
SCRIPT = """
import os, ssslms.swarm
from ssslms.swarm.engine.search import _epochs
assert ssslms.swarm.__file__.startswith(os.getcwd())
problem = ssslms.swarm.Problem("iir:0,1", [1, 0, 0], [1, 0.5, 0.25])
run = ssslms.swarm.search(problem, "pso", [[0, 0], [2, -1], [1, 1]], rng=0)
kernels = (_epochs, problem.structure.fitness)
print(run.fitness, sum(len(kernel.compiled.stats.cache_misses) for kernel in kernels))
"""


@pytest.mark.signoff
@pytest.mark.skipif(sys.platform != "linux", reason="sets the user's cache as Linux does")
def test_an_install_that_cannot_be_written_to_caches_for_the_user_or_not_at_all(tmp_path):
    package = tmp_path / "ssslms"
    for folder in ("common", "swarm"):
        shutil.copytree(TOP / folder, package / folder, ignore=shutil.ignore_patterns("__py*"))
    # A file in the place of each cache folder stops even root from writing there.
    for marker in list(package.rglob("__init__.py")):
        marker.with_name("__pycache__").touch()
    (tmp_path / "blocked").touch()

    def run(cache):
        environment = os.environ | {"XDG_CACHE_HOME": str(tmp_path / cache)}
        environment.pop("NUMBA_CACHE_DIR", None)
        command = [sys.executable, "-c", SCRIPT]
        return subprocess.check_output(command, cwd=tmp_path, env=environment, text=True).split()

    fitness, compiled = run("cache")
    assert compiled == "2"
    assert run("cache") == [fitness, "0"]
    assert run("blocked") == [fitness, "2"]
