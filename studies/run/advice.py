"""What went wrong in a run, and which settings help. Each is tried before it is offered."""

import math
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from ...common.errors import InputError
from ...signals.metrics import finite
from .results import Advice, Trial
from .scores import Scores, score
from .survey import Survey, delay_keys, window_start

Settings = dict[str, Any]

TRIAL_SAMPLES = 1 << 20
_FAR_DB, _FAR_NORMALISED_DB = 3, 12
_WORTH_HARDWARE_DB = 2
_POOR_ERLE_DB = 6


def advise(scores: Scores, survey: Survey) -> tuple[tuple[Advice, ...], Trial | None]:
    """The findings, and the outcome of taking all their settings together."""
    if not survey.level.mean or survey.d_is_silent:
        name, bits = "d" if survey.level.mean else "x", scores.design.sample_bits
        message = f"{name} is zero throughout at {bits} bits: check the file, channel and scale"
        return (Advice("silence", message, {}),), None
    adviser = _Adviser(scores, survey)
    adviser.verdicts()
    if scores.decisions:
        adviser.slicer_levels()
        adviser.reference_delay()
    else:
        adviser.echo_window()
    adviser.level()
    adviser.steps()
    adviser.rails()
    adviser.protection()
    adviser.guard_bits()
    adviser.normalisation()
    adviser.limits()
    return tuple(adviser.advice), adviser.outcome()


