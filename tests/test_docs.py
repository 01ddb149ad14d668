"""The manual against the product: its commands run, its links lead somewhere, no key is missing."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
import typer
from ssslms.cli.main import app
from ssslms.design import PRESETS, Design

TOP = Path(__file__).parents[1]
PAGES = [TOP / "README.md", *sorted((TOP / "docs").glob("*.md"))]
every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def blocks(page, *languages):
    found = re.findall(r"(?ms)^```(\w+)\n(.*?)^```", page.read_text(encoding="utf-8"))
    return [(language, code) for language, code in found if language in languages]


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", page.read_text(encoding="utf-8"))
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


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
