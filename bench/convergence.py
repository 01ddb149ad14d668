"""Convergence with derived steps: any length of filter, the pipelined core, and speech."""

import itertools
import tempfile
from pathlib import Path

import _data
import numpy as np
import soundfile
from ssslms.design import Design, load_design
from ssslms.flows.run import run
from ssslms.golden.compiled import CompiledModel
from ssslms.golden.references import Ssslms
from ssslms.signals import channels, metrics, stimuli

CONVERGED_DB = -20
MOST_SLOWDOWN = 1.3
SPEECH_ERLE_DB, SPEECH_GAP_DB = 27, 3


def verdict(met):
    return "met" if met else "MISSED"


def misalignments(design, response, rng, at, level=1):
    """After each count of PAM-5 samples in `at`, at 40 dB SNR."""
    x = level * stimuli.pam(rng, at[-1])
    d = channels.received(rng, x, response, 40)
    codes = (stimuli.to_codes(signal, design.formats.sample) for signal in (x, d))
    _, weights = CompiledModel(design).trace(*codes, at)
    lsb = design.formats.weight.lsb
    return np.array([metrics.misalignment_db(row * lsb, response) for row in weights])


def default_steps():
    print("Worst final misalignment in dB on PAM-5 at 40 dB SNR, at input_rms / 6 dB above it")
    print(
        "(sparse and dispersive channels of gain 0.1, 0.25, 0.5 and 1; 60 samples a tap, or 8,000)"
    )
    architectures = ("parallel", "pipelined", "folded")
    print(f"{'taps':>5} {'update':7}" + "".join(f"{name:>16}" for name in architectures))
    rng, worst = np.random.default_rng(1), -np.inf
    for taps, update in itertools.product((1, 64, 1024), ("lms", "ssslms", "blend")):
        kinds = itertools.product((channels.sparse, channels.dispersive), (0.1, 0.25, 0.5, 1))
        responses = [kind(rng, taps, norm=norm) for kind, norm in kinds]
        cells = []
        for architecture in architectures:
            design = Design(taps=taps, update=update, architecture=architecture)
            at = [max(60 * taps, 8000)]
            ends = [
                max(misalignments(design, response, rng, at, level)[0] for response in responses)
                for level in (1, 2)
            ]
            worst = max(worst, *ends)
            cells.append(f"{ends[0]:.1f} / {ends[1]:.1f}")
        print(f"{taps:5} {update:7}" + "".join(f"{cell:>16}" for cell in cells))
    print(f"worst {worst:.1f} dB, target {CONVERGED_DB} dB: {verdict(worst <= CONVERGED_DB)}\n")


def pipelined_against_parallel():
    print("Samples to -30 dB misalignment, on 50 sparse channels a row")
    print(f"{'large taps':>10} {'gain':>5} {'paper':>6} {'fast':>6} {'median':>7} {'worst':>6}")
    at, worst = np.arange(8, 4001, 8), 0
    for large, norm in ((1, 0.5), (3, 0.25), (4, 0.5), (8, 0.5), (4, 1)):
        counts = np.full((50, 2), np.inf)
        for seed, column in np.ndindex(counts.shape):
            rng = np.random.default_rng(seed)
            design = load_design(("paper", "fast")[column])
            curve = misalignments(design, channels.sparse(rng, 64, large, norm), rng, at)
            counts[seed, column] = min(at[curve <= -30], default=np.nan)
        ratios = counts[:, 1] / counts[:, 0]
        worst = np.max([worst, *ratios])
        paper, fast = np.median(counts, axis=0)
        print(
            f"{large:10} {norm:5} {paper:6.0f} {fast:6.0f} {np.median(ratios):7.2f} "
            f"{ratios.max():6.2f}"
        )
    print(f"worst {worst:.2f}x, target {MOST_SLOWDOWN}x: {verdict(worst <= MOST_SLOWDOWN)}\n")


def speech(folder):
    print("Speech through G.168 path D2 at 30 dB SNR: ERLE in dB over the last 3 s")
    print(
        f"{'preset':7} {'as it is':>9} {'input_rms':>10} {'with that':>10} {'floating point':>15}"
    )
    x = np.concatenate(_data.utterances())
    d = channels.received(np.random.default_rng(1), x, _data.echo_path("d2"), 30)
    soundfile.write(folder / "call.wav", np.column_stack([x, d]), _data.RATE)
    last = slice(-3 * _data.RATE, None)

    def cancel(design):
        result = run(design, f"{folder}/call.wav:0", f"{folder}/call.wav:1", output=folder / "out")
        e = soundfile.read(result.files["output"])[0][:, 1]
        return result.level.input_rms, metrics.erle_db(d[last], e[last])

    figures = {}
    for preset in ("paper", "fast"):
        fit, before = cancel(load_design(preset))
        design = load_design(preset).replace(input_rms=fit)
        steps = design.steps
        twin = Ssslms(design.taps, steps.mu_ssslms, steps.mu_lms, lms_period=steps.lms_period)
        fixed, floating = cancel(design)[1], metrics.erle_db(d[last], twin.process(x, d).e[last])
        figures[preset] = fixed, floating
        print(f"{preset:7} {before:9.1f} {fit:10} {fixed:10.1f} {floating:15.1f}")
    fixed, floating = figures["paper"]
    met = fixed >= max(SPEECH_ERLE_DB, floating - SPEECH_GAP_DB)
    print(
        f"target for paper: {SPEECH_ERLE_DB} dB, and within {SPEECH_GAP_DB} dB of floating point: "
        + verdict(met)
    )


if __name__ == "__main__":
    default_steps()
    pipelined_against_parallel()
    if _data.available("speech"):
        with tempfile.TemporaryDirectory() as scratch:
            speech(Path(scratch))
