import json

import numpy as np
import pytest
from ssslms.design import Design, load_design
from ssslms.flows.tune import tune

QUICK = ("--set", "taps=8", "--effort", 0.02)


@pytest.fixture
def channel(tmp_path):
    np.savetxt(tmp_path / "my channel.txt", [0.1, 0.4, -0.2])
    return tmp_path / "my channel.txt"


def test_writes_the_design_that_it_judged(cli, tmp_path, channel):
    done = cli("tune", "--channel", channel, "--misalignment", -30, *QUICK, "--json")
    assert done.returncode == 0, done.stderr
    result = json.loads(done.stdout)
    assert result["after"]["samples_to_goal"] < result["before"]["samples_to_goal"]
    assert {"+6 dB", "-6 dB"} <= set(result["after"]["conditions"])
    written = load_design(result["design_file"]).resolved()
    assert {key: written[key] for key in result["changes"]} == result["changes"]
    assert (tmp_path / "build/ssslms/tune.png").read_bytes().startswith(b"\x89PNG")


def test_an_unreachable_goal_fails_and_says_so_in_the_file(cli, tmp_path, channel):
    done = cli("tune", "--channel", channel, "--snr", 20, "--erle", 35, *QUICK)
    assert done.returncode == 1
    assert "an ERLE of 35 dB was not reached" in done.stderr
    assert "best fixed filter" in done.stdout
    assert "GOAL NOT MET" in (tmp_path / "build/ssslms/tuned.toml").read_text()


def test_no_design_is_written_if_none_is_stable(tmp_path, channel):
    design = Design(taps=8, update="lms", mu_lms=0.9)
    result = tune(design, channel=channel, keep=["mu_lms"], effort=0.02, output=tmp_path)
    assert not result.met
    assert result.design_file is None
    assert not (tmp_path / "tuned.toml").exists()
