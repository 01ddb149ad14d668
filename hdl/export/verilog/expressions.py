"""Amaranth values as Verilog expressions.

Every net is an unsigned vector, and every operand is written at exactly the width of its result.
So Verilog's rules for width and sign never come into play, and lint has nothing to say.
"""

from collections.abc import Callable, Iterable
from itertools import groupby
from typing import Any, NamedTuple

from amaranth import Cat, Const, Signal, Value
from amaranth.hdl._ast import Concat, Operator, Part, Slice, SwitchValue

_COMPARISONS: dict[str, Callable[[int, int], bool]] = {
    "<": int.__lt__,
    "<=": int.__le__,
    ">": int.__gt__,
    ">=": int.__ge__,
}
_REDUCTIONS = {"b": "|", "r|": "|", "r&": "&", "r^": "^"}
# The low bits of these depend only on the low bits of their operands.
_MODULAR = {"+", "-", "&", "|", "^"}
# Inside a larger expression these would take on its width and sign, so they get a wire.
_ALONE = {"*", ">>"}


class Bit(NamedTuple):
    """Bit `index` of a net of `width` bits; with no net, the constant `index`."""

    net: str | None
    width: int
    index: int  # type: ignore[assignment]


class Text(NamedTuple):
    """Verilog, and its outermost operator if it would need brackets as an operand."""

    code: str
    operator: str = ""

    def operand(self, unless: str = "") -> str:
        return self.code if self.operator in ("", unless) else f"({self.code})"


def literal(value: int, width: int, is_signed: bool = False) -> str:
    if is_signed and -(1 << (width - 1)) < value < 0:
        return f"(-{literal(-value, width)})"
    value %= 1 << width
    if width == 1:
        return f"1'b{value}"
    return f"{width}'d{value}" if value < 1 << 12 else f"{width}'h{value:x}"


_LOW, _HIGH = Text(literal(0, 1)), Text(literal(1, 1))


def _folded(a: Text, operator: str, b: Text, width: int) -> Text | None:
    """The result, if a constant operand leaves nothing to compute."""
    zero, ones = Text(literal(0, width)), Text(literal(-1, width))
    neutral, absorbing = {"&": (ones, zero), "|": (zero, ones)}.get(operator, (zero, None))
    if absorbing in (a, b):
        return absorbing
    return a if b == neutral else b if a == neutral and operator != "-" else None


