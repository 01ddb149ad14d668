"""Yosys, nextpnr, gate-level activity, power and proofs."""
