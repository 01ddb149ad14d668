import functools
import importlib.util
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from ssslms.design import PRESETS, Design, load_design
from ssslms.flows.generate import generate

# Between them, every group of ports.
_QUICK = {
    "pins": Design(taps=2, inputs=2, slicer_levels=[-0.5, 0.5], warmup=3),
    "bank": Design(name="Echo_1", taps=3, sample_bits=8, slicer_levels=[-0.5, 0.5], registers=True),
}
# No preset has decisions that are both complex and several to a beat.
_SPECS = [*PRESETS, "wide complex=true samples_per_clock=3 slicer_levels=[-0.5,0.5]"]
_EVERY = [(spec, registers) for spec in _SPECS for registers in ("false", "true")]


@pytest.fixture(
    params=[*_QUICK, *(pytest.param(each, marks=pytest.mark.signoff) for each in _EVERY)],
    ids=lambda each: each if each in _QUICK else f"{each[0]}-registers={each[1]}",
)
def design_with(request):
    """Two small designs; in sign-off each preset too, with and without a bus, and with `keys`."""

    def make(*keys):
        if request.param in _QUICK:
            return _QUICK[request.param]
        (preset, *own), registers = request.param[0].split(), request.param[1]
        return load_design(preset, [*own, f"registers={registers}", *keys])

    return make


@pytest.fixture(scope="session")
def files_of(tmp_path_factory):
    """What `generate` writes for a design, made once for all the tests that only read it."""
    return functools.cache(lambda d: generate(d, output=tmp_path_factory.mktemp("core")).files)


@pytest.fixture
def tool():
    def find(name):
        found = shutil.which(name, path=f"{Path(sys.executable).parent}:{os.environ['PATH']}")
        return found or pytest.skip(f"{name} is missing")

    return find


@pytest.fixture
def icarus(simulator, tmp_path):
    """Compiles and runs some files, and returns what they print."""

    def run(*sources):
        options = {"cwd": tmp_path, "env": simulator("icarus").env, "text": True, "timeout": 300}
        command = ["iverilog", "-g2012", "-o", "sim", *sources]
        built = subprocess.run(command, capture_output=True, **options)
        assert (built.returncode, built.stderr) == (0, "")
        return subprocess.run(["vvp", "sim"], capture_output=True, **options).stdout

    return run


@pytest.fixture
def play_vectors(icarus, tmp_path):
    """Runs the model's vectors on a module `adapter` with the core's ports, around a wrapper.

    The core loses its power-up values, so that it works only if the reset reaches it.
    """

    def play(design, files, adapter, *sources):
        bench = files["testbench"].read_text()
        bench, instances = re.subn(rf"(?m)^  {design.name} (\w+ \()", r"  adapter \1", bench)
        core, blocks = re.subn(r"(?s)initial begin.*?\n  end", "", files["verilog"].read_text())
        assert instances == 1 and blocks
        (tmp_path / "all.v").write_text(core + adapter + bench)
        return icarus("all.v", *sources)

    return play


@pytest.fixture
def litex_wrapper():
    """Imports the generated module."""
    pytest.importorskip("litex")

    def load(files):
        spec = importlib.util.spec_from_file_location("wrapper", files["litex_wrapper"])
        module = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)
        return module

    return load
