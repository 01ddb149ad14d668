"""A core that was made with another count than the design's does not pass."""

from xml.etree import ElementTree

import pytest
from ssslms.design import Design
from ssslms.flows.verify import verify
from ssslms.hdl.export import to_verilog
from ssslms.report.verify import section, show
from ssslms.sim import cost
from ssslms.sim.scenarios import catalogue

SMALL = Design(taps=2)
LEAKY, BANKED = SMALL.replace(leak=2**-6), SMALL.replace(registers=True)


@pytest.fixture
def check(simulator, tmp_path):
    def run(design, made_with, name="icarus", length="quick"):
        (tmp_path / "core.v").write_text(to_verilog(design.replace(**made_with)))
        options = {"simulator": simulator(name).name, "length": length, "output": tmp_path}
        return verify(design, verilog=tmp_path / "core.v", tests=["counters"], **options)

    return run


# The warm-up and the period are ports, so only a register bank holds their values.
@pytest.mark.parametrize(
    ("design", "made_with"),
    [
        (SMALL.replace(gear_shifts=[100, 2500]), {"gear_shifts": [100, 2501]}),
        (LEAKY.replace(leak_period=2500), {"leak_period": 2501}),
        (BANKED.replace(warmup=2500), {"warmup": 2501}),
        (BANKED.replace(warmup=500, lms_period=1000), {"lms_period": 1001}),
        (SMALL.replace(bulk_delay=2500), {"bulk_delay": 2501}),
        (SMALL.replace(reference_delay=2500), {"reference_delay": 2501}),
        (SMALL.replace(lms_period=0, gear_shifts=[900]), {"gear_shifts": [901]}),
        (SMALL.replace(bulk_delay=900, gear_shifts=[400]), {"gear_shifts": [401]}),
        (LEAKY.replace(leak_period=900, weight_access=False), {"leak_period": 901}),
    ],
    ids=lambda keys: "-".join(keys) if isinstance(keys, dict) else "",
)
def test_a_count_that_is_one_out_fails_even_a_quick_run(check, design, made_with):
    result = check(design, made_with)
    assert result.failures == 1 and "expected" in result.failed[0].failure


def test_the_right_core_passes_with_every_count_reached(check):
    design = BANKED.replace(
        gear_shifts=[700], leak=2**-6, leak_period=800, warmup=400, lms_period=500, bulk_delay=9
    )
    result = check(design, {})
    assert result.passed and result.samples > 1600 and result.to_json()["not_reached"] == []


@pytest.mark.parametrize("count", [400_000, pytest.param(9_999_000, marks=pytest.mark.signoff)])
def test_a_far_count_is_reached(check, count):
    design = SMALL.replace(gear_shifts=[count])
    result = check(design, {"gear_shifts": [count + 1]}, "verilator", "normal")
    assert result.failures == 1 and count <= result.samples < count + 10


def test_what_is_too_far_is_named_wherever_the_result_is_shown(check, capsys):
    far = {"leak_period": 2**30, "warmup": 2**29, "lms_period": 3}
    result = check(LEAKY.replace(gear_shifts=[50, 2**31], **far), {})
    missed = [f"{key} = {value}" for key, value in ({"gear_shifts": 2**31} | far).items()]
    assert result.passed and result.to_json()["not_reached"] == missed
    show(result)
    printed = " ".join(capsys.readouterr().out.split())
    for text in (result.summary, printed, section(result), result.junit.read_text()):
        assert "not reached" in text and all(count in text for count in missed)
    assert len(ElementTree.parse(result.junit).findall(".//skipped")) == len(missed)


def test_the_samples_up_to_a_far_count_share_their_memory():
    design = SMALL.replace(gear_shifts=[cost.FURTHEST_COUNT], bulk_delay=5)
    scenarios = catalogue(design, reach=cost.FURTHEST_COUNT)
    (counters,) = (scenario for scenario in scenarios if scenario.name == "counters")
    stores = {id(e.x.base): e.x.base.nbytes for e in counters.events if hasattr(e, "x")}
    assert counters.samples > cost.FURTHEST_COUNT and sum(stores.values()) < 1e6
