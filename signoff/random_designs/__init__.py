"""Random designs, Verilog against model."""
