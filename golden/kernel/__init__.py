"""The compiled model's loops.

The inputs' delay lines are interleaved, so that all taps form one run, which is padded to whole
vectors with weights that stay zero. Throughout, `k` is the `Constants` and `s` the state record.
"""
