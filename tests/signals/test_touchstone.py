import sys

import numpy as np
import pytest
from ssslms.common.errors import InputError, ToolError
from ssslms.signals.touchstone import parse_baud, read_pulse

BAUD, CORNER = 1e9, 0.2e9
FREQUENCIES = np.arange(1, 1001) * 2e7
# A delay of 12.3 symbols, and one pole.
GAIN = np.exp(-2j * np.pi * FREQUENCIES * 12.3 / BAUD) / (1 + 1j * FREQUENCIES / CORNER)


def written(folder, ports, paths):
    s = np.zeros((len(GAIN), ports, ports), complex)
    for (source, sink), share in paths.items():
        s[:, sink - 1, source - 1] = share * GAIN
    # Only a two-port file runs down its columns.
    values = (s.mT if ports == 2 else s).reshape(len(s), -1).view(float)
    path = folder / f"line.S{ports}P"
    np.savetxt(path, np.column_stack([FREQUENCIES, values]), header="Hz S RI R 50")
    return path


@pytest.mark.parametrize(
    ("ports", "paths", "spacing", "sign"),
    [
        (2, {(1, 2): 1}, 1, 1),
        (2, {(1, 2): -1}, 2, -1),
        (4, {(1, 2): 0.9, (3, 4): 0.9, (1, 4): -0.1, (3, 2): -0.1}, 3, 1),
        (4, {(1, 3): 1, (2, 4): 1}, 1, 1),
    ],
)
def test_one_pole_gives_its_exponential_from_the_peak_on(tmp_path, ports, paths, spacing, sign):
    response = sign * read_pulse(written(tmp_path, ports, paths), BAUD, spacing).response
    decay, peak = np.exp(-2 * np.pi * CORNER / BAUD), response.argmax()
    wanted = (1 - decay) * decay ** (np.arange(4 * spacing) / spacing)
    assert peak <= 2 * spacing and peak % spacing == 0
    np.testing.assert_allclose(response[peak : peak + 4 * spacing], wanted, atol=0.015)


def test_the_backplanes_lose_what_they_are_known_to(test_data):
    for name, loss_db in (("b12", 14), ("t20", 30)):
        pulse = read_pulse(test_data / "links" / f"{name}.s4p", 10.3125e9)
        assert (round(pulse.nyquist_loss_db), pulse.ports) == (loss_db, "ports 1 and 3 to 2 and 4")


def test_a_baud_rate_may_have_a_unit():
    assert {parse_baud(text) for text in ("2.5G", "2500 MBd", "2.5e9", 2.5e9)} == {2.5e9}
    with pytest.raises(InputError, match="symbols a second"):
        parse_baud("fast")


def test_faults_are_named(tmp_path, monkeypatch):
    path = written(tmp_path, 2, {(1, 2): 1})
    for baud, cause in ((50e9, "short of half"), (10.3, "missing its G")):
        with pytest.raises(InputError, match=cause):
            read_pulse(path, baud)
    with pytest.raises(InputError, match="3 port"):
        read_pulse(written(tmp_path, 3, {(1, 2): 1}), BAUD)
    path.write_text(path.read_text()[:-60])
    with pytest.raises(InputError, match="is it whole"):
        read_pulse(path, BAUD)
    monkeypatch.setitem(sys.modules, "skrf.io.touchstone", None)
    with pytest.raises(ToolError, match=r"ssslms\[touchstone\]"):
        read_pulse(path, BAUD)
