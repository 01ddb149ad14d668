"""Writes a run's y and e block by block, in the form that its input had, losing no bit."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

import numpy as np
import soundfile
from numpy.typing import NDArray

from .files import Recording

Write = Callable[[NDArray[np.integer], NDArray[np.integer]], None]

_LARGEST_RIFF_DATA = 2**32 - 1024


def output_name(recording: Recording) -> str:
    return "output.wav" if recording.is_wav else "output.csv"


def open_output(path: Path, recording: Recording) -> AbstractContextManager[Write]:
    """A context that gives `write(y, e)`, which takes each block's codes."""
    return (_wav_output if recording.is_wav else _csv_output)(path, recording)


@contextmanager
def _csv_output(path: Path, recording: Recording) -> Iterator[Write]:
    scale, names = recording.lsb, ("y,e", "y_i,y_q,e_i,e_q")[recording.parts - 1]
    row = ",".join(["{!r}"] * 2 * recording.parts) + "\n"

    def write(y: NDArray[np.integer], e: NDArray[np.integer]) -> None:
        file.write("".join(map(row.format, *(np.column_stack([y, e]).T * scale).tolist())))

    with path.open("w", encoding="ascii", newline="") as file:
        file.write(names + "\n")
        yield write


@contextmanager
def _wav_output(path: Path, recording: Recording) -> Iterator[Write]:
    width = 16 if recording.sample_bits <= 16 else 24
    # libsndfile stores the top `width` bits of each 32-bit integer.
    shift = 32 - (width if recording.codes else recording.sample_bits)
    channels = 2 * recording.parts
    container = "WAV" if recording.samples * channels * width // 8 <= _LARGEST_RIFF_DATA else "RF64"

    def write(y: NDArray[np.integer], e: NDArray[np.integer]) -> None:
        file.write(np.column_stack([y, e]).astype(np.int32) << shift)

    try:
        with soundfile.SoundFile(
            path, "w", recording.rate, channels, f"PCM_{width}", format=container
        ) as file:
            yield write
    except soundfile.LibsndfileError as error:
        cause = _system_error(path) or error.error_string
        raise OSError(f"cannot write {path.name}: {cause}") from None


def _system_error(path: Path) -> str | None:
    """libsndfile says only "System error."; writing a little more has the system say which."""
    try:
        with path.open("ab") as file:
            file.write(bytes(1 << 16))
    except OSError as error:
        return f"{error.strerror}; make room, or choose another folder with -o"
    return None
