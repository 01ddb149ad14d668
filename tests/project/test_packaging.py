import shutil
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

TOP = Path(__file__).parents[2]
PROJECT = tomllib.loads((TOP / "pyproject.toml").read_text())


def test_the_wheel_holds_every_source_file_and_only_our_namespace(tmp_path):
    source = tmp_path / "a checkout"
    litter = shutil.ignore_patterns(".*", "__pycache__", "*.egg-info", "build", "dist")
    shutil.copytree(TOP, source, ignore=litter)
    expected = {
        f"ssslms/{path.relative_to(source).as_posix()}"
        for marker in source.glob("*/py.typed")
        for path in marker.parent.rglob("*")
        if path.is_file()
    }
    build = [sys.executable, "-P", "-m", "build", "--wheel", "--no-isolation", "-o", tmp_path]
    answer = subprocess.run([*build, source], capture_output=True, text=True)
    assert answer.returncode == 0, answer.stdout + answer.stderr
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        packed = {name for name in wheel.namelist() if ".dist-info/" not in name}
    assert "ssslms/report/base.html.j2" in packed
    assert packed == expected


def test_the_lock_file_satisfies_pyproject():
    pins = map(Requirement, (TOP / "requirements.lock").read_text().splitlines())
    locked = {canonicalize_name(pin.name): next(iter(pin.specifier)).version for pin in pins}
    extras = PROJECT["project"]["optional-dependencies"].values()
    groups = [PROJECT["build-system"]["requires"], PROJECT["project"]["dependencies"], *extras]
    for wanted in (Requirement(line) for group in groups for line in group):
        name = canonicalize_name(wanted.name)
        if name != "ssslms":
            assert name in locked and locked[name] in wanted.specifier, f"relock for {wanted}"


def test_folders_import_only_what_the_layout_allows():
    script = "import sys, importlinter.cli as cli; sys.exit(cli.lint_imports(no_cache=True))"
    answer = subprocess.run(
        [sys.executable, "-P", "-c", script], cwd=TOP, capture_output=True, text=True
    )
    assert answer.returncode == 0, answer.stdout + answer.stderr
    assert " 0 broken" in answer.stdout
