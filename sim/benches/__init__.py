"""The cocotb tests. They run inside the simulator, on files that `sim.jobs` has written."""
