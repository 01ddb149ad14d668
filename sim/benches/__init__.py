"""The cocotb tests. They run inside the simulator, on what `sim.specs` tells them."""
