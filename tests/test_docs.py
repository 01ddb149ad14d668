"""The manual against the product: its commands run, its links lead somewhere, no key is missing."""

import json
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import soundfile
import typer
from ssslms.cli.main import app
from ssslms.design import PRESETS, Design
from ssslms.hdl.export import to_verilog
from ssslms.signals import links, stimuli

TOP = Path(__file__).parents[1]
PAGES = [TOP / "README.md", *sorted((TOP / "docs").glob("*.md"))]
every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def blocks(page, *languages):
    found = re.findall(r"(?ms)^```(\w+)\n(.*?)^```", page.read_text(encoding="utf-8"))
    return [(language, code) for language, code in found if language in languages]


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", page.read_text(encoding="utf-8"))
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.fixture
def readers_files(tmp_path):
    """Stand-ins for the files that the manual takes its reader to have."""
    rng = np.random.default_rng(1)
    far = rng.normal(0, 0.1, 16_000)
    soundfile.write(tmp_path / "far.wav", far, 8000)
    mic = np.convolve(far, [0] * 50 + [0.4, -0.2, 0.1])[: len(far)] + rng.normal(0, 1e-3, len(far))
    soundfile.write(tmp_path / "mic.wav", mic, 8000)

    sent = stimuli.qam(rng, 40_000, stimuli.PAM4)
    received = links.modulated(sent, 0.6 * links.radio({0: 1, 0.7: 0.3j}, 2), 2)
    received += stimuli.noise_below(rng, received, snr_db=25)
    received.astype(np.complex64).tofile(tmp_path / "capture.sigmf-data")
    about = {"core:datatype": "cf32_le", "core:version": "1.0.0"}
    meta = {"global": about, "captures": [], "annotations": []}
    (tmp_path / "capture.sigmf-meta").write_text(json.dumps(meta))
    for name, values in (("input", received), ("output", 3 * received + np.roll(received, 1))):
        columns = np.c_[values.real, values.imag][:10_000]
        np.savetxt(tmp_path / f"{name}.csv", columns, delimiter=",", header="I,Q", comments="")

    # A pair of lossy lines, from port 1 to 2 and from 3 to 4.
    hertz = np.arange(1, 501) * 40e6
    through = np.exp(-6e-9j * np.pi * hertz - 0.45 * np.sqrt(2e-9j * hertz) - 2e-10 * hertz)
    s = through[:, None, None] * np.kron(np.eye(2), [[0, 1], [1, 0]])
    rows = np.c_[hertz, s.reshape(len(s), -1).view(float)]
    np.savetxt(tmp_path / "backplane.s4p", rows, header="Hz S RI R 50")

    sound = to_verilog(Design(taps=3))
    (tmp_path / "edited.v").write_text(sound.replace("age >= warmup", "age > warmup"))


@pytest.mark.signoff
@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page, "sh", "python")], ids=lambda page: page.name
)
def test_the_examples_run_in_order_from_an_empty_folder(page, tmp_path):
    env = {**os.environ, "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    (tmp_path / "examples").symlink_to(TOP / "examples")
    script = ""
    for language, code in blocks(page, "sh", "python"):
        # A page's Python blocks build on each other.
        script += code * (language == "python")
        command = ["bash", "-ec", code] if language == "sh" else [sys.executable, "-c", script]
        done = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True)
        assert done.returncode == 0, code + done.stderr


def console_commands():
    """Each once, with the output that is shown below it."""
    text = "".join(code for page in PAGES for _, code in blocks(page, "console"))
    shown = (each.partition("\n") for each in re.split(r"(?m)^\$ ", text.replace("\\\n", ""))[1:])
    return {line.partition(" #")[0].strip(): output for line, _, output in shown}


# By their first words, the commands that need more than a folder of files, and what runs them.
RUN_ELSEWHERE = {
    ("make ", "tools/typecheck", ".venv/bin/pytest"): (".ci/run", "make --keep-going demo test"),
    ("ssslms setup", "ssslms signoff"): ("Makefile", "tools/sign_off_presets.py"),
    ("pip install",): ("tools/make-venv", "pip install"),
    ("eval ", "fusesoc "): ("tests/hdl/integration/test_files.py", "def test_fusesoc_runs"),
    ("python examples/litex_soc.py",): ("tests/examples/test_litex_soc.py", "def test_the_bus"),
    ("examples/icebreaker/",): ("tests/examples/test_icebreaker.py", "def test_the_example"),
    ("dask ", "ssslms sweep --vary taps=16,32,64 --scheduler"): (
        "tests/flows/test_sweep.py",
        "def test_24_points_alike",
    ),
}
# One needs a board, and the other would rewrite the lock file.
NOT_RUN = ("iceprog ", "uv pip compile")
RUN_HERE = {
    line: output
    for line, output in console_commands().items()
    if not line.startswith((*NOT_RUN, *(start for starts in RUN_ELSEWHERE for start in starts)))
}


@pytest.mark.parametrize(("file", "text"), RUN_ELSEWHERE.values())
def test_what_runs_the_other_commands_is_there(file, text):
    assert text in (TOP / file).read_text("utf-8")


@pytest.mark.signoff
@pytest.mark.parametrize("line", RUN_HERE)
def test_a_command_on_the_reader_s_files_ends_as_shown(line, readers_files, ssslms):
    program, *words = shlex.split(line.partition(" > ")[0])
    assert program == "ssslms"
    done, shown = ssslms(*words), RUN_HERE[line]
    assert bool(done.returncode) == ("error:" in shown), done.stderr
    for verdict in re.findall(r"(?m)^\w+: \w*", shown):
        assert verdict.strip() in done.stdout + done.stderr


@every_page
def test_every_ssslms_command_is_one_that_the_program_takes(page):
    for _, code in blocks(page, "sh", "console"):
        for line in re.findall(r"(?m)^(?:\$ )?ssslms (?!\d)(.*)", code.replace("\\\n", "")):
            words = shlex.split(line.partition(" > ")[0], comments=True)
            command = typer.main.get_command(app)
            while hasattr(command, "commands"):
                command = command.commands[words.pop(0)]
            assert command.make_context("ssslms", words).args == [], line


@every_page
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#\s]*)#?([^)\s]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_the_manual_has_every_page_key_preset_and_command():
    readme, designs = ((TOP / name).read_text("utf-8") for name in ("README.md", "docs/designs.md"))
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []
    assert [name for name in (*Design.model_fields, *PRESETS) if f"`{name}`" not in designs] == []
    assert [n for n in typer.main.get_command(app).commands if f"`{n}" not in readme] == []
