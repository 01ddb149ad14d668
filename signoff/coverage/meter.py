"""The points of a register bank's power meter."""

from ...hdl.roles import Role
from .scope import Rows, Scope


def meter(s: Scope) -> Rows:
    if not s.build.bus:
        return
    unit, rule = s.top[Role.POWER_METER], s.design.interface.meter
    for beats, skipped in (("second", 1), ("third", 2)):
        waiting = f"{unit / 'result_valid'} && {unit / 'beats_to_skip'} == {skipped}"
        yield f"next pick in the {beats} beat", waiting
    if (places := rule.samples_per_beat * rule.parts) > 1:
        for place in range(places):
            yield (
                f"code {place} of a beat picked",
                f"{unit / 'picked'} && {unit / 'place'} == {place}",
            )

    squaring, size = unit / "valid_after_operand", unit / "absolute"
    exact = 2**rule.mantissa_bits
    yield "lowest code squared", f"{squaring} && {size} == {-rule.sample.min}"
    yield "magnitude squared as it is", f"{squaring} && {size} != 0 && {size} < {exact}"
    if exact <= rule.sample.max:
        yield "magnitude rounded", f"{squaring} && {size} > {exact} && {size}[0]"
    yield (
        "a mean leaks",
        f"{unit / 'valid_after_scale'} && |({unit / 'added'} >> {rule.average_bits})",
    )
    yield "restart with means to clear", f"{unit / 'clear'} && {unit / 'added'} != 0"
    yield "reset while a pick is squared", f"rst && {squaring}"
