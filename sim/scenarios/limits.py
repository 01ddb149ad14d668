"""Scenarios at the edges of the arithmetic: every rail, the largest operands, and ties."""

from itertools import cycle, islice, product

import numpy as np

from ...design import Format
from ...design.structure import BackedOff, Normalised
from ...signals.scenario import ClearFlags, Load, Read, Restart
from .script import Codes, Script

_MOST_SUMMED_TAPS = 256


def output_rails(s: Script) -> None:
    low, high = s.sample.min, s.sample.max
    # y is zero, so e = d reaches both rails and must raise no flag.
    s.load_all(0)
    s.send([0, 0], [low, high], freeze=1)
    s.check_flags()

    # With one weight of −1, y is −x: go to each rail, and one code past it, one flag at a time.
    s.load(0, -(1 << s.weight.fraction))
    for x, d in ((-high, 0), (low, high), (1, high - 1), (1, high), (-1, low + 1), (-1, low)):
        s.send([x], d, freeze=1)
        s.check_flags()
    if s.lines.total_taps > 1:
        s.load(s.lines.taps if s.lines.inputs > 1 else 1, -(1 << s.weight.fraction))
        for x in (-low // 2, -low // 2 + 1, low // 2 + 1, low // 2):
            s.send([0, x, x, 0], x > 0 and low, freeze=1)
            s.check_flags()

    # The largest sums of both signs, which must not wrap in the adder tree.
    s.load_all(s.weight.min)
    _each_bit_past_the_rails(s)
    for x in (low, high):
        s.send(np.full(s.lines.taps + 1, x), x, freeze=1)
        s.check_flags()
    s.add(ClearFlags(held=True))
    s.send_noise(8, freeze=1)
    s.check_flags()
    _diverge(s)


def gain_rails(s: Script) -> None:
    top = s.mu.max
    # A normalised μ·e is largest when the line holds just enough energy to adapt.
    x, step = 0, s.structure.step
    if isinstance(step, Normalised):
        x = min(int((step.regularisation / 32) ** 0.5) + 1, s.sample.max)
    for d in (s.sample.min, s.sample.max):
        for revert, frozen in ((1, 1), (1, 0), (0, 0)):
            s.add(Restart())
            steps = {"mu_lms": top, "mu_ssslms": top, "warmup": 0, "lms_period": 0}
            s.send([x], d, revert_to_lms=revert, freeze=frozen, **steps)
            s.send(np.zeros(s.landing), 0, freeze=1)
            s.check_flags()

    s.add(ClearFlags(held=True))
    count = s.scaled(60)
    s.send_noise(count, mu_lms=top, mu_ssslms=top, revert_to_lms=s.chance(0.5, count))
    s.check_flags()


def weight_rails(s: Script) -> None:
    taps, top = s.lines.total_taps, s.mu.max
    # One weight at a rail and one push, outwards and then inwards: the flag has a single cause.
    x = max(1, s.sample.max >> (s.weight.integer_bits + 1))
    for rail, outwards in ((s.weight.max, s.sample.max), (s.weight.min, s.sample.min)):
        for d in (outwards, ~outwards):
            s.add(Restart())
            s.load(0, rail)
            s.send([x], d, revert_to_lms=1, mu_lms=top)
            s.send(np.zeros(s.landing), 0, freeze=1)
            s.read_some()
            s.check_flags()

    # Each tap section in turn is the only one to refuse.
    sections = s.rng.permutation(np.arange(0, taps, s.design.timing.taps_per_lane))
    s.send(np.full(s.lines.taps, x), 0, freeze=1)
    for tap in sections[: s.scaled(64) * s.weight_access].tolist():
        s.add(Restart())
        s.load(tap, s.weight.max)
        pushed = np.arange(1 + s.landing) == 0
        # An equaliser would take a constant d for an idle link, and stop adapting.
        varied = np.where(pushed, s.sample.max, s.uniform(s.sample, len(pushed)))
        s.send(np.full(len(pushed), x), varied, freeze=~pushed, revert_to_lms=1, mu_lms=top)
        s.check_flags()

    # Every weight near one rail or the other, under updates of every size.
    rails = s.pick([s.weight.min, s.weight.max], taps)
    for rail in (rails, ~rails):
        s.load_all(rail - np.sign(rail) * s.rng.integers(0, 3, taps))
        count = s.scaled(60) + s.landing
        x_codes = s.any_size(s.sample, (count, s.lines.inputs))
        modes = s.chance(0.5, count)
        s.send(x_codes, s.uniform(s.sample, count), revert_to_lms=modes, **s.steps(count))
        s.check_flags()

    # With no load to help: a level that the filter cannot reach pushes the weights out.
    s.add(Restart())
    faint = max(1, s.sample.max >> s.weight.integer_bits >> (s.lines.taps > 1))
    for d in (s.sample.max, s.sample.min):
        count = s.scaled(40 if s.weight_access else 400)
        pulses = np.zeros((count, s.lines.inputs), np.int64)
        pulses[:: min(s.lines.taps, 8), 0] = faint
        s.send(pulses, d, revert_to_lms=1, mu_lms=top, mu_ssslms=top)
        s.check_flags()


def extreme_operands(s: Script) -> None:
    def extremes(fixed: Format) -> list[int]:
        return [fixed.min, fixed.min, fixed.min + 1, -1, 0, 1, fixed.max - 1, fixed.max]

    # The lowest weight times the lowest sample is the one product that outgrows the update path.
    s.load_all(0)
    for address, d in product(range(s.lines.parts), (s.sample.min, s.sample.max - 1)):
        s.add(Load(address, s.weight.min))
        s.send([s.sample.min], d, warmup=0, lms_period=0)
        s.send(np.zeros(s.landing), 0, freeze=1)
        s.read_some()
    for _ in range(s.scaled(3)):
        s.load_all(s.pick(extremes(s.weight), s.lines.total_taps))
        count = 16 + s.landing
        x = s.pick(extremes(s.sample), (count, s.lines.inputs))
        modes = {"revert_to_lms": s.chance(0.3, count), "warmup": 0, "lms_period": 0}
        s.send(x, s.pick(extremes(s.sample), count), **modes, **s.steps(count))
        s.check_flags()


def rounding(s: Script) -> None:
    """Codes with one or two bits set make exact halves common in every product."""

    def few_bits(bits: int, shape: int | tuple[int, ...], signs: list[int]) -> Codes:
        return s.pick(signs, shape) * (s.pick([1, 1, 3], shape) << s.rng.integers(0, bits, shape))

    _tied_updates(s)
    for _ in range(s.scaled(4)):
        sparse = s.chance(min(1, 3 / s.lines.total_taps), s.lines.total_taps)
        s.load_all(few_bits(s.weight.fraction - 1, s.lines.total_taps, [-1, 1]) * sparse)
        count = 50 + s.landing
        x = few_bits(s.sample.bits - 2, (count, s.lines.inputs), [-1, 1])
        port = s.mu.bits - 1
        s.send(
            x,
            few_bits(s.sample.bits - 2, count, [-1, 1]),
            revert_to_lms=s.chance(0.5, count),
            freeze=np.arange(count) < 10,
            mu_lms=few_bits(port, count, [1]),
            mu_ssslms=few_bits(port, count, [1]),
        )
        s.check_flags()


def small_updates(s: Script) -> None:
    """With x and d at one half and y near zero, a weight sets its regressor and the step μ·e."""
    shift, half = s.structure.formats.update_shift, -s.sample.min // 2

    # A constant would halve the step of a core that backs off, and this sequence is white.
    signs = cycle([1, 1, 1, -1, 1, -1, -1] if isinstance(s.structure.step, BackedOff) else [1])

    def halves(count: int) -> Codes:
        return half * np.array(list(islice(signs, count)))

    def update(gain: int, addresses: tuple[int, ...] | None, d: int = half) -> None:
        step = min(int(gain * 2.0**s.structure.step.shift / abs(d)), s.mu.max)
        s.send(halves(1), d, mu_lms=step, mu_ssslms=step, warmup=0, lms_period=0)
        s.send(halves(s.landing), 0, freeze=1)
        s.add(Read(addresses))

    def weight(regressor: Codes) -> Codes:
        return np.clip(regressor << s.structure.formats.guard_bits + 1, s.weight.min, s.weight.max)

    first = (s.address_of(0),)
    s.load_all(0)
    s.send(halves(s.lines.taps), 0, freeze=1)
    # The lowest e reaches the gain's lowest code with half the step that any other would need.
    update(1 << s.structure.formats.coefficient.bits - 1, first, s.sample.min)
    s.check_flags()

    # One bit above a tie, for each bit that rounding drops from the update.
    for bit in range(shift - 1):
        s.load(0, int(weight(np.array(1))))
        update(1 << shift - 1 | 1 << bit, first)

    # In every tap, a regressor of each size with the smallest size of gain that may not skip it.
    if s.design.build.skipping:
        negative = np.arange(s.lines.total_taps) % 2 == 1
        for bits in range(1, min(shift, s.structure.formats.coefficient.bits - 1)):
            s.load_all(weight(np.where(negative, -(1 << bits), (1 << bits) - 1)))
            update(7 << shift - bits >> 2 + (bits > 1), None)
    s.send_noise(4, freeze=1)


def _tied_updates(s: Script) -> None:
    """While the weights are tiny, e is d: an odd multiple of a power of two that makes a tie."""
    formats, count = s.structure.formats, 32
    x_shift = s.rng.integers(s.sample.bits - 1, size=count)
    regressor_shift = x_shift + formats.regressor_lms.fraction - s.sample.fraction
    wanted = formats.update_shift - 1 - regressor_shift + s.structure.step.shift
    step_shift = np.clip(wanted, 0, s.mu.bits - 1)
    d = s.pick([-7, -5, -3, -1, 1, 3, 5, 7], count) << np.clip(
        wanted - step_shift, 0, s.sample.bits - 4
    )
    s.load_all(0)
    s.send(s.pick([-1, 1], count) << x_shift, d, revert_to_lms=1, mu_lms=1 << step_shift)
    s.send(np.zeros(s.landing), 0, freeze=1)
    s.read_some()
    if not s.structure.step.follows_level:
        _gain_bits(s)


def _gain_bits(s: Script) -> None:
    """While the weights are zero e is d, so d and the step set every bit of μ·e."""
    shift, port = s.structure.step.shift, s.mu
    s.add(Restart())
    s.load_all(0)
    s.send(np.zeros(s.lines.taps), 0, freeze=1)
    steps = 1 << np.arange(port.bits)
    steps = steps[
        steps << s.sample.bits - 2 < 2.0 ** (s.structure.formats.coefficient.bits - 1 + shift)
    ]
    for d in (s.sample.min // 2, -1) if len(steps) else ():
        s.send(np.zeros(len(steps)), d, revert_to_lms=1, mu_lms=steps)
    s.check_flags()

    # One bit above a tie, for each bit that rounding drops. Few taps need more tries to show it.
    s.send_noise(s.lines.taps, freeze=1)
    bits = [*range(shift - 1 if shift <= port.bits else 0)] * -(-16 // s.lines.total_taps)
    for bit in bits[: s.scaled(64)]:
        even = int(s.rng.integers(port.max + 1)) >> shift + 1 << shift + 1
        s.add(Restart())
        x = s.uniform(s.sample, (1, s.lines.inputs))
        s.send(x, 1, revert_to_lms=1, mu_lms=even | 1 << shift - 1 | 1 << bit)
        s.send_noise(s.landing, freeze=1)
        s.add(Read(tuple(range(min(s.weights, 32)))))


def _each_bit_past_the_rails(s: Script) -> None:
    """With every weight at its lowest, the sum stops where a single bit shows it out of range."""
    lines = s.lines
    window = -(-lines.taps // lines.samples_per_symbol)
    s.send_in_order(_sums_at_each_octave(s, window, lines.inputs), 0, freeze=1)
    s.check_flags()
    if s.axes or lines.columns == lines.inputs:
        return
    # The highest bits take every sample of a symbol, and both products of each part.
    codes = _sums_at_each_octave(s, max(lines.taps // lines.samples_per_symbol, 1), lines.columns)
    x = np.pad(codes, (0, -len(codes) % s.every))
    for q in (x, ~x)[: lines.parts]:
        rows = np.tile(np.column_stack([x, q][: lines.parts]), lines.columns // lines.parts)
        s.send_rows(rows, np.zeros((len(x), lines.parts), np.int64), freeze=1)
        s.check_flags()


def _sums_at_each_octave(s: Script, window: int, copies: int) -> list[int]:
    """For a sum over so many `copies` of each of the last `window` codes."""
    gain = copies << s.weight.integer_bits - 1
    octaves = (min(window, _MOST_SUMMED_TAPS) * gain).bit_length()
    x = [0] * min(window, _MOST_SUMMED_TAPS)
    for sense, octave in product((1, -1), range(octaves)):
        wanted, held = round(sense * s.sample.min * (2**octave + 1 / 2) / gain), 0
        for _ in range(window + s.per_beat):
            short = wanted - sum(x[max(len(x) + 1 - window, 0) :])
            x.append(min(max(short, s.sample.min), s.sample.max))
            if (held := held + (x[-1] == short)) == s.per_beat:
                break
    return x


def _diverge(s: Script) -> None:
    top, count = s.mu.max, s.scaled(60) + 2 * s.landing
    s.add(Restart())
    rails = s.pick([s.sample.min, s.sample.max], (count, s.lines.inputs + 1))
    s.send(rails[:, 1:], rails[:, 0], mu_lms=top, mu_ssslms=top)
