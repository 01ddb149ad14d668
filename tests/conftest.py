import functools
import gc
import io
import os
import subprocess
import sys
import warnings
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path

import pytest
from hypothesis import settings
from matplotlib.figure import Figure
from ssslms.cli import main
from ssslms.sim.tools import find_simulator
from ssslms.synth import yosys

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

# Numba, Amaranth and the imports make millions of lasting objects, which the collector would
# otherwise go through again and again.
gc.set_threshold(100_000)


@pytest.fixture(scope="session")
def test_data():
    """The folder of public test data; skips the test where there is none."""
    folder = os.environ.get("SSSLMS_TEST_DATA")
    if not folder:
        pytest.skip("SSSLMS_TEST_DATA is not set")
    return Path(folder)


@pytest.fixture
def ssslms(tmp_path):
    """Runs the installed command in an empty folder, as a user would."""

    def run(*arguments, **options):
        command = [Path(sys.executable).with_name("ssslms"), *map(str, arguments)]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, **options)

    return run


@pytest.fixture
def cli(tmp_path):
    """Like `ssslms`, but in this process, which saves two seconds of imports a call."""

    def run(*arguments):
        command = ["ssslms", *map(str, arguments)]
        with (
            pytest.MonkeyPatch.context() as patch,
            redirect_stdout(io.StringIO()) as out,
            redirect_stderr(io.StringIO()) as err,
            warnings.catch_warnings(record=True) as warned,
            pytest.raises(SystemExit) as end,
        ):
            for hidden in (DeprecationWarning, ResourceWarning):
                warnings.simplefilter("ignore", hidden)
            patch.chdir(tmp_path)
            patch.setattr(sys, "argv", command)
            patch.setattr(main, "supervise", lambda work: work())
            main.main()
        # A user would see the warnings on stderr too.
        said = err.getvalue() + "".join(f"{warning.message}\n" for warning in warned)
        return subprocess.CompletedProcess(command, end.value.code or 0, out.getvalue(), said)

    return run


@pytest.fixture(scope="session")
def simulator():
    """Finds a simulator by name. Without it the test skips, or fails under `make test`."""

    def find(name):
        found = find_simulator(name)
        if found is None:
            required = os.environ.get("SSSLMS_REQUIRE_SIMULATORS") == "1"
            (pytest.fail if required else pytest.skip)(f"{name} is missing: run `ssslms setup`")
        return found

    return functools.cache(find)


@pytest.fixture
def undrawn(monkeypatch):
    """Plots are made but not rendered, for a test that looks at none."""
    monkeypatch.setattr(Figure, "savefig", lambda figure, file, **_: file.write(b"undrawn"))


@pytest.fixture(scope="session")
def yosys_outputs():
    return {}


@pytest.fixture
def yosys_once(monkeypatch, yosys_outputs):
    """Given the same script and files again, Yosys is not run: its earlier files are written."""
    run_logged = yosys.run_logged

    def files(folder):
        return tuple((path.name, path.read_bytes()) for path in sorted(folder.iterdir()))

    def run(command, *, cwd, **options):
        if (given := files(cwd)) not in yosys_outputs:
            yosys_outputs[given] = run_logged(command, cwd=cwd, **options), files(cwd)
        status, written = yosys_outputs[given]
        for name, content in written:
            (cwd / name).write_bytes(content)
        return status

    monkeypatch.setattr(yosys, "run_logged", run)