class _Adviser:
    """Each check looks at the design as the earlier ones left it, so that faults do not mask."""

    def __init__(self, scores: Scores, survey: Survey) -> None:
        self.run, self.survey = scores, survey
        self.job = replace(scores.job, samples=min(scores.job.samples, TRIAL_SAMPLES))
        self.advice: list[Advice] = []
        self.settings: Settings = {}
        self.latest = scores
        """The whole run until a setting is taken, and then that setting's trial."""
        self._baseline = scores if self.job == scores.job else None

    def verdicts(self) -> None:
        run = self.run
        if run.ended_diverged:
            self._say("divergence", "the filter diverged: its error ends louder than d")
        elif run.diverged:
            when = f"near sample {run.worst_sample:,}"
            self._say("divergence", f"the filter diverged for a time: its error bursts {when}")
        if run.decisions and (reason := run.decisions.lost_lock):
            message = f"the decisions have lost lock, so a small e means nothing: {reason}"
            self._say("lock", message)

    def slicer_levels(self) -> None:
        design = self.latest.design
        found, levels = np.unique(self.survey.symbols), np.array(design.slicer_codes)
        if np.abs(found[:, None] - levels).min(1).max() <= np.diff(levels).min() / 16:
            return
        message = "d holds values that are not among slicer_levels"
        if len(found) > 64:
            self._say("slicer_levels", f"{message}: d must be the symbols as they were sent")
        else:
            values = (found * design.formats.sample.lsb).tolist()
            self._say("slicer_levels", message, {"slicer_levels": values})

    def reference_delay(self) -> None:
        delay = self.survey.delay
        if delay and (start := delay.bulk_delay - delay.reference_delay) != self._start:
            lag = f"x {'lags' if delay.peak >= 0 else 'leads'} d by {abs(delay.peak):,} sample(s)"
            message = f"{lag}, and the taps do better at another delay"
            self._say("delay", message, delay_keys(start))

    def echo_window(self) -> None:
        arrivals, delay, design = self.survey.arrivals, self.survey.delay, self.latest.design
        if not arrivals or not delay:
            return
        outside = arrivals.share_outside(self._start, design.taps)
        if not outside or outside < 0.1 * 10 ** (-max(self.run.erle_db, 0) / 10):
            return
        moved = delay_keys(delay.bulk_delay - delay.reference_delay)
        options = [moved]
        if (length := delay.last - delay.first + 1) > design.taps:
            taps = min(1 << length.bit_length(), 4096)
            start = max(arrivals.best_start(taps), min(delay.first, 0))
            options.append(delay_keys(start) | {"taps": taps})
        # A wrong level would hide the gain, so these trials run at the right one.
        level = {"input_rms": self.survey.fitting_rms(design)} if self._level_is_far() else {}
        before = self._trial(level)
        best, merit = None, before.merit_db if before else -math.inf
        for option in options:
            trial = self._trial(option | level)
            if trial and not trial.diverged and trial.merit_db > merit + _WORTH_HARDWARE_DB:
                best, merit = option, trial.merit_db
        if best is None and outside > 0.9 and self.run.erle_db < _POOR_ERLE_DB:
            best = options[-1]
        if best is not None:
            message = (
                f"the echo lies at delays of {delay.first:,} to {delay.last:,} samples, and the "
                f"taps cover {self._start:,} to {self._start + design.taps - 1:,}"
            )
            if delay.peak < 0:
                message += " (d comes before x: are they swapped?)"
            self._say("delay", message, best)

    def level(self) -> None:
        if not self._level_is_far():
            return
        design = self.latest.design
        fit = self.survey.fitting_rms(design)
        gap = 20 * math.log10(fit / design.input_rms)
        message = (
            f"the level of x is {abs(gap):.0f} dB {'above' if gap > 0 else 'below'} "
            f"input_rms = {design.input_rms:g}; input_rms = {fit:g} fits"
        )
        changed = design.replace(input_rms=fit)
        if not design.normalise and changed.steps == design.steps:
            self._say("level", f"{message}, but changes nothing while the steps are set")
            return
        trial = self._trial({"input_rms": fit})
        if design.normalise and trial and self._gain(trial) < 0.5:
            self._say("level", f"{message}, but the normalised step does as well without")
        else:
            self._say("level", message, {"input_rms": fit}, trial)

    def steps(self) -> None:
        latest, design = self.latest, self.latest.design
        chosen = design.mu_lms or design.mu_ssslms
        strained = latest.model.saturations.y or latest.erle_db < _POOR_ERLE_DB
        if not (latest.diverged or chosen or strained):
            return
        fit = self.survey.fitting_rms(design)
        derived = design.replace(input_rms=fit, mu_lms=None, mu_ssslms=None).steps
        names = ["mu_lms"] if design.update == "lms" else ["mu_lms", "mu_ssslms"]
        for halvings in range(8 if latest.diverged else 3):
            steps = {n: float(f"{getattr(derived, n) / 2**halvings:.2g}") for n in names}
            trial = self._trial(steps)
            if trial and not trial.diverged and (latest.diverged or self._gain(trial) > 3):
                large = any(getattr(design.steps, n) > 1.1 * step for n, step in steps.items())
                message = f"the steps are too {'large' if large else 'small'} for these signals"
                held = latest.model.saturations.gain > latest.job.samples / 100
                if large and held and not latest.diverged:
                    message += ": only saturation keeps the filter from diverging"
                self._say("steps", message, steps, trial)
                return

    def rails(self) -> None:
        latest, design = self.latest, self.latest.design
        at_rail = np.count_nonzero(np.abs(latest.model.weights) > 0.98 * design.formats.weight.max)
        if latest.diverged or not latest.model.saturations.weight:
            return
        limit = f"the rail of ±{2 ** (design.weight_int_bits - 1)}"
        message = f"{at_rail} weight(s) sit at {limit}" if at_rail else f"weights reached {limit}"
        for bits in range(design.weight_int_bits + 1, 9):
            # As many guard bits again keep the weights' LSB where it was.
            guard_bits = min(design.guard_bits + bits - design.weight_int_bits, 16)
            settings = {"weight_int_bits": bits, "guard_bits": guard_bits}
            trial = self._trial(settings)
            if trial and not trial.model.saturations.weight:
                self._say("rail", message, settings, trial)
                return
        self._say("rail", f"{message}: raise weight_int_bits, or scale x up or d down")

    def protection(self) -> None:
        share = self.latest.protecting.mean
        if share > 0.5 and self.latest.erle_db < 10:
            message = f"protection acted {share:.0%} of the time, and holds the filter back"
            self._offer("protection", message, [{"protect": False}])

    def guard_bits(self) -> None:
        design = self.latest.design
        if self.latest.diverged or not self.latest.reference.tail:
            return
        formats, loud = design.formats, self.survey.level.loud
        step = design.steps.mu_lms
        if design.normalise:
            step /= design.total_taps * loud**2
        elif design.update == "blend":
            step = design.steps.mu_ssslms * 2.0**-design.epsilon_shift
        update = step * loud * math.sqrt(self.latest.error.tail_mean) * formats.sample.lsb
        if update < formats.weight.lsb:
            options = [{"guard_bits": min(design.guard_bits + more, 16)} for more in (2, 4, 6, 8)]
            self._offer("stall", "adaptation stalls, since its updates round to zero", options)

    def normalisation(self) -> None:
        design, level = self.latest.design, self.survey.level
        fixed = design.mu_lms or design.mu_ssslms or design.slicer_levels
        if not design.normalise and not fixed and level.loud > 1.4 * level.mean:
            message = "a fixed step cannot follow the changing level of x"
            self._offer("normalise", message, [{"normalise": True}])

    def limits(self) -> None:
        """Say what holds the result back where no setting that we can try would help."""
        latest = self.latest
        if latest.diverged or not latest.reference.tail:
            return
        failed = latest.decisions.lost_lock if latest.decisions else latest.erle_db < _POOR_ERLE_DB
        if failed and not self.survey.arrivals:
            message = "x and d seem unrelated: check the files and channels, or record more"
            self._say("unrelated", message)
        elif failed and latest.decisions:
            message = "the eye does not stay open: train for longer, or check x for noise and nulls"
            self._say("convergence", message)
        elif failed:
            message = "little of d is removed: record more, or check its end for noise or talk"
            self._say("convergence", message)
        elif 0 < latest.error.tail_mean < 0.6 and not self.job.recording.codes:
            message = "the error is under one LSB, so rounding limits it: raise sample_bits"
            self._say("resolution", message)
        if latest.model.saturations.y > latest.job.samples / 1000:
            self._say("clipping", "y saturates often: scale d down, and check it for clipping")

    def outcome(self) -> Trial | None:
        if not self.settings:
            return None
        latest = self.latest
        return Trial(self.settings, self.job.samples, finite(latest.erle_db), finite(latest.mse_db))

    @property
    def _start(self) -> int:
        return window_start(self.latest.design)

    def _level_is_far(self) -> bool:
        design = self.latest.design
        gap = 20 * math.log10(self.survey.fitting_rms(design) / design.input_rms)
        if design.normalise:
            return design.regularisation is None and abs(gap) > _FAR_NORMALISED_DB
        return abs(gap) > _FAR_DB or (gap > 0.5 and self.latest.diverged)

    def _trial(self, settings: Settings) -> Scores | None:
        """None if the keys do not make a design."""
        if "taps" in settings:
            settings = settings | {"initial_weights": None}
        try:
            design = self.latest.design.replace(**settings)
        except InputError:
            return None
        return score(design, self.job)

    def _gain(self, trial: Scores) -> float:
        self._baseline = self._baseline or score(self.latest.design, self.job)
        return trial.merit_db - self._baseline.merit_db

    def _offer(self, topic: str, message: str, options: Iterable[Settings]) -> None:
        """Take the cheapest of `options` that is near the best, if it is worth its hardware."""
        trials = [(option, self._trial(option)) for option in options]
        # A quick filter gains a few dB on anything, by cancelling near-end speech as well.
        gains = [
            self._gain(trial) if trial and not trial.diverged and trial.erle_db > 10 else 0
            for _, trial in trials
        ]
        if max(gains) >= _WORTH_HARDWARE_DB:
            first = next(i for i, gain in enumerate(gains) if gain > max(gains) - 1)
            self._say(topic, message, *trials[first])

    def _say(
        self,
        topic: str,
        message: str,
        settings: Settings | None = None,
        trial: Scores | None = None,
    ) -> None:
        own = self.latest.design.model_dump(mode="json")
        changes = {key: value for key, value in (settings or {}).items() if own[key] != value}
        trial = trial or (self._trial(changes) if changes else None)
        self.advice.append(Advice(topic, message, changes if trial else {}))
        if trial:
            self.settings |= changes
            self.latest = self._baseline = trial
