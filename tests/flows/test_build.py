import json
import os
import re
from functools import partial
from pathlib import Path

import numpy as np
import pytest
import soundfile
from ssslms.common.errors import CheckError, InputError
from ssslms.design import Design, load_design
from ssslms.flows import build, verify
from ssslms.hdl.export import to_verilog

SMALL = ("--set", "taps=2", "--set", "sample_bits=8", "--set", "weight_bits=10")


def test_with_no_simulator_it_builds_and_says_what_did_not_run(ssslms, tmp_path):
    bare = {**os.environ, "PATH": str(tmp_path), "SSSLMS_CACHE_DIR": str(tmp_path / "cache")}
    done = ssslms("build", *SMALL, "--json", "-o", "my core", env=bare)
    assert done.returncode == 0, done.stderr
    stages = json.loads(done.stdout)
    assert not stages["verify"]["ran"] and "passed" not in stages["verify"]
    assert Path(stages["generate"]["verilog"]).is_file()
    assert stages["synth"]["multipliers"] == 5
    assert stages["power"]["modes"]["ssslms"]["toggles_per_sample"] > 0
    page = Path(stages["report"]).read_text()
    assert "regression was not run" in page and "ssslms setup" in page
    assert "data:image/png" in page and not re.search(r'(src|href)="(?!data:|#)', page)


@pytest.mark.usefixtures("undrawn", "yosys_once")
def test_a_failed_regression_fails_the_build_and_its_report(simulator, monkeypatch, tmp_path):
    simulator("icarus")
    design = Design(taps=2, sample_bits=6, weight_bits=8)
    wrong = tmp_path / "wrong.v"
    wrong.write_text(to_verilog(design).replace("~mux_d", "mux_d"))

    def verify_the_wrong_core(design, output, **_):
        return verify.verify(design, verilog=wrong, tests=["freeze"], output=output)

    monkeypatch.setattr(build, "verify", verify_the_wrong_core)
    result = build.build(design, target="gates", output=tmp_path / "out")
    assert "tests failed" in result.complaint
    assert 'class="badge fail"' in result.report.read_text()


def test_a_bad_option_or_a_users_report_stops_it_before_any_work(tmp_path):
    (tmp_path / "report.html").write_text("mine")
    with pytest.raises(InputError, match="unknown target"):
        build.build(Design(), target="ecp6", output=tmp_path)
    with pytest.raises(InputError, match="did not write it"):
        build.build(Design(), output=tmp_path)
    assert [file.read_text() for file in tmp_path.glob("[!.]*")] == ["mine"]


def test_a_design_that_cannot_adapt_gives_no_core_but_still_opens(cli, tmp_path):
    for command in ("generate", "build"):
        done = cli(command, "--set", "lms_period=0", "-o", "out")
        assert done.returncode == 2 and done.stderr.count("cannot adapt") == 1
        assert not list(tmp_path.glob("out/[!.]*"))
    assert "lms_period = 0" in cli("init", "--set", "lms_period=0").stdout


@pytest.fixture
def captures(tmp_path):
    rng = np.random.default_rng(0)
    x = rng.normal(0, 0.05, 3000)
    d = np.convolve(x, np.r_[np.zeros(40), 2.5, -1])[: len(x)] + rng.normal(0, 0.003, len(x))
    soundfile.write(tmp_path / "pair.wav", np.c_[x, d], 48_000)
    return {"x": f"{tmp_path}/pair.wav:0", "d": f"{tmp_path}/pair.wav:1"}


@pytest.mark.usefixtures("undrawn", "yosys_once")
def test_a_preset_is_fitted_to_the_signals_and_checked_on_them(
    simulator, captures, monkeypatch, tmp_path
):
    simulator("icarus")
    monkeypatch.setattr(build, "verify", partial(verify.verify, tests=["own_signals"]))
    given = Design(sample_bits=10, weight_bits=12, weight_access=False)
    result = build.build(
        given, **captures, keep=["sample_bits"], target="gates", output=tmp_path / "out"
    )
    assert result.complaint is None
    fitted = load_design(tmp_path / "out" / "design.toml")
    assert fitted.resolved() == result.design.resolved()
    assert (fitted.architecture, fitted.sample_bits) == ("folded", 10)
    assert fitted.taps < 10 and result.run.frozen_erle_db > 30
    assert {case.name: case.samples for case in result.verify.cases}["own_signals"] == 3000
    page = result.report.read_text()
    assert page.index("does to your signals") < page.index("<h2>Verification")
    assert "pair.wav" in page and json.dumps(result.to_json(), allow_nan=False)


def test_a_design_that_diverges_on_the_signals_gets_the_cure_and_no_verilog(captures, tmp_path):
    wild = Design(taps=256, weight_int_bits=4, input_rms=0.005, architecture="folded")
    with pytest.raises(CheckError, match=r"diverged.*try .*--set (input_rms|mu_lms)="):
        build.build(wild, **captures, fit=False, output=tmp_path / "out")
    assert not list((tmp_path / "out").glob("*.v"))
