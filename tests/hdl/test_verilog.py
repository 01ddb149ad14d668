"""Our Verilog writer against Amaranth's own back end: Yosys must find the two equivalent."""

import random

import pytest
from amaranth import Cat, Const, Module, Mux, Shape, Signal
from amaranth.back import rtlil
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out
from ssslms.common.errors import ToolError
from ssslms.hdl.export.verilog.module import write_module
from ssslms.synth.yosys import run_yosys

BINARY = ["add", "sub", "mul", "and", "or", "xor", "eq", "ne", "lt", "le", "gt", "ge"]


def expression(rng, leaves, depth):
    if depth == 0:
        return rng.choice([*leaves, Const(rng.randint(-9, 9))])
    a, b, c = (expression(rng, leaves, rng.randrange(depth)) for _ in range(3))
    start = rng.randrange(len(a))
    amount = b.as_unsigned()[:2]
    return rng.choice(
        [
            *(getattr(a, f"__{name}__")(b) for name in BINARY),
            *(~a, -a, a.any(), a.all(), a.xor(), a.bool(), a.as_signed(), a.as_unsigned()),
            *(a[start:], a[: start + 1], a[start], Cat(a, b), a[start].replicate(3)),
            *(
                a << amount,
                a >> amount,
                a.as_unsigned().bit_select(amount, 2),
                Mux(a, b, c),
                Mux(a[0], b, c),
            ),
        ]
    )


class Random(wiring.Component):
    def __init__(self, seed):
        self.rng = random.Random(seed)
        members = {f"i{n}": In(Shape(n // 2 + 1, n % 2 == 1)) for n in range(8)}
        members |= {f"o{n}": Out(Shape(n % 9 + 1, n % 2 == 1), init=0) for n in range(60)}
        super().__init__(members)

    def elaborate(self, platform):
        m, rng = Module(), self.rng
        leaves = [getattr(self, f"i{n}") for n in range(8)]
        leaves.append(state := Signal(4, init=5))

        def value():
            return expression(rng, leaves, 3)

        m.d.sync += state.eq(value())
        for n in range(60):
            output, domain = getattr(self, f"o{n}"), m.d[rng.choice(["comb", "comb", "sync"])]
            if n % 3:
                domain += output.eq(value())
                continue
            with m.If(value().bool()):
                domain += output.eq(value())
            with m.Elif(value().as_unsigned()), m.Switch(self.i4):
                with m.Case(1, "1-0"):
                    domain += output[1:3].eq(value())
                with m.Default():
                    domain += Cat(output[0], output[2:]).eq(value())
        return m


def prove_equivalent(verilog, seed, folder):
    (folder / "ours.v").write_text(verilog)
    (folder / "theirs.il").write_text(rtlil.convert(Random(seed), name="theirs"))
    script = [
        "read_verilog ours.v; read_rtlil theirs.il; proc -norom",
        "miter -equiv -flatten -make_assert theirs ours miter",
        "sat -verify -prove-asserts -seq 3 miter",
    ]
    return run_yosys(script, cwd=folder)


@pytest.mark.parametrize("seed", [0, 1, 7])
def test_random_logic_is_equivalent(seed, tmp_path):
    assert "SUCCESS" in prove_equivalent(write_module("ours", Random(seed)).text, seed, tmp_path)


def test_the_comparison_can_fail(tmp_path):
    verilog = write_module("ours", Random(0)).text.replace(" + ", " - ")
    with pytest.raises(ToolError, match="proof did fail"):
        prove_equivalent(verilog, 0, tmp_path)
