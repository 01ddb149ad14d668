"""The regression's result as JUnit XML."""

import json
import re
from pathlib import Path
from xml.etree.ElementTree import Element, ElementTree, SubElement, indent

from .results import VerifyResult


def write_junit(path: Path, result: VerifyResult) -> None:
    name = f"{result.design.name}.{result.simulator}"
    listed = len(result.cases) + len(result.not_reached)
    totals = {
        "tests": str(listed),
        "failures": str(result.failures),
        "errors": "0",
        "skipped": str(listed - result.tests),
        "time": f"{result.seconds:.3f}",
    }
    root = Element("testsuites", totals)
    suite = SubElement(root, "testsuite", totals, name=name)
    properties = SubElement(suite, "properties")
    keys = ("version", "seed", "length", "samples", "verilog_sha256")
    facts = {key: getattr(result, key) for key in keys} | {
        "core": result.design.name,
        "verilog": result.verilog or "generated for the run",
        "design": json.dumps(result.design.resolved()),
    }
    for key, value in facts.items():
        SubElement(properties, "property", name=key, value=_printable(str(value)))
    for case in result.cases:
        test = SubElement(suite, "testcase", name=case.name, classname=name)
        test.set("time", f"{case.seconds:.3f}")
        if case.failure:
            failure = SubElement(test, "failure", message=_printable(case.failure))
            failure.text = _printable(f"Rerun it with: {case.rerun}")
        elif case.skipped:
            SubElement(test, "skipped", message=case.skipped)
    for count in result.not_reached:
        test = SubElement(suite, "testcase", name=f"counters: {count}", classname=name, time="0")
        SubElement(test, "skipped", message=result.shortfall or "")
    indent(root)
    ElementTree(root).write(path, encoding="utf-8", xml_declaration=True)


def _printable(text: str) -> str:
    """A simulator's log may hold control characters, which XML cannot."""
    return re.sub(r"[\x00-\x1f]", " ", text)
