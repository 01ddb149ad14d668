import tomllib
from dataclasses import replace

from ssslms.design import Design
from ssslms.flows.signoff import signoff
from ssslms.hdl.export import export
from ssslms.signoff.random_designs import check as random_check
from ssslms.signoff.results import DesignFailure


def test_random_designs_match_the_model(simulator):
    simulator("icarus"), simulator("verilator")
    result = random_check.check_random_designs(2, seed=1)
    assert result.passed, result.failure and random_check.short_toml(result.failure.design)
    assert result.designs == 2 and result.samples > 2000


def test_a_failure_shrinks_to_the_keys_that_cause_it():
    def check(design):
        fails = design.leak and design.taps > 2 and design.architecture == "folded"
        return DesignFailure(design, "icarus", "freeze", "wrong") if fails else None

    large = Design(
        taps=11,
        inputs=2,
        initial_weights=[0.25] * 22,
        leak=0.25,
        architecture="folded",
        lanes=5,
        gear_shifts=[3, 9],
        sample_bits=7,
    )
    small = random_check.shrink(check(large), check).design
    keys = tomllib.loads(random_check.short_toml(small))
    assert keys == {"taps": 3, "leak": 0.25, "architecture": "folded"}


def test_a_faulty_generator_leaves_a_small_design_file(simulator, monkeypatch, tmp_path):
    simulator("icarus")
    start = Design(taps=2, bulk_delay=3)
    monkeypatch.setattr(random_check, "random_design", lambda rng: start)

    def faulty(design):
        sound = export(design)
        return replace(sound, text=sound.text.replace("~mux_d", "mux_d"))

    monkeypatch.setattr("ssslms.sim.harness.harness.export", faulty)
    result = signoff(Design(), only=["designs"], designs=3, output=tmp_path)
    assert not result.passed and "shrunk.toml --sim icarus" in result.verdict
    assert tomllib.loads((tmp_path / "signoff/shrunk.toml").read_text()) == {"taps": 1}
