"""The figures and claims of the SSSLMS paper, measured afresh."""
