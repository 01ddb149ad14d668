"""Every command that reads signals takes volts and coded words."""

import json
import shlex

import numpy as np
import pytest
from ssslms.design import Design
from ssslms.flows.sweep import sweep
from ssslms.hdl.export import to_verilog
from ssslms.signals.coding import Coding

WORDS = ["--x", "words.txt:x", "--d", "words.txt:d", "--codes", "--offset-binary", "--radix", "hex"]
VOLTS = ["--x", "volts.csv:x", "--d", "volts.csv:d"]
SMALL = ["--set", "taps=2"]


@pytest.fixture(autouse=True)
def captures(tmp_path):
    x = np.random.default_rng(0).integers(-900, 900, 2000) * 2
    codes = np.column_stack([x, x // 2])
    np.savetxt(tmp_path / "volts.csv", codes / 2048 * 5, delimiter=",", header="x,d")
    np.savetxt(tmp_path / "words.txt", codes + 2048, "%03X", header="x d")


def test_run_finds_the_same_weights_from_volts_and_from_words(cli, tmp_path):
    volts = cli("run", *SMALL, *VOLTS, "--full-scale", "auto", "-o", "v", "--json")
    assert json.loads(volts.stdout)["full_scale"] == 5 and "auto chose 5" in volts.stderr
    assert cli("run", *SMALL, *WORDS, "-o", "w").returncode == 0
    assert (tmp_path / "v/weights.csv").read_text() == (tmp_path / "w/weights.csv").read_text()
    in_volts, in_codes = (
        np.loadtxt(tmp_path / folder / "output.csv", delimiter=",", skiprows=1) for folder in "vw"
    )
    assert np.array_equal(in_volts, in_codes / 2048 * 5)


@pytest.mark.parametrize(
    "command", [["power"], ["tune"], ["init"], ["build"], ["sweep", "--vary", "taps=2"], ["verify"]]
)
def test_the_options_reach_the_reader(cli, command):
    assert "is outside [-3, 3]" in cli(*command, *VOLTS, "--full-scale", "3").stderr
    narrow = cli(*command, *WORDS[:-1], "oct")
    assert "is not an octal word" in narrow.stderr and narrow.returncode == 2


def test_swarm_takes_words(cli):
    done = cli("swarm", "identify", *WORDS, "--sample-bits", 12, "--model", "fir:0", "--json")
    assert json.loads(done.stdout)["b"] == pytest.approx([0.5])


def test_a_rerun_of_verify_reads_the_signals_alike(cli, simulator, tmp_path):
    good = to_verilog(Design(taps=2))
    (tmp_path / "core.v").write_text(good.replace(" + ", " - "))
    options = ["--sim", simulator("icarus").name, "--verilog", "core.v", "--test", "own_signals"]
    done = cli("verify", *SMALL, *WORDS, *options, "--json")
    assert done.returncode == 1 and shlex.join(WORDS) in done.stdout


def test_a_sweep_resumes_only_at_the_same_full_scale(tmp_path):
    def reused(full_scale):
        files = {name: f"{tmp_path}/volts.csv:{name}" for name in "xd"}
        options = {"skip": ["energy", "area", "fmax"], "jobs": 1, "output": tmp_path / "out"}
        coding = Coding(full_scale=full_scale)
        return sweep(Design(), {"taps": [2]}, coding=coding, **files, **options).reused

    assert [reused(5), reused("auto"), reused(10)] == [0, 1, 0]
