"""The regression's result as JUnit XML."""

import re
from pathlib import Path
from xml.etree.ElementTree import Element, ElementTree, SubElement, indent

from .results import VerifyResult


def write_junit(path: Path, result: VerifyResult) -> None:
    name = f"{result.design.name}.{result.simulator}"
    totals = {
        "tests": str(len(result.cases)),
        "failures": str(result.failures),
        "errors": "0",
        "skipped": str(len(result.cases) - result.tests),
        "time": f"{result.seconds:.3f}",
    }
    root = Element("testsuites", totals)
    suite = SubElement(root, "testsuite", totals, name=name)
    properties = SubElement(suite, "properties")
    for key in ("version", "seed", "length", "samples"):
        SubElement(properties, "property", name=key, value=str(getattr(result, key)))
    for case in result.cases:
        test = SubElement(suite, "testcase", name=case.name, classname=name)
        test.set("time", f"{case.seconds:.3f}")
        if case.failure:
            failure = SubElement(test, "failure", message=_printable(case.failure))
            failure.text = _printable(f"Rerun it with: {case.rerun}")
        elif case.skipped:
            SubElement(test, "skipped", message=case.skipped)
    indent(root)
    ElementTree(root).write(path, encoding="utf-8", xml_declaration=True)


def _printable(text: str) -> str:
    """A simulator's log may hold control characters, which XML cannot."""
    return re.sub(r"[\x00-\x1f]", " ", text)
