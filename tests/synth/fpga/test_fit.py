import re

import pytest
from ssslms.common.errors import InputError
from ssslms.design import Design, load_design
from ssslms.hdl.export import to_verilog
from ssslms.synth.fpga import fit, parts
from ssslms.synth.fpga.parts import find_part
from ssslms.synth.fpga.rate import check_rate, parse_rate
from ssslms.synth.fpga.synthesis import estimate, synthesise

UP5K, LARGEST = find_part("iCE40UP5K"), find_part("LFE5UM5G-85F")


def packed(design, part, folder):
    pytest.importorskip(f"yowasp_nextpnr_{part.family.target}")
    fit.refuse_early(design, part)
    synthesise(to_verilog(design), design.name, part.family, folder)
    return fit.pack(design, part, folder, for_routing=True)


def test_a_core_with_no_hope_is_told_so(tmp_path):
    with pytest.raises(InputError, match=r"block RAMs of the 30 .* No number of lanes fits"):
        packed(load_design("tiny", ["taps=4096"]), UP5K, tmp_path)


def test_an_estimate_counts_every_lane(tmp_path):
    design = load_design("tiny", ["taps=1024", "lanes=2"])
    total = estimate(to_verilog(design), design.name, UP5K.family, tmp_path).total
    assert (total.multipliers, total.block_rams) == (5, 14) and total.lut_equivalents > 400


def test_advice_for_a_rate_names_the_fewest_lanes_that_carry_it():
    design = load_design("tiny", ["taps=512"])
    assert check_rate(design, UP5K, 30, 48e3).carried
    missed = check_rate(design, UP5K, 30, 96e3)
    assert not missed.carried and missed.advice == "Try --set lanes=2"
    assert missed.clock_mhz == pytest.approx(0.096 * design.timing.clocks_per_sample)
    assert "lanes, which do not fit" in check_rate(design, UP5K, 30, 400e3).advice
    assert "needs a larger part" in check_rate(design, UP5K, 30, 10e6).advice
    assert "pipelined" in check_rate(Design(taps=2), UP5K, 7, 10e6).advice


@pytest.mark.parametrize(
    ("case", "rate", "advice"),
    [
        ("wide", "1.2 GS/s", None),
        ("fast taps=16", "500M", "Try --set samples_per_clock=4"),
        ("fast taps=16 update_every=12", "700M", "Try --set samples_per_clock=6"),
        ("paper taps=16", "500M", "Try --set architecture=pipelined --set samples_per_clock=4"),
        ("fast", "200M", "pipelined at 2 samples a clock, with 193 multipliers: it needs a larger"),
        ("serdes", "200M", "needs feedback_taps = 0, since that loop closes on every sample"),
        ("fast taps=1", "9G", "at most 16 samples a clock"),
    ],
)
def test_advice_for_a_rate_past_the_clock_names_the_fewest_samples_a_clock(case, rate, advice):
    preset, *keys = case.split()
    found = check_rate(load_design(preset, keys), LARGEST, 150, parse_rate(rate))
    assert found.carried if advice is None else advice in found.advice


def test_a_wide_core_that_does_not_fit_is_told_how_to_fold():
    with pytest.raises(InputError, match=r"145 DSP blocks .* --set samples_per_clock=1$"):
        fit.refuse_early(load_design("wide"), UP5K)


@pytest.mark.signoff
@pytest.mark.parametrize(
    "case",
    [
        "wide taps=2 samples_per_clock=3",
        "fast taps=3 update=lms signs=both",
        "paper taps=1 complex=true",
        "paper taps=1 complex=true update=lms",
        "tiny update_every=4",
    ],
)
def test_the_multipliers_that_refuse_a_core_are_those_that_it_has(case, tmp_path):
    preset, *keys = case.split()
    design = load_design(preset, keys)
    found = estimate(to_verilog(design), design.name, LARGEST.family, tmp_path).total
    assert found.multipliers == fit.least_multipliers(design)


@pytest.mark.signoff
@pytest.mark.parametrize(
    ("keys", "device", "limited_by_hard_blocks"),
    [
        ({}, "iCE40UP5K", True),
        ({"taps": 4096}, "LFE5U-12F", True),
        ({"weight_bits": 24, "architecture": "pipelined"}, "LFE5U-25F", True),
        ({"taps": 1536, "architecture": "folded", "lanes": 9}, "iCE40UP5K", True),
        ({"taps": 16}, "iCE40HX8K", False),
    ],
)
def test_the_lanes_that_a_refusal_names_do_fit(keys, device, limited_by_hard_blocks, tmp_path):
    design, part = Design(**keys), find_part(device)
    with pytest.raises(InputError, match="does not fit") as refusal:
        fit.refuse_early(design, part)
    lanes = int(re.search(r"--set lanes=(\d+)$", str(refusal.value))[1])
    assert packed(fit.folded(design, lanes), part, tmp_path).device == part.name
    if limited_by_hard_blocks:
        more = next(n for n in range(lanes, 99) if fit.folded(design, n).timing.lanes > lanes)
        with pytest.raises(InputError, match="does not fit"):
            packed(fit.folded(design, more), part, tmp_path)


@pytest.mark.signoff
def test_nextpnr_knows_every_part_and_package(tmp_path):
    design = Design(taps=1, sample_bits=4, weight_bits=8, update="lms", weight_access=False)
    names = [f"LFE5U-{size}F-6{p}" for size, row in parts._ECP5.items() for p in row[3].split()]
    names += [f"LFE5{kind}-{size}F" for kind in ("UM", "UM5G") for size in (25, 45, 85)]
    names += [f"iCE40{size}-{p}" for size, row in parts._ICE40.items() for p in row[3].split()]
    family = None
    for part in map(find_part, names):
        pytest.importorskip(f"yowasp_nextpnr_{part.family.target}")
        if part.family != family:
            family = part.family
            synthesise(to_verilog(design), design.name, family, tmp_path)
        assert fit.pack(design, part, tmp_path, for_routing=False).device == part.name
