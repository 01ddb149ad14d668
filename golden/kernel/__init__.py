"""The compiled model's rules, in plain Numba, under the plain model's names.

A design's kinds and word lengths are data here, so one compilation serves all designs whose taps
fit the same words. The inputs' delay lines are interleaved, oldest sample first, so that all taps
form one run.
"""
