import json
import re

import numpy as np
import pytest
from ssslms.common.errors import InputError
from ssslms.design import Design
from ssslms.flows.power import power
from ssslms.report.power import show
from ssslms.signals import channels, stimuli
from ssslms.synth.power import estimate

pytestmark = pytest.mark.usefixtures("yosys_once")

SMALL = Design(taps=2, sample_bits=6, weight_bits=8)
SETTINGS = ("--set", "taps=2", "--set", "sample_bits=6", "--set", "weight_bits=8")


@pytest.fixture
def files(tmp_path):
    x = stimuli.pam(np.random.default_rng(0), 300)
    np.save(tmp_path / "far <b>.npy", x)
    np.savetxt(tmp_path / "near.txt", channels.through(x, np.array([0.5, -0.25])))
    return {"x": tmp_path / "far <b>.npy", "d": tmp_path / "near.txt"}


def test_the_command_gives_the_keys_that_scripts_rely_on(cli, tmp_path):
    done = cli("power", *SETTINGS, "--samples", 256, "--netlist", "-o", "my out", "--json")
    assert done.returncode == 0, done.stderr
    result = json.loads(done.stdout)
    for part in (result, result["modes"]["lms"], result["modes"]["ssslms"]):
        assert part["toggles_per_sample"] > 100
        blocks = [block["energy_pj_per_sample"] for block in part["blocks"].values()]
        assert sum(blocks) == pytest.approx(part["energy_pj_per_sample"])
    assert result["window"] == [128, 256]
    assert result["energy_pj_per_sample"] == result["steady_state"]["energy_pj_per_sample"]
    folder = tmp_path / "my out"
    assert json.loads((folder / "power.json").read_text()) == result
    assert (folder / "power.html").read_text().count("data:image/png") == 3
    assert "sg13g2_nand2_1 g" in (folder / "ssslms.gates.v").read_text()
    assert (folder / "ssslms.saif").read_text().startswith("(SAIFILE")


@pytest.mark.signoff
def test_a_library_split_over_three_files_gives_the_energy_of_the_whole(cli, test_data, tmp_path):
    whole = next((test_data / "liberty").glob("sg13g2*.lib"))
    head, *cells = re.split(r"(?=\bcell \()", whole.read_text().rstrip().removesuffix("}"))
    options = []
    for n in range(3):
        (tmp_path / f"{n}.lib").write_text("".join([head, *cells[n::3], "}"]))
        options += ["--liberty", f"{n}.lib"]
    done = cli("power", *SETTINGS, "--samples", 64, "--json", *options)
    assert done.returncode == 0, done.stderr
    expected = power(SMALL, samples=64, liberty=whole, output=tmp_path / "whole").to_json()
    assert json.loads(done.stdout)["energy_pj"] == expected["energy_pj"]


def test_a_recording_counts_from_its_start_and_a_cut_is_told(files, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(estimate, "_GATE_CLOCKS", 200_000)
    result = power(SMALL, **files, output=tmp_path)
    assert 16 < result.samples < 300
    assert (result.headline.first, result.headline.end) == (0, result.samples)
    assert result.weights == pytest.approx((0.5, -0.25), abs=0.1)
    show(result)
    assert f"only {result.samples} of 300 samples" in capsys.readouterr().out
    assert "far &lt;b&gt;.npy" in result.files["report"].read_text()


def test_an_fpga_gets_activity_and_no_energy(files, tmp_path, capsys):
    result = power(SMALL, **files, target="ECP5", output=tmp_path)
    figures = result.to_json()
    assert figures["toggles_per_sample"] > 100
    assert 0 < figures["toggle_rates"]["registers"] < 1
    assert figures["energy_pj_per_sample"] is figures["power_mw"] is figures["area_um2"] is None
    assert figures["modes"]["lms"]["energy_pj_per_sample"] is None
    show(result)
    for text in (capsys.readouterr().out, result.files["report"].read_text()):
        assert "No milliwatts for ecp5" in text
        assert " pJ" not in text
        assert " mW" not in text


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"x": "x.wav"}, "--x needs --d"),
        ({"codes": True}, "--codes describes"),
        ({"samples": 3}, "--samples is from 16"),
        ({"channel": "wide"}, "unknown channel 'wide'"),
        ({"pam_spacing": 512}, "fraction of full scale"),
        ({"clock_mhz": float("nan")}, "--clock-mhz"),
        ({"target": "asic"}, "unknown target 'asic'"),
        ({"target": "ice40", "liberty": "a.lib"}, "for --target gates"),
        ({"liberty": __file__}, "not a Liberty file"),
    ],
)
def test_bad_options_are_refused_before_anything_is_written(tmp_path, options, message):
    with pytest.raises(InputError, match=message):
        power(SMALL, output=tmp_path / "out", **options)
    assert not (tmp_path / "out").exists()
