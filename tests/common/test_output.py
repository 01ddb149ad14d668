import json
import subprocess
import sys
from pathlib import Path

import pytest
from ssslms.common.errors import InputError
from ssslms.common.ledger import LEDGER, sha256
from ssslms.common.output import BACKUP, CoreFolder, OutputFolder, ResultFolder


def write(root, owner, files, inputs=()):
    with OutputFolder(root, owner, inputs) as folder:
        for name, text in files.items():
            folder.file(name).write_text(text)


def contents(root):
    files = [p for p in root.rglob("*") if p.is_file() and not p.name.startswith(LEDGER)]
    return {p.relative_to(root).as_posix(): p.read_text() for p in files}


def test_a_rerun_replaces_its_own_files_and_no_others(tmp_path):
    write(tmp_path, "run", {"a": "1", "sub/stale": "1"})
    write(tmp_path, "synth", {"b": "1"})
    (tmp_path / "mine").write_text("1")
    write(tmp_path, "run", {"a": "2"})
    assert contents(tmp_path) == {"a": "2", "b": "1", "mine": "1"}


@pytest.mark.parametrize(
    ("name", "message"), [("mine", "did not write"), ("mine/a", "not a folder")]
)
def test_a_user_s_file_is_never_overwritten(tmp_path, name, message):
    (tmp_path / "mine").write_text("1")
    with pytest.raises(InputError, match=message):
        write(tmp_path, "run", {"first": "2", name: "2"})
    assert contents(tmp_path) == {"mine": "1"}


def test_an_input_is_neither_replaced_nor_removed(tmp_path):
    write(tmp_path, "run", {"a": "1"})
    with pytest.raises(InputError, match="is an input"):
        write(tmp_path, "run", {"a": "2"}, inputs=[tmp_path / "a"])
    write(tmp_path, "run", {"b": "2"}, inputs=[tmp_path / "a"])
    assert contents(tmp_path) == {"a": "1", "b": "2"}


@pytest.mark.parametrize(("withdraw", "kept"), [(False, {"a": "1"}), (True, {})])
def test_a_failure_publishes_only_logs(tmp_path, withdraw, kept):
    write(tmp_path, "run", {"a": "1"})
    with pytest.raises(KeyboardInterrupt), OutputFolder(tmp_path, "run") as folder:
        if withdraw:
            folder.withdraw()
        folder.file("a").write_text("half")
        folder.file("tool.log").write_text("why")
        (folder.scratch / "junk.log").write_text("")
        raise KeyboardInterrupt
    assert contents(tmp_path) == {**kept, "tool.log": "why"}


def test_a_damaged_ledger_is_reported(tmp_path):
    (tmp_path / LEDGER).write_text("{")
    with pytest.raises(InputError, match="damaged"):
        write(tmp_path, "run", {"a": "1"})


def generate(root, core, verilog):
    with CoreFolder(root, core, verilog) as folder:
        folder.write(f"{core}.v", verilog)


def results(root, owner, core, files, verilog=None):
    with ResultFolder(root, owner, core, verilog=verilog and sha256(verilog)) as folder:
        for name, text in files.items():
            folder.file(name).write_text(text)


def test_an_edited_file_is_neither_replaced_nor_removed(tmp_path):
    write(tmp_path, "run", {"a": "1", "b": "1"})
    (tmp_path / "a").write_text("edited")
    with pytest.raises(InputError, match="has been edited"):
        write(tmp_path, "run", {"b": "2", "a": "2"})
    assert contents(tmp_path) == {"a": "edited", "b": "1"}
    write(tmp_path, "run", {"b": "2"})
    assert contents(tmp_path) == {"a": "edited", "b": "2"}
    (tmp_path / "a").unlink()
    write(tmp_path, "run", {"a": "3"})
    assert contents(tmp_path) == {"a": "3"}


def test_a_file_that_is_edited_during_the_run_is_kept(tmp_path):
    write(tmp_path, "run", {"a": "1"})
    with pytest.raises(InputError, match="edited"), OutputFolder(tmp_path, "run") as folder:
        folder.file("a").write_text("2")
        (tmp_path / "a").write_text("edited")
    assert contents(tmp_path) == {"a": "edited"}


