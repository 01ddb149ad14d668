"""The adaptive filter: one controller around the taps of any architecture."""

from typing import Any

from amaranth import Cat, Module, Mux, Signal, Value, signed
from amaranth.lib import wiring

from ..design import Design
from .datapath import Datapath, TapFactory
from .delay import SampleDelay, carried, delayed, strobes
from .error import Error
from .events import Events
from .fixed import shape, wire
from .folded import FoldedDatapath
from .gain import Gain
from .lane import Lane
from .normaliser import Level, NormalisedGain
from .output_queue import OutputQueue
from .parallel import ParallelDatapath
from .ports import core_ports, field_bits, members
from .protection import add_protection
from .schedule import Schedule
from .tap import Tap


def tap_class(design: Design) -> type[Tap] | type[Lane]:
    return Lane if design.architecture == "folded" else Tap


class Core(wiring.Component):
    """The adaptive filter: the controller, and a datapath that holds the taps.

    Its ports are those of the generated Verilog, and docs/core.md has their contract. A sample is
    accepted every `design.timing.clocks_per_sample` clocks while results are taken, and its result
    is offered `design.timing.latency` clocks later.
    """

    def __init__(self, design: Design, make_tap: TapFactory | None = None) -> None:
        self.design = design
        self._make_tap = make_tap or tap_class(design)
        super().__init__(members(core_ports(design)))

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        design = self.design
        folded = design.architecture == "folded"
        datapath = (FoldedDatapath if folded else ParallelDatapath)(design, self._make_tap)
        m.submodules.datapath = datapath
        m.submodules.schedule = schedule = Schedule(design)
        m.submodules.error = error = Error(design)
        m.submodules.events = events = Events(design)

        # Clocks are counted from `start`, the one after a sample is accepted.
        accept = wire(m, "accept", self.s_axis_tvalid & self.s_axis_tready)
        start = strobes(m, "accepted", accept, 1)[1]
        d = self._take_sample(m, accept, datapath)
        for port in ("revert_to_lms", "freeze", *design.settings):
            m.d.comb += getattr(schedule, port).eq(getattr(self, port))
        m.d.comb += [
            schedule.accept.eq(accept),
            schedule.restart.eq(events.restart),
            datapath.start.eq(start),
            datapath.lms_step.eq(schedule.lms_step),
            datapath.adapt.eq(schedule.adapt),
            datapath.leak.eq(schedule.leak),
            error.total.eq(datapath.total),
            error.d.eq(carried(m, self.design, "d_waiting", d, datapath.latency)),
        ]
        if design.slicer_levels:
            train = delayed(m, "training", self.train, enable=accept)
            m.d.comb += error.train.eq(
                carried(m, self.design, "train_waiting", train, datapath.latency)
            )

        error_at = datapath.latency + error.latency
        error_valid = strobes(m, "error_valid", datapath.done, error.latency)[-1]
        level = self._make_level(m, start, datapath) if design.normalise else None
        shown, step = error, schedule.step
        if level is not None and design.protect:
            shown, step = add_protection(m, design, datapath, schedule, level, error, error_valid)
        gain = self._make_gain(m, level, step, schedule, datapath, error)
        if folded and not design.normalise:
            m.d.comb += gain.start.eq(error_valid)
        gain_at = error_at + gain.latency
        gain_valid = strobes(m, "gain_valid", error_valid, gain.latency)[-1]
        m.d.comb += [datapath.gain.eq(gain.gain), datapath.gain_valid.eq(gain_valid)]

        queue = self._give_result(m, accept, shown, error_valid, error_at)
        in_flight = self._in_flight(m, accept, start, gain_valid, gain_at)
        ready = queue.room & ~events.busy
        m.d.comb += self.s_axis_tready.eq(ready & ~in_flight if folded else ready)
        self._serve_events(m, events, datapath, in_flight)

        adapts = carried(m, self.design, "adapt_waiting", schedule.adapt, gain_at)
        raised = Cat(
            error_valid & shown.y_clipped,
            error_valid & shown.e_clipped,
            gain_valid & adapts & gain.clipped,
            datapath.refused,
        )
        kept = Mux(self.clear_saturated, 0, self.saturated)
        # Until a restart is over, the taps may still hold their power-up values.
        restarting = Signal(init=1)
        m.d.sync += restarting.eq(events.restart | (restarting & ~datapath.event_done))
        m.d.sync += self.saturated.eq(Mux(events.restart | restarting, 0, kept | raised))

        timing = design.timing
        assert timing.latency == 1 + error_at + queue.latency
        assert timing.clocks_per_sample == (gain_at + 2 if folded else 1)
        assert timing.reset_clocks == 1 + datapath.restart_clocks
        assert timing.update_delay == (gain_at + 4 if design.architecture == "pipelined" else 0)
        return m

    def _take_sample(self, m: Module, accept: Value, datapath: Datapath) -> Value:
        """Registers and delays each field of the input, and returns d."""
        design = self.design
        delays = {f"x_{n}_delay": design.bulk_delay for n in range(design.inputs)}
        samples = []
        for place, (name, length) in enumerate(
            [*delays.items(), ("d_delay", design.reference_delay)]
        ):
            m.submodules[name] = delay = SampleDelay(shape(design.formats.sample), length)
            field = self.s_axis_tdata.word_select(place, field_bits(design))
            m.d.comb += [delay.advance.eq(accept), delay.i.eq(field)]
            samples.append(delay.o)
        m.d.comb += [port.eq(x) for port, x in zip(datapath.x, samples[:-1], strict=True)]
        return samples[-1]

    def _make_level(self, m: Module, start: Value, datapath: Datapath) -> Level:
        m.submodules.level = level = Level(self.design)
        m.d.comb += level.start.eq(start)
        m.d.comb += [port.eq(x) for port, x in zip(level.x, datapath.x, strict=True)]
        return level

    def _make_gain(
        self,
        m: Module,
        level: Level | None,
        step: Value,
        schedule: Schedule,
        datapath: Datapath,
        error: Error,
    ) -> Gain | NormalisedGain:
        error_at = datapath.latency + error.latency
        inputs = {"e": (error.e, error_at), "step": (step, 0)}
        gain: Gain | NormalisedGain
        if level is not None:
            gain = NormalisedGain(self.design, level, datapath)
            inputs["energy"] = level.energy, level.latency
            if self.design.update != "lms":
                inputs["lms_step"] = schedule.lms_step, 0
                inputs["peak"] = level.peak, level.latency
                inputs["weight_sum"] = datapath.weight_sum, datapath.latency
                inputs["term_sum"] = datapath.term_sum, datapath.latency
        else:
            gain = Gain(self.design)
        m.submodules.gain_former = gain
        for port, (value, ready_at) in inputs.items():
            waiting = carried(m, self.design, f"{port}_waiting", value, error_at - ready_at)
            m.d.comb += getattr(gain, port).eq(waiting)
        return gain

    def _give_result(
        self, m: Module, accept: Value, error: Any, error_valid: Value, error_at: int
    ) -> OutputQueue:
        design = self.design
        last = delayed(m, "last", self.s_axis_tlast, enable=accept)
        y, e = (Signal(signed(field_bits(design)), name=f"{n}_field") for n in "ye")
        m.d.comb += self.m_axis_tdata.eq(Cat(y, e))
        results = [(error.y, y), (error.e, e)]
        results.append((carried(m, self.design, "last_waiting", last, error_at), self.m_axis_tlast))
        if design.slicer_levels:
            results.append((error.decision, self.decision))
        if design.protect:
            results.append((error.protecting, self.protecting))

        result = Cat(value for value, _ in results)
        capacity = 1 if design.architecture == "folded" else design.timing.latency + 1
        m.submodules.output_queue = queue = OutputQueue(len(result), capacity)
        m.d.comb += [
            queue.reserve.eq(accept),
            queue.push.eq(error_valid),
            queue.result.eq(result),
            queue.ready.eq(self.m_axis_tready),
            self.m_axis_tvalid.eq(queue.valid),
        ]
        rest: Value = queue.oldest
        for value, port in results:
            bits, rest = rest[: len(value)], rest[len(value) :]
            m.d.comb += port.eq(bits.as_signed() if value.shape().signed else bits)
        return queue

    def _in_flight(
        self, m: Module, accept: Value, start: Value, gain_valid: Value, gain_at: int
    ) -> Value:
        """High from `start` to the clock of the sample's gain."""
        if self.design.architecture == "parallel":
            return start
        in_flight = Signal()
        if self.design.architecture == "folded":
            m.d.sync += in_flight.eq(accept | (in_flight & ~gain_valid))
        else:
            m.d.sync += in_flight.eq(
                accept | Cat(strobes(m, "under_way", start, gain_at - 1)).any()
            )
        return in_flight

    def _serve_events(
        self, m: Module, events: Events, datapath: Datapath, in_flight: Value
    ) -> None:
        m.d.comb += [
            events.restart_request.eq(self.restart),
            events.in_flight.eq(in_flight),
            events.event_done.eq(datapath.event_done),
            self.busy.eq(events.busy),
        ]
        for port in ("restart", "flush", "load", "read", "address", "load_weight"):
            m.d.comb += getattr(datapath, port).eq(getattr(events, port))
        if self.design.weight_access:
            m.d.comb += [
                events.load_request.eq(self.weight_load),
                events.read_request.eq(self.weight_read),
                events.requested_address.eq(self.weight_address),
                events.requested_weight.eq(self.weight_wdata),
                self.weight_rdata.eq(datapath.read_weight),
            ]
