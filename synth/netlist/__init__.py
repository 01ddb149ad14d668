"""The gate netlist of a core, and its simulators."""
