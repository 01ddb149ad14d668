import pytest
from ssslms.common.errors import ToolError
from ssslms.common.yosys import run_yosys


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
