import numpy as np
import pytest
from ssslms.common.errors import InputError
from ssslms.design import load_design
from ssslms.design.weights_file import write_weights


def written(folder, preset, *settings):
    design, path = load_design(preset, settings), folder / "weights.csv"
    codes = 7 * np.arange(design.weight_count) - 50
    write_weights(path, design, codes)
    return path, tuple(codes)


@pytest.mark.parametrize(
    ("preset", "settings", "header"),
    [
        ("paper", [], "input,tap,weight,code"),
        ("serdes", [], "input,tap,weight,code,delay,feedback"),
        (
            "radio",
            ["inputs=2", "feedback_taps=3"],
            "input,tap,weight_i,weight_q,code_i,code_q,delay,feedback",
        ),
    ],
)
def test_weights_come_back_in_whatever_order_the_rows_are(tmp_path, preset, settings, header):
    path, codes = written(tmp_path, preset, *settings)
    first, *rows = path.read_text().splitlines()
    assert first == header
    path.write_text("\n".join([first, *rows[::-1]]))
    design = load_design(preset, [*settings, f"initial_weights={path}"])
    assert design.structure.initial_weights == codes


@pytest.mark.parametrize(
    ("source", "reader", "cause"),
    [
        (["radio"], ["equaliser", "taps=48"], "has complex weights"),
        (["equaliser", "taps=48"], ["radio"], "has real weights"),
        (["serdes"], ["equaliser", "taps=24"], "must list taps 0 to 23"),
        (["equaliser", "taps=16"], ["serdes"], "16 weights for 16 taps and 8 of feedback"),
    ],
)
def test_weights_of_another_kind_are_refused(tmp_path, source, reader, cause):
    path, _ = written(tmp_path, *source)
    with pytest.raises(InputError, match=cause):
        load_design(reader[0], [*reader[1:], f"initial_weights={path}"])
