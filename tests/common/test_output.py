import pytest
from ssslms.common.errors import InputError
from ssslms.common.output import LEDGER, OutputFolder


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
