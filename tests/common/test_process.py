import os
import select
import subprocess

import pytest
from ssslms.common.errors import ToolError
from ssslms.common.process import run_logged, telling_line
from ssslms.synth.yowasp import ready_command


def test_both_streams_go_to_the_log(tmp_path):
    log = tmp_path / "tool.log"
    script = "echo start; echo 'ERROR: no top' >&2; echo end; exit 3"
    assert run_logged(["sh", "-c", script], log=log, cwd=tmp_path) == 3
    assert telling_line(log) == "ERROR: no top"


def test_a_timeout_stops_grandchildren_too(tmp_path):
    os.mkfifo(tmp_path / "alive")
    alive = os.open(tmp_path / "alive", os.O_RDONLY | os.O_NONBLOCK)
    script = "(echo up; sleep 60) > alive & wait"
    with pytest.raises(subprocess.TimeoutExpired):
        run_logged(["sh", "-c", script], log=tmp_path / "log", cwd=tmp_path, timeout=1)
    assert os.read(alive, 10) == b"up\n"
    assert select.select([alive], [], [], 10)[0], "the pipe is still held open"
    os.close(alive)


def test_a_missing_yowasp_tool_names_its_package():
    with pytest.raises(ToolError, match="yowasp-nextpnr-none"):
        ready_command("nextpnr-none")