class Expressions:
    """`name_of` gives a signal's net. `new_wire(width, code)` declares a wire and names it."""

    def __init__(
        self, name_of: Callable[[Signal], str], new_wire: Callable[[int, str], str]
    ) -> None:
        self._name_of, self._new_wire = name_of, new_wire
        # Each entry keeps its value alive, so that no other can take its id.
        self._wires: dict[int, tuple[Value, str]] = {}

    def text(self, value: Any, width: int) -> Text:
        """`value`, cut or extended to `width` bits as an assignment would."""
        if isinstance(value, Const):
            return Text(literal(value.value, width, value.shape().signed))
        if not len(value):
            return Text(literal(0, width))
        if id(value) in self._wires or _is_wiring(value):
            return self._wiring(value, width)
        operator = getattr(value, "operator", None)
        if isinstance(value, SwitchValue):
            return self._select(value, width)
        if operator in _MODULAR and len(value.operands) == 2:
            a, b = (self.text(operand, width) for operand in value.operands)
            return _folded(a, operator, b, width) or Text(
                f"{a.operand(unless=operator)} {operator} {b.operand()}", operator
            )
        if operator == "-" or (operator == "~" and (value.shape().signed or width <= len(value))):
            return Text(operator + self.text(value.operands[0], width).operand(), "unary")
        if operator == "<<":
            a, b = value.operands
            return Text(f"{self.text(a, width).operand()} << {self._own(b).operand()}", "shift")
        if width > len(value) and not value.shape().signed:
            return Text(f"{{{literal(0, width - len(value))}, {self._own(value).code}}}")
        if width <= len(value):
            if operator in ("s", "u"):
                return self.text(value.operands[0], width)
            if isinstance(value, Slice) and value.start == 0:
                return self.text(value.value, width)
            if isinstance(value, Concat):
                return self._concatenate(value, width)
        if width == len(value) and not isinstance(value, Slice) and operator not in _ALONE:
            return self._whole(value)
        return self._wiring(value, width)

    def assigned(self, value: Any, width: int) -> str:
        """The right-hand side of an assignment to `width` bits."""
        alone = getattr(value, "operator", None) in _ALONE and width == len(value)
        return (self._whole(value) if alone else self.text(value, width)).code

    def condition(self, test: Value, patterns: tuple[str, ...]) -> Text:
        """Whether `test` matches any of the patterns, which are strings of 0, 1 and -."""
        matches = []
        for pattern in patterns:
            cared = [index for index, digit in enumerate(reversed(pattern)) if digit != "-"]
            wanted = int(pattern.replace("-", "") or "0", 2)
            if isinstance(test, Concat) and all(len(part) == 1 for part in test.parts):
                bits = Cat(test.parts[index] for index in cared)
            else:
                bits = test if len(cared) == len(test) else Cat(test[index] for index in cared)
            if len(cared) == 1:
                matches.append(bits if wanted else ~bits)
            else:
                matches.append(bits.as_unsigned() == wanted)
        return self.text(matches[0] if len(matches) == 1 else Cat(matches).any(), 1)

    def _own(self, value: Value) -> Text:
        return self.text(value, len(value))

    def _select(self, value: Any, width: int) -> Text:
        (first, if_first), *others = value.cases
        if first == ("0" * len(value.test),) and [patterns for patterns, _ in others] == [None]:
            test = value.test if len(value.test) == 1 else value.test.any()
            arms = [(self._own(test), others[0][1]), (None, if_first)]
        else:
            arms = [
                (None if patterns is None else self.condition(value.test, patterns), arm)
                for patterns, arm in (*value.cases, (None, Const(0)))
            ]
        texts = []
        for condition, arm in arms:
            if condition is None or condition == _HIGH:
                result = self.text(arm, width)
                break
            if condition != _LOW:
                texts.append((condition, self.text(arm, width)))
        for condition, text in reversed(texts):
            if (text, result) == (_HIGH, _LOW):
                result = condition
            elif text != result:
                choice = f"{condition.operand('unary')} ? {text.operand('unary')}"
                result = Text(f"{choice} : {result.operand(unless='?')}", "?")
        return result

    def _concatenate(self, value: Any, width: int) -> Text:
        parts: list[Text] = []
        for part in value.parts:
            if taken := min(len(part), width):
                parts.insert(0, self.text(part, taken))
                width -= taken
        if len(parts) == 1:
            return parts[0]
        return _braces([_repeat(len(list(same)), part.code) for part, same in groupby(parts)])

    def _whole(self, value: Any) -> Text:
        """The operators that exist only at their own width."""
        if isinstance(value, Part):
            source = self._wiring(value.value, len(value.value)).code
            if value.width == value.stride == 1 and len(value.value) == 1 << len(value.offset):
                if not source.isidentifier():
                    source = self._new_wire(len(value.value), source)
                return Text(f"{source}[{self._own(value.offset).code}]")
            offset = value.offset if value.stride == 1 else value.offset * value.stride
            return self.text(value.value >> offset, value.width)
        operator, operands = value.operator, value.operands
        if operator in _REDUCTIONS:
            if len(operands[0]) > 1:
                return Text(_REDUCTIONS[operator] + self._own(operands[0]).operand(), "reduce")
            return (
                self.text(operands[0], 1) if len(operands[0]) else Text(f"1'b{operator == 'r&':d}")
            )
        a, b = operands
        is_signed = a.shape().signed or b.shape().signed
        if operator == ">>":
            left = self._own(a)
            code = f"$signed({left.code}) >>>" if a.shape().signed else f"{left.operand()} >>"
            return Text(f"{code} {self._own(b).operand()}", operator)
        widths = [len(each) + (is_signed and not each.shape().signed) for each in operands]
        if operator in _COMPARISONS:
            verdicts = {_COMPARISONS[operator](i, j) for i in _limits(a) for j in _limits(b)}
            if len(verdicts) == 1:
                return Text(literal(verdicts.pop(), 1))
        elif operator == "==" and len({*_limits(a), *_limits(b)}) == 1:
            return _HIGH
        elif operator not in ("*", "==", "!="):
            raise NotImplementedError(f"no Verilog for the operator {operator}")
        if operator != "*":
            widths = [max(*widths, 1)] * 2
        texts: Iterable[Text] = map(self.text, operands, widths)
        if operator == "*" and not is_signed:
            # Braces keep an operand at its own width, as $signed does below.
            texts = (Text(f"{{{text.code}}}") if text.operator else text for text in texts)
        cast = is_signed and operator not in ("==", "!=")
        code = f" {operator} ".join(f"$signed({t.code})" if cast else t.operand() for t in texts)
        return Text(code, operator)

    def _wiring(self, value: Value, width: int) -> Text:
        bits = self._bits(value)[:width]
        bits += [bits[-1] if value.shape().signed else Bit(None, 1, 0)] * (width - len(bits))
        pieces = []
        while bits:
            top, run = bits[-1], 1
            if top.net is None:
                while run < len(bits) and bits[-1 - run].net is None:
                    run += 1
                number = sum(bit.index << place for place, bit in enumerate(bits[-run:]))
                pieces.append(literal(number, run))
            elif bits[-2:-1] == [top]:
                while bits[-2 - run : -1 - run] == [top]:
                    run += 1
                pieces.append(_repeat(run, _select_bits(top, 1)))
            else:
                while bits[-1 - run : -run] == [top._replace(index=top.index - run)]:
                    run += 1
                pieces.append(_select_bits(top, run))
            del bits[-run:]
        return _braces(pieces)

    def _bits(self, value: Any) -> list[Bit]:
        """Lowest first. Whatever is not mere wiring gets a wire of its own."""
        width = len(value)
        if isinstance(value, Const):
            return [Bit(None, 1, value.value >> index & 1) for index in range(width)]
        if isinstance(value, Slice):
            return self._bits(value.value)[value.start : value.stop]
        if isinstance(value, Concat):
            return [bit for part in value.parts for bit in self._bits(part)]
        if isinstance(value, Operator) and value.operator in ("s", "u"):
            return self._bits(value.operands[0])
        if not width:
            return []
        if isinstance(value, Signal):
            net = self._name_of(value)
        elif id(value) in self._wires:
            net = self._wires[id(value)][1]
        else:
            net = self.assigned(value, width)
            net = net if net.isidentifier() else self._new_wire(width, net)
            self._wires[id(value)] = value, net
        return [Bit(net, width, index) for index in range(width)]


def _is_wiring(value: Any) -> bool:
    if isinstance(value, Slice):
        return _is_wiring(value.value)
    if isinstance(value, Concat):
        return all(map(_is_wiring, value.parts))
    if isinstance(value, Operator):
        return value.operator in ("s", "u") and _is_wiring(value.operands[0])
    if isinstance(value, Signal | Const | Part | SwitchValue):
        return isinstance(value, Signal | Const)
    raise NotImplementedError(f"no Verilog for {value!r}")


def _limits(value: Value) -> tuple[int, int]:
    if isinstance(value, Const):
        return value.value, value.value
    low = -(1 << len(value)) // 2 if value.shape().signed else 0
    return low, low + (1 << len(value)) - 1


def _select_bits(top: Bit, count: int) -> str:
    if count == top.width:
        return str(top.net)
    return f"{top.net}[{top.index}" + (f":{top.index - count + 1}]" if count > 1 else "]")


def _repeat(count: int, code: str) -> str:
    return code if count == 1 else f"{{{count}{{{code}}}}}"


def _braces(pieces: list[str]) -> Text:
    return Text(pieces[0] if len(pieces) == 1 else f"{{{', '.join(pieces)}}}")
