"""The tools that simulation and synthesis need, as `ssslms setup` lists them."""
