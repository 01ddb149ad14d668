"""The Platform Designer component and Vivado's constraint, run in Tcl against stand-ins."""

import json
import re
import subprocess
from collections import defaultdict
from pathlib import Path

import pytest
from ssslms.design import Design
from ssslms.flows.generate import generate

# The signal roles of each kind of interface, as its end sees them: inputs, then outputs.
ROLES = {
    "clock": ("clk", ""),
    "reset": ("reset_n", ""),
    "axi4stream": ("tdata tlast tvalid", "tready"),
    "axi4lite": (
        "awaddr awprot awvalid wdata wstrb wvalid bready araddr arprot arvalid rready",
        "awready wready bresp bvalid arready rdata rresp rvalid",
    ),
}


@pytest.fixture
def calls_of(tool):
    def run(script):
        command = [tool("tclsh"), Path(__file__).with_name("platform_designer.tcl"), script]
        done = subprocess.run(command, capture_output=True, text=True)
        assert (done.returncode, done.stderr) == (0, "")
        calls = defaultdict(list)
        for name, *arguments in (line.split("\t") for line in done.stdout.splitlines()):
            calls[name].append(tuple(arguments))
        return calls

    return run


def test_the_component_has_the_manifests_ports_and_the_wrappers(design_with, files_of, calls_of):
    design = design_with()
    files = files_of(design)
    calls, verilog = calls_of(files["quartus_component"]), files["quartus_wrapper"].read_text()
    ports = [(way[:-3].lower(), int(n), name) for _, name, _, way, n in calls["add_interface_port"]]
    declared = re.findall(r"(?m)^  (in|out)put +wire (?:\[(\d+):0\] )?(\w+)", verilog)
    assert sorted(ports) == sorted((way, int(top or 0) + 1, name) for way, top, name in declared)

    names = {"clk": "aclk", "rst": "aresetn"}
    names |= {pin.name: pin.bit_name for pin in design.interface.pins if pin.default}
    settings, expected, parameters = [s.name for s in design.interface.settings], [], []
    for port in json.loads(files["manifest"].read_text())["ports"]:
        way, width, name = port["direction"], port["width"], port["name"]
        if name in settings:
            parameters.append((name.upper(), str(port["default"]), str(width)))
        elif name in ("s_axil_awaddr", "s_axil_araddr"):
            expected += [(way, max(width, 12), name), (way, 3, name.replace("addr", "prot"))]
        else:
            expected.append((way, width, names.get(name, name)))
    assert sorted(ports) == sorted(expected)
    properties = {(name, key): value for name, key, value in calls["set_parameter_property"]}
    assert parameters == [
        (name, default, properties[name, "WIDTH"])
        for name, _, default in calls["add_parameter"]
        if properties[name, "HDL_PARAMETER"] == "true" and f"] {name} = " in verilog
    ]

    properties = {(name, key): value for name, key, value in calls["set_interface_property"]}
    for name, kind, side in calls["add_interface"]:
        roles = {role: way for of, _, role, way, _ in calls["add_interface_port"] if of == name}
        assert roles and properties.get((name, "associatedClock"), name) == "clock"
        if kind != "conduit":
            ways = ("Input", "Output")[:: {"end": 1, "start": -1}[side]]
            sides = zip(ROLES[kind], ways, strict=True)
            assert roles == {role: way for each, way in sides for role in each.split()}
        if kind.startswith("axi"):
            assert properties[name, "associatedReset"] == "reset"

    folder = files["quartus_component"].parent
    sources = [(folder / path).resolve() for _, _, _, path, *_ in calls["add_fileset_file"]]
    assert sources == [files["verilog"], files["quartus_wrapper"]] * len(calls["add_fileset"])
    assert {top for _, _, top in calls["set_fileset_property"]} == {f"{design.name}_quartus"}


def test_the_xdc_constrains_the_wrappers_clock(calls_of, tmp_path):
    files = generate(Design(taps=1), output=tmp_path, clock_mhz=125).files
    assert calls_of(files["vivado_constraints"]) == {
        "create_clock": [("-name", "aclk", "-period", "8.000", "port aclk")]
    }
