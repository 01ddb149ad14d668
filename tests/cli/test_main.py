import json
import subprocess
import sys

import pytest
from ssslms.cli import main
from ssslms.common.errors import CheckError, InputError, ToolError


def test_version(ssslms):
    assert ssslms("--version").stdout.startswith("ssslms 0.")


def test_an_unknown_command_is_bad_input(ssslms):
    assert ssslms("frobnicate").returncode == 2


def test_help_needs_no_heavy_library():
    script = "import sys, ssslms.cli.main; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-P", "-c", script], text=True).split()
    assert not {"amaranth", "cocotb", "matplotlib", "numba", "numpy", "scipy"} & set(loaded)


@pytest.mark.parametrize(
    ("kind", "code"), [(CheckError, 1), (InputError, 2), (ToolError, 2), (OSError, 2)]
)
def test_an_expected_failure_is_one_line_and_an_exit_code(monkeypatch, capsys, kind, code):
    def fail():
        raise kind("the cause")

    monkeypatch.setattr(main, "app", fail)
    monkeypatch.setattr(main, "supervise", lambda command: command())
    with pytest.raises(SystemExit) as stop:
        main.main()
    assert stop.value.code == code
    assert capsys.readouterr() == ("", "error: the cause\n")


def test_setup_lists_the_tools(ssslms, simulator):
    present = {name: simulator(name).version for name in ("icarus", "verilator")}
    answer = ssslms("setup", "--json")
    versions = {tool["name"]: tool["version"] for tool in json.loads(answer.stdout)["tools"]}
    assert answer.returncode == 0
    assert present.items() < versions.items()
