import pytest
from ssslms.common.errors import ToolError
from ssslms.synth.yosys import run_yosys


def test_reads_and_writes_in_a_temp_folder_with_a_space(tmp_path):
    folder = tmp_path / "a b"
    folder.mkdir()
    (folder / "in.v").write_text("module top(input a, output y); assign y = ~a; endmodule")
    log = tmp_path / "run.log"
    text = run_yosys(["read_verilog in.v", "stat", "write_json out.json"], cwd=folder, log=log)
    assert "$not" in (folder / "out.json").read_text()
    assert "$not" in text
    assert log.read_text() == text


def test_a_failure_quotes_the_line_that_matters(tmp_path):
    with pytest.raises(ToolError, match=r"ERROR: File `absent.v' not found.*see .*run\.log"):
        run_yosys(
            "log the error signal\nread_verilog absent.v", cwd=tmp_path, log=tmp_path / "run.log"
        )


@pytest.mark.parametrize("end", ["echo '    thrown Wasm exception' >&2; exit 1", "kill -9 $$"])
def test_the_signs_of_too_little_memory_are_explained(end, monkeypatch, tmp_path):
    monkeypatch.setattr("ssslms.synth.yosys.ready_command", lambda tool: ("sh", "-c", end))
    with pytest.raises(ToolError, match=r"out of memory.*4 GB.*folded.*see .*run\.log"):
        run_yosys("stat", cwd=tmp_path, log=tmp_path / "run.log")


@pytest.mark.signoff
def test_yosys_shows_those_signs_once_it_has_filled_its_memory(tmp_path):
    (tmp_path / "in.v").write_text("module top(output y); assign y = 0; endmodule")
    with pytest.raises(ToolError, match="out of memory"):
        run_yosys(["read_verilog in.v", "add -wire wide 1000000000", "opt_clean"], cwd=tmp_path)
