"""The Vivado and Quartus wrappers in simulation, and what Vivado's attributes say."""

import re

import pytest
from ssslms.design import Design
from ssslms.design.interface import Group
from ssslms.flows.generate import generate
from ssslms.hdl.export import to_verilog
from ssslms.hdl.registers_map import register_map
from ssslms.hdl.top import top_ports

every_flow = pytest.mark.parametrize("flow", ["vivado", "quartus"])


def adapter(design, flow, parameters=""):
    """The wrapper as the manual describes it, behind the core's ports. Settings are not wired."""
    ports, nets = top_ports(design), {"aclk": "clk", "aresetn": "!rst"}
    inverted = {pin.name: pin.bit_name for pin in design.interface.pins if pin.default}
    for port in ports:
        if port.name in inverted:
            nets[inverted[port.name]] = f"!{port.name}"
        elif port.name in ("s_axil_awaddr", "s_axil_araddr"):
            nets[port.name] = f"{max(port.width, 12)}'({port.name})"
            nets[port.name.replace("addr", "prot")] = "3'b101"
        elif port.group not in (Group.CLOCK, Group.SETTING):
            nets[port.name] = port.name
    declared = ", ".join(f"{p.direction}put [{p.width - 1}:0] {p.name}" for p in ports)
    wiring = ", ".join(f".{port}({net})" for port, net in nets.items())
    instance = f"{design.name}_{flow} {parameters} wrapper ({wiring});"
    return f"module adapter ({declared}); {instance} endmodule\n"


@every_flow
def test_the_wrapper_matches_the_model(design_with, files_of, flow, play_vectors):
    design = design_with("taps=7")
    files = files_of(design)
    assert "PASS" in play_vectors(design, files, adapter(design, flow), files[f"{flow}_wrapper"])


@pytest.mark.parametrize("reset", ["aresetn", "1'b0"])
def test_a_reset_of_the_wrong_polarity_or_none_would_fail(reset, play_vectors, tmp_path):
    design = Design(taps=1)
    files = generate(design, output=tmp_path).files
    wrong = files["vivado_wrapper"].read_text().replace("!aresetn", reset)
    assert "FAIL" in play_vectors(design, files, adapter(design, "vivado") + wrong)


def test_the_settings_are_parameters(play_vectors, tmp_path):
    design = Design(taps=2, warmup=300)
    files = generate(design, output=tmp_path).files
    wrapper = generate(design.replace(warmup=3), output=tmp_path / "other").files["vivado_wrapper"]
    for parameters, verdict in (("#(.WARMUP(300))", "PASS"), ("", "FAIL")):
        assert verdict in play_vectors(
            design, files, adapter(design, "vivado", parameters), wrapper
        )


def test_an_address_beyond_the_bank_is_no_alias(icarus, tmp_path):
    design = Design(taps=1, registers=True)
    files, registers = generate(design, output=tmp_path).files, register_map(design)
    warmup, size = registers["warmup"].offset, 2**registers.address_bits
    assert size < 0x800
    addresses = [warmup, warmup + size, warmup + 0x800]
    (tmp_path / "bench.v").write_text(f"""
        module bench;
          reg clk = 0, resetn = 0, writing = 0, reading = 0; reg [11:0] at; reg [31:0] word;
          wire written, asked, done, answered; wire [1:0] bresp, rresp; wire [31:0] rdata;
          ssslms_quartus wrapper (.aclk(clk), .aresetn(resetn), .s_axis_tvalid(1'b0),
            .s_axil_awaddr(at), .s_axil_awvalid(writing), .s_axil_awready(written),
            .s_axil_wdata(word), .s_axil_wstrb(4'hf), .s_axil_wvalid(writing),
            .s_axil_bresp(bresp), .s_axil_bvalid(done), .s_axil_bready(1'b1),
            .s_axil_araddr(at), .s_axil_arvalid(reading), .s_axil_arready(asked),
            .s_axil_rdata(rdata), .s_axil_rresp(rresp), .s_axil_rvalid(answered),
            .s_axil_rready(1'b1));
          always #1 clk = !clk;
          always @(posedge clk) begin
            resetn <= 1;
            if (written) writing <= 0;
            if (asked) reading <= 0;
            if (done) $display("%0d", bresp);
            if (answered) $display("%0d:%0d", rresp, rdata);
          end
          initial begin
            {" ".join(f"#100 at = {at}; word = {at}; writing = 1;" for at in addresses)}
            {" ".join(f"#100 at = {at}; reading = 1;" for at in addresses)}
            #100 $finish(0);
          end
        endmodule""")
    printed = icarus(files["verilog"], files["quartus_wrapper"], "bench.v").split()
    assert printed == ["0", "2", "2", f"0:{warmup}", "2:0", "2:0"]


def test_vivado_is_told_of_every_interface(design_with, files_of):
    """As slang reads the attributes. UG994 wants X_INTERFACE_INFO on each port of an interface."""
    pyslang, design = pytest.importorskip("pyslang"), design_with()
    files, compilation = files_of(design), pyslang.ast.Compilation()
    for kind in ("verilog", "vivado_wrapper"):
        compilation.addSyntaxTree(pyslang.syntax.SyntaxTree.fromFile(str(files[kind])))
    (top,) = compilation.getRoot().topInstances
    told = {
        (port.name, attribute.name): attribute.value.convertToStr().value
        for port in top.body.portList
        for attribute in compilation.getAttributes(port)
    }

    expected = {
        "aclk": "xilinx.com:signal:clock:1.0 aclk CLK",
        "aresetn": "xilinx.com:signal:reset:1.0 aresetn RST",
    }
    names = [port.name for port in top_ports(design) if port.group in (Group.STREAM, Group.BUS)]
    names += [name.replace("addr", "prot") for name in names if name.endswith("addr")]
    for name in names:
        interface, _, role = name.rpartition("_")
        kind = "axis" if role.startswith("t") else "aximm"
        expected[name] = f"xilinx.com:interface:{kind}:1.0 {interface} {role.upper()}"
    assert {port: text for (port, key), text in told.items() if key.endswith("INFO")} == expected

    clock = dict(map(str.split, told["aclk", "X_INTERFACE_PARAMETER"].split(",")))
    assert set(clock.pop("ASSOCIATED_BUSIF").split(":")) == {n.rpartition("_")[0] for n in names}
    assert clock == {"ASSOCIATED_RESET": "aresetn"}
    assert told["aresetn", "X_INTERFACE_PARAMETER"] == "POLARITY ACTIVE_LOW"


@pytest.mark.parametrize(
    ("style", "delay", "marks"),
    [
        ("auto", 32, 'ramstyle = "no_rw_check"'),
        ("auto", 33, 'ram_style = "block", ramstyle = "no_rw_check"'),
        ("block", 32, 'ram_style = "block", ramstyle = "M20K, no_rw_check"'),
        ("distributed", 100, 'ram_style = "distributed", ramstyle = "MLAB, no_rw_check"'),
    ],
)
def test_rams_and_kept_registers_are_marked_for_each_vendor(style, delay, marks):
    design = Design(taps=2, architecture="pipelined", bulk_delay=delay, ram_style=style)
    marked = re.findall(r"\(\* (.*) \*\)\s+reg ", to_verilog(design))
    assert set(marked) == {'keep = "true", preserve', f"no_rw_check, {marks}"}
