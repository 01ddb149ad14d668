"""What tests the tests: coverage, faults and mutants, proofs, netlists, random designs, a soak."""
