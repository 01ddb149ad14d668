"""Radios and serial links, from users' files to scores, advice and fitted designs."""

import json
import runpy
from pathlib import Path

import numpy as np
import pytest
from scipy.signal import resample_poly
from ssslms.common.errors import InputError
from ssslms.design import Design, load_design
from ssslms.flows.fit import fit
from ssslms.flows.run import run
from ssslms.jobs import job_of
from ssslms.report import learning
from ssslms.signals import channels, links, stimuli
from ssslms.signals.coding import Coding
from ssslms.studies.build.demonstration import demonstrate
from ssslms.studies.learning import Ensemble
from ssslms.studies.sweep.quality import trials
from ssslms.studies.workloads import Channel

pytestmark = pytest.mark.usefixtures("undrawn")

RADIO, SERDES = load_design("radio", ["taps=12"]), load_design("serdes")
QPSK, SYMBOLS, OFFSET = [-0.25, 0.25], 12_000, 4e-4


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def saved(x, d=None):
    np.save("x.npy", x)
    if d is not None:
        np.save("d.npy", d)
    return "x.npy", None if d is None else "d.npy"


def radio_link(levels=stimuli.PAM4, spacing=2, offset=OFFSET, symbols=None):
    rng = np.random.default_rng(1)
    sent = stimuli.qam(rng, SYMBOLS, levels) if symbols is None else symbols
    x = links.modulated(sent, 0.64 * links.radio({0: 1, 0.6: 0.2j}, spacing), spacing)
    x *= links.carrier(len(x), offset / spacing)
    return x + stimuli.noise_below(rng, x, 28), sent


def topics(result):
    return [advice.topic for advice in result.advice]


