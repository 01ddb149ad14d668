import pytest
from ssslms.synth.fpga.ice40_dsp import Dsp
from ssslms.synth.fpga.timing import read_sdf

# A register, 5 ns of wire, a DSP block as nextpnr sees it, 3 ns of wire, and a register.
SDF = r"""
(CELL (CELLTYPE "top") (INSTANCE ) (DELAY (ABSOLUTE
  (INTERCONNECT \$first/O dsp/A_0 (5000:5000:5000) (5000:5000:5000))
  (INTERCONNECT dsp/O_20 last/I0 (3000:3000:3000) (3000:3000:3000)))))
(CELL (INSTANCE \$first) (DELAY (ABSOLUTE (IOPATH CLK O (1000:1000:1000) (1000:1000:1000)))))
(CELL (INSTANCE dsp) (DELAY (ABSOLUTE (IOPATH CLK O_20 (100:100:100) (100:100:100))))
  (TIMINGCHECK (SETUPHOLD (posedge A_0) (posedge CLK) (100:100:100) (0:0:0))))
(CELL (INSTANCE last) (TIMINGCHECK (SETUPHOLD (posedge I0) (posedge CLK) (1000:1000:1000) (0:0:0))))
"""
INPUTS = {"A_REG": "1", "B_REG": "1"}
MIDDLE = {"TOP_8x8_MULT_REG": "1", "BOT_8x8_MULT_REG": "1", "PIPELINE_16x16_MULT_REG1": "1"}
PRODUCT = {"TOPOUTPUT_SELECT": "11", "BOTOUTPUT_SELECT": "11"}
LAST = {"TOPOUTPUT_SELECT": "01", "BOTOUTPUT_SELECT": "01"}


@pytest.mark.parametrize(
    ("parameters", "registered", "ends", "ns"),
    [
        (PRODUCT, False, ("$first", "last"), 6 + 9.1 + 4),
        ({}, False, ("$first", "last"), 6 + 11.3 + 4),
        (PRODUCT | INPUTS, False, ("dsp", "last"), 2.1 + 9.1 + 4),
        (PRODUCT | {"B_REG": "1"}, False, ("$first", "last"), 6 + 9.1 + 4),
        (PRODUCT | INPUTS | MIDDLE, True, ("dsp", "last"), 2.1 + 9.1 + 4),
        (LAST, False, ("$first", "dsp"), 6 + 11.3),
        (LAST | INPUTS, True, ("$first", "dsp"), 6 + 0.5),
        (LAST | {"TOPOUTPUT_SELECT": "00"}, False, ("$first", "last"), 6 + 11.3 + 4),
    ],
)
def test_each_choice_of_registers_is_charged_its_delay(parameters, registered, ends, ns):
    delays, dsp = read_sdf(SDF), Dsp(parameters)
    assert sum(step.ns for step in delays.longest_path()) == pytest.approx(6.1)
    dsp.add_delays(delays, "dsp")
    path = delays.longest_path()
    assert (path[0].cell, path[-1].cell) == ends
    assert sum(step.ns for step in path) == pytest.approx(ns)
    assert dsp.registered == registered
