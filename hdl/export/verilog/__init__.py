"""Verilog from Amaranth's syntax tree, written for people to read.

Amaranth's own back end goes through a netlist, which loses the order of the source, splits each
expression into numbered wires and renames ports. Here a component becomes a module with the same
ports, names and statements. The tree is private to Amaranth, whose version is therefore pinned;
tests/hdl/test_verilog.py compares the two back ends on random logic.
"""
