"""What the area and timing benchmarks share."""

import tempfile

from ssslms.common.process import workers
from ssslms.design import load_design
from ssslms.flows.synth import synth


def measure(cases, **options):
    """`cases` maps a label to a preset and its keys, as in "tiny taps=1024". Two run at once."""

    def one(case):
        preset, *overrides = case.split()
        with tempfile.TemporaryDirectory() as folder:
            return synth(load_design(preset, overrides), output=folder, **options)

    with workers(2) as pool:
        return dict(zip(cases, pool.map(one, cases.values()), strict=True))


def verdict(claim, met):
    print(f"  {claim}: {'met' if met else 'MISSED'}")
