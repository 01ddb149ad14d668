"""The compiled model's rules, in plain Numba, under the plain model's names.

A design's kinds and word lengths are data here, so that a few compilations serve all designs: one
for each width of a tap's words and each setting of the switches. The inputs' delay lines are
interleaved, oldest sample first, so that all taps form one run.

`loop` is tuned for real cores of one sample a symbol. `general_loop` serves the other kinds.
"""
