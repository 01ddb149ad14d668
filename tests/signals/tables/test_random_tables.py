"""Random tables in every accepted form are read exactly; damaged ones, exactly or not at all."""

import random

import pytest
from ssslms.common.errors import InputError
from ssslms.signals.coding import Coding
from ssslms.signals.files import read_pair

TABLES = 600
TITLES = ["Capture", "Run 7 of 9", "12-bit ADC", "Sample Rate|8000", "Gain:|0.5", "# note", ""]
SPOILT = ["", "#NV", "#DIV/0!", "#N/A", "NaN", "-inf", "n/a", "0.5O", "0.5V", "1.2.3", "?", "oops"]
DAMAGE = ["spoil", "drop a cell", "add a cell", "setting", "join", "quote"]


class RandomTable:
    def __init__(self, rng):
        self.rng = rng
        self.separator = rng.choice([",", ", ", ";", "\t", " ", "   ", "|"])
        self.radix = rng.choice([None, None, None, 16, 2])
        self.width = rng.randint(1, 4)
        self.headed = rng.random() < 0.6
        self.quoted = rng.random() < 0.2
        count = rng.choice([2, 3, 8, 30, 30, 30, 1300] if rng.random() < 0.3 else [8, 30])
        cell = self._word if self.radix else self._decimal_writer()
        rows = [[cell() for _ in range(self.width)] for _ in range(count)]
        self.values = [[value for _, value in row] for row in rows]
        self.rows = [[text for text, _ in row] for row in rows]

    def _word(self):
        code = self.rng.randrange(-2048, 2048)
        return format(code % 4096, "03X" if self.radix == 16 else "012b"), code

    def _decimal_writer(self):
        rng = self.rng
        form = rng.choice(["{!r}", "{:g}", "{:.4f}", "{:+.6E}", "{:.0f}"])
        size = 2000 if form == "{:.0f}" else rng.choice([1, 1, 50])
        mark = rng.choice("..,") if "," not in self.separator or self.quoted else "."

        def cell():
            text = form.format(rng.uniform(-size, size)).replace("-0", "0", size == 2000)
            return text.replace(".", mark), float(text)

        return cell

    def damage(self):
        rng, kind = self.rng, self.rng.choice(DAMAGE)
        # A word in the top row may be a name, a unit or a setting: see docs/signals.md.
        index, place = rng.randrange(len(self.rows)), rng.randrange(self.width)
        row = self.rows[index]
        if kind == "spoil" or self.width == 1:
            # An empty row is no sample, so a lone cell cannot be seen to be missing.
            row[place] = rng.choice(SPOILT[self.width == 1 : None if index else -1])
        elif kind == "drop a cell":
            del row[place]
        elif kind == "add a cell":
            row.insert(place, row[place])
        elif kind == "setting":
            self.rows.insert(max(index, 1), ["Gain", *row[1:]])
        elif kind == "join" and index and len(self.rows) > 2:
            self.rows[index - 1] += self.rows.pop(index)
        else:
            row[place] = '"' + row[place]

    def save(self, path):
        rng = self.rng
        names = [["n", "x", "mic", "out"][: self.width], ["V"] * self.width]
        rows = names[: self.headed * rng.randint(1, 2)] + self.rows
        form, end = '"{}"' if self.quoted else "{}", rng.choice(["", "", self.separator])
        lines = [self.separator.join(map(form.format, row)) + end for row in rows]
        for _ in range(rng.randrange(3)):
            lines.insert(rng.randint(1, len(lines)), rng.choice(["", " ", "# pause", "% 1,2"]))
        titles = [title.replace("|", self.separator) for title in rng.sample(TITLES, 2)]
        text = rng.choice(["\n", "\r\n", "\r"]).join(titles[: rng.randrange(3)] + lines + [""])
        path.write_bytes(text.encode(rng.choice(["utf-8", "utf-8-sig", "utf-16", "cp1252"])))
        return text

    def is_read_exactly(self, path):
        places = [self.rng.randrange(self.width) for _ in "xd"]
        names = [["N", "X", "Mic", "out"][p] if self.headed else p for p in places]
        coding = Coding(codes=bool(self.radix), radix=self.radix)
        signals = read_pair(*(f"{path}:{name}" for name in names), coding, 12)
        expected = [[row[place] for row in self.values] for place in places]
        return [signal.values.tolist() for signal in signals] == expected


@pytest.mark.parametrize("damaged", [False, True])
def test_a_table_is_read_exactly_or_refused(tmp_path, damaged):
    path, refusals = tmp_path / "table.txt", []
    for seed in range(TABLES):
        table = RandomTable(random.Random(seed))
        if damaged:
            table.damage()
        text = table.save(path)
        try:
            assert table.is_read_exactly(path), (seed, text[:400])
        except InputError as error:
            refusals.append(str(error))
            ambiguous = any(word in str(error) for word in ("mark decimals", "may be a header"))
            assert "\n" not in str(error) and (damaged or ambiguous), (seed, text[:400])
    assert len(refusals) > TABLES / 2 if damaged else len(refusals) < TABLES / 50
