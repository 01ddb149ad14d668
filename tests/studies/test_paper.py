import json

import pytest
from ssslms.design import Design
from ssslms.studies.paper import energy, fixed, floating
from ssslms.studies.paper.results import verdict


@pytest.fixture
def fewer_runs(monkeypatch):
    monkeypatch.setattr(floating, "RUNS", 40)
    monkeypatch.setattr(fixed, "RUNS", 10)


def test_a_verdict_follows_from_its_parts():
    assert verdict(True, True) == "confirmed"
    assert verdict(True, False) == "partly confirmed"
    assert verdict(False) == "not confirmed"


def test_fig_2_holds_as_we_read_it_and_not_as_printed():
    figure = floating.figure_2()
    assert [claim.verdict for claim in figure.claims[:2]] == ["not confirmed", "confirmed"]
    assert figure.measured["as_printed"]["lms_mse_db"] == pytest.approx(-20, abs=0.2)
    assert figure.measured["as_read"]["ssslms_mse_db"] == pytest.approx(-19.4, abs=0.3)


def test_fig_3_meets_eq_15_at_small_steps_and_the_closer_form_at_all(fewer_runs):
    for point in floating.figure_3().measured["steps"]:
        gap = abs(point["simulated_db"] - point["eq_15_db"])
        assert gap <= 0.3 if point["mu"] <= 0.003 else gap > 0.2
        assert point["simulated_db"] == pytest.approx(point["closer_db"], abs=0.15)


def test_fig_4_trades_speed_for_misalignment(fewer_runs):
    measured = fixed.figure_4().measured
    lms, ssslms, matched = (measured[key] for key in ("lms", "ssslms", "lms_equal_excess"))
    assert ssslms["final_misalignment_db"] < lms["final_misalignment_db"] - 1.5
    assert ssslms["samples_to_30_db"] > 2 * lms["samples_to_30_db"]
    assert matched["final_misalignment_db"] == pytest.approx(ssslms["final_misalignment_db"], abs=1)


def test_fig_5_is_faster_only_at_first(fewer_runs):
    assert [c.verdict for c in fixed.figure_5().claims] == ["partly confirmed", "confirmed"]


@pytest.mark.signoff
def test_fig_6_depends_on_the_pam_levels(monkeypatch):
    monkeypatch.setattr(energy, "DESIGN", Design(taps=4))
    monkeypatch.setattr(energy, "SAMPLES", 400)
    measured = energy.figure_6().measured
    assert measured["pam_512"]["toggle_ratio"] > 1.1 * measured["pam_819"]["toggle_ratio"]


def test_command_writes_a_page_with_the_claims(cli, tmp_path):
    done = cli("reproduce", "--figure", 5, "-o", "my page", "--json")
    assert done.returncode == 0, done.stderr
    (claim, _) = json.loads(done.stdout)["figures"]["5"]["claims"]
    page = (tmp_path / "my page" / "reproduce.html").read_text(encoding="utf-8")
    assert claim["ours"] in page
    assert page.count("data:image/png") == 1


@pytest.mark.signoff
def test_whole_reproduction(ssslms):
    done = ssslms("reproduce", "--json")
    assert done.returncode == 0, done.stderr
    figures = json.loads(done.stdout)["figures"]
    assert list(figures) == ["2", "3", "4", "5", "6"]
    assert figures["2"]["runs"] == figures["3"]["runs"] == 200
    assert figures["3"]["largest_gap_at_small_steps_db"] <= 0.3