def test_a_link_in_place_of_our_file_is_the_user_s(tmp_path):
    write(tmp_path, "run", {"a": "1"})
    (tmp_path / "a").rename(tmp_path / "moved")
    (tmp_path / "a").symlink_to("moved")
    write(tmp_path, "run", {})
    assert (tmp_path / "a").is_symlink()


def test_a_name_that_another_core_or_command_has_is_refused(tmp_path):
    with CoreFolder(tmp_path, "a", "core") as folder:
        folder.write("a_tb.v", "bench")
    with pytest.raises(InputError, match="for the core a:"):
        generate(tmp_path, "a_tb", "core")
    with pytest.raises(InputError, match="`ssslms generate`"):
        results(tmp_path, "power", "a", {"a_tb.v": "x"})
    assert contents(tmp_path) == {"a_tb.v": "bench"}


def test_each_further_core_has_a_folder_for_its_results_and_keeps_to_it(tmp_path):
    results(tmp_path, "run", "left", {"a": "left"})
    results(tmp_path, "verify", "right", {"b": "right"})
    assert contents(tmp_path) == {"a": "left", "right/b": "right"}
    (tmp_path / "a").unlink()
    results(tmp_path, "verify", "right", {"b": "again"})
    assert contents(tmp_path) == {"right/b": "again"}


def test_two_cores_at_work_at_once_keep_apart(tmp_path):
    with ResultFolder(tmp_path, "run", "left") as folder:
        folder.file("a").write_text("left")
        results(tmp_path, "run", "right", {"a": "right"})
    assert contents(tmp_path) == {"a": "left", "right/a": "right"}


def test_evidence_goes_with_its_core_and_nothing_else_does(tmp_path):
    results(tmp_path, "verify", "left", {"xml": "1", "deep/log": "1", "notes": "1"}, "old")
    results(tmp_path, "verify", "right", {"xml": "1"}, "old")
    results(tmp_path, "run", "left", {"weights": "1"})
    (tmp_path / "notes").write_text("edited")
    generate(tmp_path, "left", "old")
    assert {"xml", "deep/log"} < contents(tmp_path).keys()
    generate(tmp_path, "left", "new")
    assert contents(tmp_path).keys() == {"left.v", "right/xml", "weights", "notes"}
    assert not (tmp_path / "deep").exists()


def test_a_crash_while_files_move_leaves_them_ours(tmp_path, monkeypatch):
    write(tmp_path, "run", {"a": "1", "b": "1"})
    move = Path.replace
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(
            Path, "replace", lambda old, new: 1 / 0 if new.name == "b" else move(old, new)
        )
        write(tmp_path, "run", {"a": "2", "b": "2"})
    assert contents(tmp_path) == {"a": "2", "b": "1"}
    write(tmp_path, "run", {"a": "3", "b": "3"})
    assert contents(tmp_path) == {"a": "3", "b": "3"}


def test_a_killed_run_s_work_is_cleared_and_a_live_one_s_is_not(tmp_path):
    script = f"""
from ssslms.common.output import OutputFolder
with OutputFolder({str(tmp_path)!r}, "synth") as folder:
    folder.file("half").write_text("1")
    print(flush=True)
    input()
"""
    (tmp_path / ".unfinished-chapters").mkdir()
    (tmp_path / ".unfinished-chapters/one").write_text("mine")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-P", "-c", script], **pipes) as other:
        other.stdout.readline()
        write(tmp_path, "run", {"a": "1"})
        assert list(tmp_path.rglob("half"))
        other.kill()
    write(tmp_path, "run", {"a": "2"})
    assert contents(tmp_path) == {"a": "2", ".unfinished-chapters/one": "mine"}


def test_what_a_ledger_with_no_hashes_lists_is_backed_up_before_it_goes(tmp_path):
    owners = {"left.v": "generate", "left.core": "generate", "report.html": "build", "w": "run"}
    (tmp_path / LEDGER).write_text(json.dumps(owners))
    for name in owners:
        (tmp_path / name).write_text("perhaps edited")
    before = contents(tmp_path)
    generate(tmp_path, "right", "new")
    assert contents(tmp_path) == before | {"right.v": "new"}
    generate(tmp_path, "left", "new")
    results(tmp_path, "run", "left", {"w": "new"})
    kept = {f"{BACKUP}/1/{name}": text for name, text in before.items()}
    assert contents(tmp_path) == kept | dict.fromkeys(("left.v", "right.v", "w"), "new")
