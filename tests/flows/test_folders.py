"""What the commands do to a folder that holds other cores, and files of the user's."""

import json
import shutil
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from ssslms.common.errors import InputError
from ssslms.common.ledger import LEDGER, sha256
from ssslms.design import Design, load_design
from ssslms.flows.build import build
from ssslms.flows.generate import generate
from ssslms.flows.power import power
from ssslms.flows.run import run
from ssslms.flows.signoff import signoff
from ssslms.flows.swarm_identify import identify_files
from ssslms.flows.sweep import sweep
from ssslms.flows.synth import synth
from ssslms.flows.tune import tune
from ssslms.flows.verify import verify

pytestmark = pytest.mark.usefixtures("undrawn", "yosys_once")

LEFT = Design(name="left", taps=2, sample_bits=8, weight_bits=10)
RIGHT = LEFT.replace(name="right")
ONLY_QUALITY = ["energy", "area", "fmax"]

# Each command, quickly, and one file that it writes.
COMMANDS = {
    "left.json": lambda design, out, _: generate(design, output=out),
    "weights.csv": lambda design, out, at: run(design, at / "x.npy", at / "d.npy", output=out),
    "tuned.toml": lambda design, out, at: tune(
        design, channel=at / "h.npy", effort=0.02, output=out
    ),
    "sweep.csv": lambda design, out, _: sweep(design, ["taps=2"], skip=ONLY_QUALITY, output=out),
    "verify.xml": lambda design, out, _: verify(design, tests=["silence"], output=out),
    "synth/gates/result.json": lambda design, out, _: synth(design, target="gates", output=out),
    "power.json": lambda design, out, _: power(design, samples=16, output=out),
    "signoff.json": lambda design, out, _: signoff(design, only=["designs"], designs=1, output=out),
}


@pytest.fixture(autouse=True)
def random_designs_pass(monkeypatch):
    """Here only the files of a sign-off matter."""
    monkeypatch.setattr("ssslms.signoff.random_designs.check.check_design", lambda *_: (1, None))


@pytest.fixture
def signals(tmp_path):
    x = np.random.default_rng(0).uniform(-0.5, 0.5, 2000)
    for name, values in {"x": x, "d": x / 2, "h": [0.5, 0.25]}.items():
        np.save(tmp_path / f"{name}.npy", values)
    return tmp_path


def contents(root):
    files = [p for p in root.rglob("*") if p.is_file() and not p.name.startswith(LEDGER)]
    return {p.relative_to(root).as_posix(): p.read_bytes() for p in files}


@pytest.mark.parametrize("name", COMMANDS)
def test_a_command_spares_another_core_s_files_its_inputs_and_edits(name, signals, simulator):
    simulator("icarus")
    command, out = COMMANDS[name], signals / "ip"
    command(LEFT, out, signals)
    left = contents(out)
    command(RIGHT, out, signals)
    both = contents(out)
    assert name in left and left.items() < both.items()
    assert {file.replace("left", "right") for file in left} == {
        file.removeprefix("right/") for file in both.keys() - left.keys()
    }

    with pytest.raises(InputError, match="is an input"):
        command(LEFT.replace(taps=3).read_from(out / name), out, signals)
    (out / name).write_text("edited")
    with pytest.raises(InputError, match="has been edited"):
        command(LEFT, out, signals)
    assert contents(out) == both | {name: b"edited"}


def test_run_keeps_the_weights_that_it_started_from(cli, signals):
    out = signals / "out"
    run(LEFT, signals / "x.npy", signals / "d.npy", output=out)
    before = contents(out)
    (signals / "d.toml").write_text('name = "left"\ntaps = 2\ninitial_weights = "out/weights.csv"')
    done = cli("run", "d.toml", "--x", "x.npy", "--d", "d.npy", "-o", "out")
    assert done.returncode == 2 and "weights.csv is an input" in done.stderr
    assert contents(out) == before


def test_a_tuned_design_is_not_replaced_by_tuning_it_again(signals):
    tuned = COMMANDS["tuned.toml"](LEFT, signals, signals).design_file
    with pytest.raises(InputError, match="is an input"):
        COMMANDS["tuned.toml"](load_design(tuned), signals, signals)


def test_an_edited_model_is_kept(signals):
    files = signals / "x.npy", signals / "d.npy"
    identify_files(*files, "fir:1", signals).files["model"].write_text("edited")
    with pytest.raises(InputError, match="has been edited"):
        identify_files(*files, "fir:1", signals)


def test_evidence_names_its_core_and_goes_when_that_does(signals, simulator):
    simulator("icarus")
    out = signals / "b"
    COMMANDS["weights.csv"](LEFT, out, signals)
    lasting = contents(out).keys() | {
        path.relative_to(out).as_posix() for path in generate(LEFT, output=out).files.values()
    }
    build(LEFT, target="gates", output=out)
    COMMANDS["signoff.json"](LEFT, out, signals)
    built, digest = contents(out), sha256(out / "left.v")
    records = ["power-design.toml", "synth/gates/design.toml", "signoff/design.toml"]
    for name in ("report.html", "verify.xml", *records):
        assert digest.encode() in built[name], name
    assert all(load_design(out / name).resolved() == LEFT.resolved() for name in records)
    design = ElementTree.parse(out / "verify.xml").find(".//property[@name='design']")
    assert json.loads(design.get("value")) == LEFT.resolved()

    generate(LEFT, output=out, clock_mhz=5)
    generate(RIGHT, output=out)
    assert built.keys() < contents(out).keys()
    generate(LEFT.replace(taps=5), output=out)
    assert {name for name in contents(out) if "right" not in name} == lasting


def test_a_design_file_among_the_evidence_outlives_it(tmp_path):
    synth(LEFT, target="gates", output=tmp_path)
    record = tmp_path / "synth/gates/design.toml"
    generate(load_design(record, ["taps=3"]), output=tmp_path)
    assert list(record.parent.iterdir()) == [record]


def test_a_folder_of_the_first_release_is_used_and_nothing_in_it_is_lost(tmp_path):
    shutil.copy(Path(__file__).with_name("ledger-0.1.0.json"), tmp_path / LEDGER)
    listed = json.loads((tmp_path / LEDGER).read_text())
    for name in listed:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(name)
    for part in ("files", "scratch"):
        (tmp_path / ".unfinished-a1b2c3d4" / part).mkdir(parents=True)
    assert "module left" in generate(LEFT, output=tmp_path).verilog.read_text()
    assert not (tmp_path / "report.html").exists() and not list(tmp_path.glob(".unfinished-*"))
    assert contents(tmp_path / "ssslms-backup/1") == {name: name.encode() for name in listed}
