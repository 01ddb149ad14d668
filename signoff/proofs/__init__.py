"""Formal proofs on the emitted Verilog."""
