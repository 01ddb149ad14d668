"""FPGA targets: synthesis with Yosys, and placing and routing with nextpnr."""
