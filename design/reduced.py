"""A design with fewer taps, for checks that would take too long on the whole of it."""

from .design import Design


def reduced(design: Design, *, lanes: int | None = None, slots: int | None = None) -> Design:
    """At most so many tap sections, and taps in each. A smaller design stays as it is."""
    timing = design.timing
    path = design.secondary_path
    if slots and len(path) > slots:
        # Its filter has a slot for each coefficient too.
        path = path[max(range(len(path)), key=lambda tap: abs(path[tap])) :][:slots]
    lanes = min(timing.lanes, lanes or timing.lanes)
    slots = min(timing.taps_per_lane, slots or timing.taps_per_lane)
    if (lanes, slots, path) == (timing.lanes, timing.taps_per_lane, design.secondary_path):
        return design
    return design.replace(
        taps=max(lanes * slots // design.inputs, design.samples_per_symbol),
        feedback_taps=min(design.feedback_taps, max(lanes * slots // 2, 2)),
        lanes=lanes if design.architecture == "folded" else 1,
        guard_bits=design.guard_bits,
        initial_weights=None,
        regularisation=None,
        secondary_path=path,
    )


def reduced_size(design: Design, smaller: Design) -> str | None:
    """The size of `smaller` in words, or None if it is the design itself."""
    if smaller is design:
        return None
    taps, lanes = smaller.total_taps, smaller.timing.lanes
    on_lanes = f" on {lanes} lane{'s' * (lanes > 1)}" * (smaller.architecture == "folded")
    bits = smaller.formats.weight.bits
    narrower = f", {bits}-bit weights" * (bits != design.formats.weight.bits)
    path = smaller.secondary_path
    shorter = f", a secondary path of {len(path)}" * (path != design.secondary_path)
    beat = smaller.samples_per_clock
    slower = f", {beat} samples a clock" * (beat != design.samples_per_clock)
    return f"{taps} tap{'s' * (taps > 1)}{on_lanes}{narrower}{shorter}{slower}"


def with_short_beats(design: Design, samples: int) -> Design:
    """At most so many samples a clock, and as many beats to a turn as before."""
    if design.samples_per_clock <= samples:
        return design
    beats = design.update_period // design.samples_per_clock
    return design.replace(samples_per_clock=samples, update_every=beats * samples)


def narrowed(design: Design) -> Design:
    """The same kinds on the narrowest weights."""
    narrow = {"weight_bits": 8, "guard_bits": 0, "weight_int_bits": 2, "initial_weights": None}
    return design.replace(**narrow, mu_lms=None, mu_ssslms=None, leak=0.25 * bool(design.leak))
