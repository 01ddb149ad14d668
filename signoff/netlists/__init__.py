"""FPGA netlists, played the regression's scenarios."""
