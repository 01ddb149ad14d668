"""The LiteX wrapper, as LiteX writes it out."""

from collections import defaultdict

import pytest
from ssslms.design import Design
from ssslms.design.interface import Group
from ssslms.flows.generate import generate
from ssslms.hdl.registers_map import register_map
from ssslms.hdl.top import top_ports

migen = pytest.importorskip("migen")
sim = pytest.importorskip("litex.build.sim")
soc_core = pytest.importorskip("litex.soc.integration.soc_core")
wishbone = pytest.importorskip("litex.soc.interconnect.wishbone")


def adapter(design, module):
    """The wrapper behind the core's ports. Settings are not wired, and packets are three long."""
    platform, top, interface = sim.SimPlatform("SIM", []), migen.Module(), design.interface
    top.submodules.wrapper = wrapper = module.AdaptiveFilter(platform)
    top.clock_domains.cd_sys = domain = migen.ClockDomain("sys")
    ports = top_ports(design)
    outer = {port.name: migen.Signal(port.width, name_override=port.name) for port in ports}
    sink, source, bits = wrapper.sink, wrapper.source, interface.field_bits

    def place_in_packet(end):
        place = migen.Signal(2)
        top.sync += migen.If(end.valid & end.ready, place.eq(migen.Mux(place == 2, 0, place + 1)))
        return place

    sent, taken = place_in_packet(sink), place_in_packet(source)
    framed = (source.first == (taken == 0)) & (source.last == (taken == 2))
    top.comb += sink.last.eq(sent == 2)
    for n, name in enumerate(interface.fields_in):
        top.comb += getattr(sink, name).eq(outer["s_axis_tdata"][n * bits : (n + 1) * bits])
    results = defaultdict(list)
    for field in interface.fields_out:
        results[field.port].append(result := migen.Signal((interface.width_of(field), True)))
        top.comb += result.eq(getattr(source, field.name))

    inner = {"clk": domain.clk, "rst": domain.rst}
    inner |= {port: migen.Cat(*fields) for port, fields in results.items()}
    inner |= {"s_axis_tvalid": sink.valid, "s_axis_tready": sink.ready}
    inner |= {"m_axis_tvalid": source.valid & framed, "m_axis_tready": source.ready}
    for port in ports:
        if port.group in (Group.PIN, Group.EVENT):
            inner[port.name] = getattr(wrapper, port.name)
    for name in ("aw", "w", "b", "ar", "r") if design.build.bus else ():
        channel = getattr(wrapper.bus, name)
        roles = ["valid", "ready", *(role for role, _ in channel.description.payload_layout)]
        inner |= {f"s_axil_{name}{role}": getattr(channel, role) for role in roles}
    for port in (port for port in ports if port.name in inner):
        ends = inner[port.name], outer[port.name]
        driven, driver = ends if port.direction == "in" else ends[::-1]
        top.comb += driven.eq(driver)
    assert [path for path, *_ in platform.sources] == [str(module.VERILOG)]
    return str(platform.get_verilog(top, ios=set(outer.values()), name="adapter"))


def test_the_wrapper_matches_the_model(design_with, files_of, litex_wrapper, play_vectors):
    design = design_with("taps=7")
    files = files_of(design)
    module = litex_wrapper(files)
    assert files["verilog"] == module.VERILOG
    assert "PASS" in play_vectors(design, files, adapter(design, module))


@pytest.mark.parametrize("standard", ["wishbone", "axi-lite", "axi"])
def test_each_kind_of_bus_takes_the_bank_uncached(standard, litex_wrapper, tmp_path):
    design, platform = Design(taps=1, registers=True), sim.SimPlatform("SIM", [])
    module = litex_wrapper(generate(design, output=tmp_path).files)
    soc = soc_core.SoCMini(platform, clk_freq=10**7, bus_standard=standard)
    module.AdaptiveFilter(platform).add_to_bus(soc, 0x8000_0000, "left")
    soc.bus.add_master("cpu", wishbone.Interface())
    soc.finalize()
    region = soc.bus.regions["left"]
    assert (region.size, region.cached) == (2 ** register_map(design).address_bits, False)
