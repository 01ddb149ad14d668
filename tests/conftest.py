import functools
import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings
from ssslms.sim.tools import find_simulator

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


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
