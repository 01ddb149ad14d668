"""Logarithms that count 32 to the octave, with which division is a subtraction."""

import math

LOG_TABLE = tuple(round(32 * math.log2(1 + index / 32)) for index in range(32))
POWER_TABLE = tuple(round(64 * 2 ** (index / 32)) for index in range(32))


def log2(value: int) -> int:
    """32·log₂(value), from the leading one and the five bits after it; 0 counts as 1."""
    octave = max(value, 1).bit_length() - 1
    return 32 * octave + LOG_TABLE[(value << 5 >> octave) % 32]
