import pytest
from ssslms.common.errors import InputError
from ssslms.synth.fpga.parts import find_part
from ssslms.synth.fpga.rate import parse_rate


@pytest.mark.parametrize(
    ("typed", "name", "options"),
    [
        ("LFE5UM5G-85F", "LFE5UM5G-85F-8", "--um5g-85k --speed 8 --package CABGA381"),
        ("lfe5um5g-85f-8bg756i", "LFE5UM5G-85F-8BG756", "--um5g-85k --speed 8 --package CABGA756"),
        ("LFE5U-25F", "LFE5U-25F-6", "--25k --speed 6 --package CABGA381"),
        (" LFE5U-45F-7 ", "LFE5U-45F-7", "--45k --speed 7 --package CABGA381"),
        ("LFE5U-12F-6TG144C", "LFE5U-12F-6TG144", "--12k --speed 6 --package TQFP144"),
        ("LFE5UM_45F csfBGA285", "LFE5UM-45F-6MG285", "--um-45k --speed 6 --package CSFBGA285"),
        ("LFE5U-25F-8caBGA256", "LFE5U-25F-8BG256", "--25k --speed 8 --package CABGA256"),
        ("um5g-45k", "LFE5UM5G-45F-8", "--um5g-45k --speed 8 --package CABGA381"),
        ("ECP5-85F", "LFE5U-85F-6", "--85k --speed 6 --package CABGA381"),
        ("iCE40UP5K", "iCE40UP5K", "--up5k --package sg48"),
        ("ICE40UP5K-SG48ITR50", "iCE40UP5K-SG48", "--up5k --package sg48"),
        ("ice40up5k-uwg30itr1k", "iCE40UP5K-UWG30", "--up5k --package uwg30"),
        ("up5k", "iCE40UP5K", "--up5k --package sg48"),
        ("iCE40-HX8K-CT256", "iCE40HX8K-CT256", "--hx8k --package ct256"),
        ("iCE40LP1K-SWG16TR50", "iCE40LP1K-SWG16", "--lp1k --package swg16tr"),
    ],
)
def test_names_as_people_type_them(typed, name, options):
    part = find_part(typed)
    assert (part.name, " ".join(part.options)) == (name, options)
    assert find_part(part.name) == part


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("xc7a35t", "unknown device"),
        ("", "unknown device"),
        ("LFE5U-65F", "unknown device"),
        ("LFE5UM-12F", "only as the LFE5U-12F"),
        ("LFE5UM5G-85F-6", "no speed grade 6: it has 8"),
        ("LFE5U-85F-6TG144C", "no package TG144"),
        ("iCE40UP5K-CT256", "no package CT256: it has SG48, UWG30"),
    ],
)
def test_a_part_that_does_not_exist_is_refused_with_the_cause(typed, cause):
    with pytest.raises(InputError, match=cause):
        find_part(typed)


def test_parts_with_no_dsp_blocks_are_synthesised_without_them():
    assert "-dsp" in find_part("up5k").family.command
    assert "-dsp" not in find_part("hx8k").family.command


@pytest.mark.parametrize(
    ("typed", "hertz"),
    [("48000", 48e3), ("48k", 48e3), ("44.1 kHz", 44.1e3), ("2.5MSPS", 2.5e6), (1e8, 1e8)],
)
def test_sample_rates(typed, hertz):
    assert parse_rate(typed) == pytest.approx(hertz)


@pytest.mark.parametrize("typed", ["", "fast", "0", "-48k", "1.2.3", "44,1k", "1e999", "nan"])
def test_what_is_no_sample_rate(typed):
    with pytest.raises(InputError, match="no sample rate"):
        parse_rate(typed)