@pytest.mark.parametrize(
    ("change", "conjugated"),
    [(lambda d: d, False), (lambda d: 2.5j * d[3000:], False), (np.conj, True)],
    ids=["as sent", "turned, scaled and cut", "conjugated"],
)
def test_a_blind_core_is_scored_as_its_output_file_bears_out(change, conjugated):
    x, sent = radio_link()
    found = run(RADIO, *saved(x, d := change(sent))).to_json()
    table = np.genfromtxt("build/ssslms/output.csv", delimiter=",", names=True)
    assert table.dtype.names == ("y_i", "y_q", "e_i", "e_q")
    ambiguity, late = found["ambiguity"], np.arange(SYMBOLS * 3 // 4, SYMBOLS)
    wanted = (d.conj() if conjugated else d)[late - ambiguity["delay"]]
    wanted *= 1j ** ambiguity["quarter_turns"] * 0.375 / np.abs(d.real).max()
    error = (table["y_i"] + 1j * table["y_q"])[late] - wanted
    assert found["evm_db"] == pytest.approx(10 * np.log10(np.mean(abs(error) ** 2) * 6.4), abs=0.01)
    assert found["evm_db"] < -25 and ambiguity["conjugated"] == conjugated
    assert (found["locked"], found["symbol_errors"], found["advice"]) == (True, 0, [])
    assert 500 < found["locked_at"] < 5000
    assert found["carrier_offset"] == pytest.approx(OFFSET, rel=0.01)


def test_a_blind_core_needs_no_d_and_is_not_trained_by_one():
    x, sent = radio_link()
    alone = run(RADIO, *saved(x), compare=True)
    output = Path("build/ssslms/output.csv").read_bytes()
    other = run(RADIO, *saved(x, sent[::-1]))
    assert Path("build/ssslms/output.csv").read_bytes() == output
    assert alone.link.locked and alone.link.symbol_error_rate is None and not alone.complaint
    assert abs(alone.comparisons[0].mse_db - alone.comparisons[1].mse_db) < 1
    assert "not the symbols of d" in other.complaint


@pytest.mark.parametrize(
    ("design", "link", "settings"),
    [
        (RADIO.replace(carrier=False), {}, {"carrier": True}),
        (RADIO, {"levels": QPSK}, {"slicer_levels": QPSK}),
        (RADIO, {"spacing": 1}, {"samples_per_symbol": 1}),
    ],
)
def test_with_no_d_the_missing_key_is_still_named(design, link, settings):
    result = run(design, *saved(radio_link(**link)[0]))
    assert result.advised.settings == settings
    assert result.carrier_offset == pytest.approx(OFFSET, rel=0.02)


@pytest.mark.parametrize(
    ("signals", "design", "cause"),
    [
        (lambda: radio_link(offset=0.03)[:1], RADIO, r"off by \+0.03 cycles"),
        (lambda: [resample_poly(radio_link()[0], 5, 4)], RADIO, "2.5 samples a symbol"),
        (lambda: radio_link(symbols=0.4 * 1j ** (np.arange(SYMBOLS) // 2 / 2)), RADIO, "8-PSK"),
        (lambda: (radio_link()[0].conj(), radio_link()[1]), RADIO.replace(blind=False), "Q,I"),
    ],
)
def test_what_no_key_cures_is_refused_with_its_cause(signals, design, cause):
    with pytest.raises(InputError, match=cause):
        fit(design, *saved(*signals()))


def test_a_plain_equaliser_is_fitted_into_a_radio_unless_a_key_is_kept():
    files = saved(*radio_link())
    result = fit(load_design("equaliser"), *files)
    design = result.design
    assert (design.complex, design.samples_per_symbol, design.carrier) == (True, 2, True)
    assert result.after.locked and result.after.evm_db < result.after.best_evm_db + 2
    with pytest.raises(InputError, match="set complex = true"):
        fit(load_design("equaliser"), *files, keep=["complex"])


def test_feedback_is_fitted_where_no_linear_equaliser_opens_the_eye():
    rng = np.random.default_rng(1)
    sent = stimuli.pam(rng, 20_000, stimuli.PAM4)
    x = channels.received(rng, sent, links.multipath({30: 1, 31: 1}), 28)
    result = fit(load_design("equaliser"), *saved(x, sent))
    assert result.design.feedback_taps and result.design.reference_delay >= 30
    assert run(result.design, *saved(x, sent), train=10_000).link.symbol_error_rate < 1e-3


def test_the_half_spaced_case_works_at_two_samples_a_symbol(test_data):
    files = [test_data / "cases" / f"half_spaced_{name}.npy" for name in "xd"]
    advised = run(load_design("equaliser"), *files).advised.settings
    assert advised == {"samples_per_symbol": 2}
    assert run(load_design("equaliser").replace(**advised), *files).link.symbol_errors == 0


def test_serdes_rides_through_the_idle_case(test_data):
    path = test_data / "cases" / "idle_run.npy"
    assert run(SERDES, f"{path}:0", f"{path}:1", train=5000).link.locked_at < 5000


@pytest.mark.signoff
def test_the_amplifier_is_identified_near_least_squares(test_data):
    files = [test_data / "amplifier" / name for name in ("input.csv", "output.csv")]
    result = fit(Design(taps=8), *files, keep=["taps"], coding=Coding(full_scale="auto"))
    assert result.design.complex and result.after.frozen_erle_db > 26.0 - 1.5


def test_the_examples_lock_and_their_touchstone_file_is_a_channel(cli):
    for name in ("radio", "serdes"):
        result = runpy.run_path(Path(__file__).parents[2] / "examples" / f"{name}.py")["result"]
        assert result.link.symbol_errors == 0 and not result.advice
    channel = ("--channel", "build/serdes/backplane.s2p")
    assert "--baud" in cli("init", "serdes", *channel).stderr
    done = cli("init", "serdes", *channel, "--baud", "10.3125G", "--snr", 32, "--json")
    assert done.returncode == 0 and json.loads(done.stdout)["feedback_taps"]


@pytest.mark.parametrize(
    "design",
    [
        RADIO,
        SERDES.replace(blind=True),
        SERDES.replace(samples_per_symbol=3, inputs=2, reference_delay=4),
        Design(taps=6, complex=True, samples_per_symbol=2, bulk_delay=3),
        Design(taps=6, complex=True, job="noise", mu_lms=0.002, update="lms"),
        load_design("wide", ["signs=error", "taps=4"]),
    ],
    ids=lambda design: design.description,
)
def test_each_kind_learns_its_made_up_signals(design):
    job = job_of(design)
    channel = Channel(job.built_in_response(design.taps, 0), 40)
    ensemble = Ensemble(design, trials(design, channel, 1, 10_000))
    learnt = ensemble.learn(design, channel.optimum(design))
    assert learnt.error.settled_db < -20
    assert learnt.misalignment is None or learnt.misalignment.settled_db < -20
    power = job.power_stimuli(64, 2)
    assert job.model().process(power.x[1], power.d[1]).y.shape == power.d[1].shape


def test_a_receivers_report_shows_it_on_a_made_up_link():
    shown = demonstrate(RADIO)
    assert shown.run.link.locked and shown.run.link.symbol_errors == 0
    assert "carrier offset" in learning.section(shown)


@pytest.mark.parametrize("skipped", [(70_000, 0), (0, 66_000)], ids=["x is late", "d is late"])
def test_the_symbols_stay_in_step_from_block_to_block(skipped):
    rng = np.random.default_rng(1)
    sent = stimuli.pam(rng, 220_000, stimuli.PAM4)
    x = channels.received(rng, sent, np.array([-0.95, -0.3]), 35)
    job = job_of(SERDES.replace(taps=5, feedback_taps=0, blind=True))
    x_file, d_file = saved(x[skipped[0] :], sent[skipped[1] :])
    link = job.scores(job.design, job.playback([x_file], d_file, Coding(), None)).finished().link
    assert link.ambiguity == {
        "delay": 2 - skipped[0] + skipped[1],
        "quarter_turns": 2,
        "conjugated": False,
    }
    assert link.symbols_scored > 35_000 and link.symbol_errors == 0


def test_a_design_with_no_slicer_is_told_of_samples_per_symbol_too():
    with pytest.raises(InputError, match="samples_per_symbol = 2"):
        run(Design(), *saved(np.full(600, 0.1), np.full(300, 0.1)))
