"""The regression's scenarios. docs/verification.md says what each one is for."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ...design import Design
from ...design.receiver import Idle
from ...design.structure import BackedOff, ErrorSign, Kalman, Microphone, Sliced
from ...signals.scenario import Restart, Scenario, Traffic
from . import adaptation, control, counts, events, gains, limits, lock, protection, receiver, turns
from .script import LENGTHS, Script, check_length

__all__ = ["ENTRIES", "LENGTHS", "catalogue", "check_length", "named_scenario", "scenario_names"]

_ROUGH = Traffic(idle=0.3, backpressure=0.3, noise=True)
_HURRIED = Traffic(noise=True)


@dataclass(frozen=True)
class _Entry:
    write: Callable[[Script], None]
    traffic: Traffic = _HURRIED
    applies: Callable[[Design], object] = lambda design: True


def _on_each_axis(write: Callable[[Script], None]) -> Callable[[Script], None]:
    """A complex core gets exact codes on I, then on Q, and then mixed. A quick run gets one."""

    def each(s: Script) -> None:
        choices = [(0, 0), (0, 1), (1, 0), None] if s.lines.parts > 1 else [None]
        if s.length == "quick" and len(choices) > 1:
            choices = [choices[s.rng.integers(len(choices))]]
        for number, axes in enumerate(choices):
            s.axes = axes
            if number:
                s.send(np.zeros(s.lines.taps), 0, freeze=1)
                s.add(Restart())
            write(s)

    return each


def _has(kind: type) -> Callable[[Design], bool]:
    return lambda design: any(isinstance(part, kind) for part in vars(design.structure).values())


def _several_inputs(design: Design) -> bool:
    return design.structure.lines.inputs > 1


def _takes_turns(design: Design) -> bool:
    return design.structure.schedule.update_every > 1


def _blocks_dc(design: Design) -> bool:
    return design.structure.dc_shift is not None


def _weight_access(design: Design) -> bool:
    return design.build.weight_access


ENTRIES = {
    "sparse_channel": _Entry(adaptation.sparse_channel, Traffic()),
    "dispersive_channel": _Entry(adaptation.dispersive_channel, Traffic()),
    "zero_crossing": _Entry(adaptation.zero_crossing),
    "mode_switches": _Entry(adaptation.mode_switches, _ROUGH),
    "step_sizes": _Entry(adaptation.step_sizes, _ROUGH),
    "freeze": _Entry(adaptation.freeze, _ROUGH),
    "silence": _Entry(adaptation.silence),
    "levels": _Entry(adaptation.levels),
    "counters": _Entry(counts.counters),
    "slicer": _Entry(_on_each_axis(adaptation.slicer), _ROUGH, _has(Sliced)),
    "tones": _Entry(lock.tones, _ROUGH, _has(BackedOff)),
    "idle_link": _Entry(lock.idle_link, _ROUGH, _has(Idle)),
    "blind_start": _Entry(receiver.blind_start, _ROUGH, lambda design: design.structure.blind),
    "carrier": _Entry(receiver.carrier, _ROUGH, lambda design: design.structure.carrier),
    "feedback": _Entry(receiver.feedback, _ROUGH, lambda design: design.structure.feedback),
    "turns": _Entry(turns.turns, _ROUGH, _takes_turns),
    "beats": _Entry(turns.beats, applies=lambda design: design.timing.samples_per_clock > 1),
    "each_input": _Entry(adaptation.each_input, applies=_several_inputs),
    "offsets": _Entry(adaptation.offsets, _ROUGH, _blocks_dc),
    "double_talk": _Entry(protection.double_talk, applies=_has(Kalman)),
    "uncertainty": _Entry(protection.uncertainty, applies=_has(Kalman)),
    "regressors": _Entry(protection.regressors, applies=_has(Kalman)),
    "closed_loop": _Entry(control.closed_loop, Traffic(), _has(Microphone)),
    "path_filter": _Entry(control.path_filter, applies=_has(Microphone)),
    "output_rails": _Entry(_on_each_axis(limits.output_rails)),
    "gain_rails": _Entry(_on_each_axis(limits.gain_rails)),
    "gain_codes": _Entry(gains.gain_codes, applies=lambda design: not _has(ErrorSign)(design)),
    "weight_rails": _Entry(_on_each_axis(limits.weight_rails)),
    "extreme_operands": _Entry(limits.extreme_operands),
    "rounding": _Entry(_on_each_axis(limits.rounding)),
    "small_updates": _Entry(_on_each_axis(limits.small_updates), applies=_weight_access),
    "weight_access": _Entry(events.weight_access, applies=_weight_access),
    "restart": _Entry(events.restart),
    "reset_phases": _Entry(events.reset_phases, Traffic(backpressure=0.3, noise=True)),
    "power_up": _Entry(events.power_up),
    "random_events": _Entry(events.random_events, _ROUGH),
    "axi_full_rate": _Entry(events.frames, Traffic(library=True)),
    "axi_idle": _Entry(events.frames, Traffic(idle=0.5, library=True)),
    "axi_backpressure": _Entry(events.frames, Traffic(backpressure=0.5, library=True)),
    "axi_idle_backpressure": _Entry(events.frames, Traffic(0.5, 0.5, library=True)),
}


def catalogue(
    design: Design, seed: int = 0, length: str = "normal", reach: int | None = None
) -> list[Scenario]:
    """Every scenario that applies to `design`. Each depends only on its name and the arguments."""
    return [named_scenario(design, name, seed, length, reach) for name in scenario_names(design)]


def scenario_names(design: Design) -> list[str]:
    return [name for name, entry in ENTRIES.items() if entry.applies(design)]


def named_scenario(
    design: Design, name: str, seed: int, length: str, reach: int | None
) -> Scenario:
    script = Script(design, name, seed, length, reach)
    ENTRIES[name].write(script)
    return script.finish(ENTRIES[name].traffic)
