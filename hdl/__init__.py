"""Amaranth components, the Verilog export and its manifest."""
