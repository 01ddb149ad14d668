"""Made-up samples in the layouts that each maker's oscilloscopes save."""

import pytest
from ssslms.common.errors import InputError
from ssslms.signals.files import read_pair, read_signal

ONE = [n / 8 - 2 for n in range(40)]
TWO = [1.5 - n / 16 for n in range(40)]
OLD_TEKTRONIX = ["Record Length,4.0e+01", "Sample Interval,1e-03", "Trigger Point,0", ",", ","]


def rows(form):
    return "".join(form.format(n=n, t=n / 1e3, a=ONE[n], b=TWO[n]) + "\r\n" for n in range(40))


def beside(*channels):
    def line(n, name, values):
        settings = [*OLD_TEKTRONIX, f"Source,{name}", "Vertical Scale,1.0", "Pt Fmt,Y"]
        return f"{settings[n] if n < 8 else ','},,  {n / 1e3:.9f},  {values[n]:.5f},"

    return "".join(",".join(line(n, *own) for own in channels) + "\n" for n in range(40))


TWO_CHANNELS = {
    "Rigol DS1000Z": "X,CH1,CH2,Start,Increment,\nSequence,Volt,Volt,-3e-07,5e-10\n"
    + rows("{n},{a:e},{b:e},"),
    "Rigol DS1000E": "X,CH1,CH2,\nSecond,Volt,Volt,\n" + rows("{t:e},{a:e},{b:e},"),
    "Rigol's PC program": '"Number of Data points =",40,\n"Channel Data","CH 1","CH 2"\n'
    '"Pos (V) = ",0.2,-6\n"Inverted = ","NO","NO"\n"Time (s)","Voltage (V)","Voltage (V)"\n'
    + rows("{t},{a},{b}")
    + ",,\n",
    "Rigol DHO screen": "Time(s),CH1V,CH2V\n" + rows("{t:e},{a:+e},{b:+e}"),
    "Rigol DHO memory": "CH1V,CH2V,t0 =-2.0e-03, tInc = 4.0e-07,\n" + rows("{a:+e},{b:+e},,"),
    "Keysight": "x-axis,1,2\nsecond,Volt,Volt\n-2E-3,,\n-1E-3,,\n"
    + rows("{t:+E},{a:+E},{b:+E}")
    + "+1.0E+00,,\n",
    "Keysight, no units": "x-axis,1,2\n" + rows("{t:+E},{a:+E},{b:+E}"),
    "Tektronix MSO3000": "Model,MSO3012\nFirmware Version,2.40\n\nWaveform Type,ANALOG,\n"
    "Record Length,40,\nGating,0.0% to 100.0%,\n,,\nLabel,,\nTIME,CH1,CH2\n"
    + rows("{t:e},{a},{b}"),
    "Tektronix MSO5": "Model,MSO54\nChannel,CH1,,Channel,CH2\nRecord Length,40,,Record Length,40\n"
    ",,,,\nTIME,CH1,,TIME,CH2\n" + rows("{t:e},{a},,{t:e},{b}"),
    "Tektronix TBS": beside(("CH1", ONE), ("CH2", TWO)),
    "Siglent SDS1000X": "Record Length,Analog:40\nVertical Units,CH1:V,CH2:V,,\n"
    "Software Version,1.3.26,,,\nSource,CH1,CH2\nSecond,Volt,Volt\n" + rows(" {t:.9f},{a},{b}"),
    "Siglent SDS1000CML": "Record Length,40,,Source,CH1,CH2\nInterval,0.001,,Second,Volt,Volt\n"
    + rows(",,,{t},{a},{b}").replace(",,,", "Vertical Scale,0.5,,", 3),
}
ONE_CHANNEL = {
    "Rigol": "X,CH2,Start,Increment,\nSequence,Volt,-3e-07,5e-10\n" + rows("{n},{a:e},"),
    "Rigol DHO memory": "CH1V,t0 =-2.0e-03, tInc = 4.0e-07,\n" + rows("{a:+e},,"),
    "Keysight": "x-axis,3\nsecond,Volt\n" + rows("{t:+E},{a:+E}"),
    "Keysight Infiniium": "Revision:0\nPoints:40\nXInc:1.0E-3\nMin Bandwidth:0\n" + rows("{a:E}"),
    "Tektronix TDS2000": beside(("CH1", ONE)),
    "Tektronix DPO7000": '"Record Length",40,"Points",'
    + rows(",,,{t},{a}")[3:].replace(",,,", '"Sample Interval",1e-3,s,', 1),
    "Siglent": "Record Length,Analog:40\nHorizontal Scale, 0.01\nSecond,Value\n" + rows("{t},{a}"),
}


@pytest.mark.parametrize("scope", TWO_CHANNELS)
def test_channels_by_their_names(tmp_path, scope):
    (path := tmp_path / "scope.CSV").write_bytes(TWO_CHANNELS[scope].encode())
    assert [own.values.tolist() for own in read_pair(f"{path}:CH1", f"{path}:ch2")] == [ONE, TWO]
    with pytest.raises(InputError, match="name one"):
        read_signal(path)


@pytest.mark.parametrize("scope", ONE_CHANNEL)
def test_a_lone_channel_needs_no_name(tmp_path, scope):
    (path := tmp_path / "scope.csv").write_bytes(ONE_CHANNEL[scope].encode())
    assert read_signal(path).values.tolist() == ONE


def test_a_number_that_heads_one_column_and_counts_another_is_refused(tmp_path):
    (path := tmp_path / "scope.csv").write_text("x-axis,2,4\n" + rows("{t},{a},{b}"))
    assert read_signal(f"{path}:4").values.tolist() == TWO
    with pytest.raises(InputError, match=r"use a name.*'CH2'"):
        read_signal(f"{path}:2")
