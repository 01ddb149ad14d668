"""Formats that we know and do not take, each refused by name."""

import re
from pathlib import Path

from ...common.errors import InputError

_EXPORT = "export the samples as CSV, WAV, NPY or MAT"
_TOUCHSTONE = (
    "a Touchstone file, which holds a channel's S-parameters against frequency and no samples: "
    "give it as --channel, with the symbol rate as --baud"
)
_RENAME = "if it is I and Q, give it the suffix of its type, such as .cf32 or .ci16"
_RAW = f"raw binary, with no header to say how it is coded: {_EXPORT}; {_RENAME}"
_OCTAVE = (
    "Octave's text with several variables: save them with `save -v7 FILE.mat`, "
    "and name each as FILE.mat:VARIABLE"
)
_BY_START = {
    rb"MATLAB 7\.3": "a MAT-file of version 7.3: save it again with `save -v7`",
    rb"\x89HDF": f"an HDF5 file: {_EXPORT}",
    rb"PK\x03\x04": f"a workbook, an .npz, a Vivado .ila or another ZIP archive: {_EXPORT}",
    rb"\xd0\xcf\x11\xe0": "an Excel workbook: save the sheet as CSV",
    rb"\x1f\x8b": "compressed with gzip: unpack it",
    rb"\xfd7zXZ": "compressed with xz: unpack it",
    rb"TDSm": f"a LabVIEW TDMS file: {_EXPORT}",
    rb"PAR1": f"a Parquet file: {_EXPORT}",
    rb"\x00...ftyp": "MP4 or M4A audio: convert it to WAV",
    rb"version https://git-lfs": "a Git LFS pointer: fetch the file with `git lfs pull`",
    rb"\s*\$(date|version|timescale)\b": f"a VCD file, of changes and not samples: {_EXPORT}",
    rb":[0-9A-Fa-f]{10,}\s": "Intel HEX: save the memory as a .mif, or as words for $readmemh",
    rb"(?i)(!.*\n|\s)*#\s*[kmg]?hz\s+[syzhg]\s": _TOUCHSTONE,
    rb"\s*\(?[-+]?[\d.]+(?:e[-+]?\d+)? ?[-+] ?[\d.]+(?:e[-+]?\d+)?[ij]\b": (
        "text with complex numbers: save I and Q as two columns, or the array as NPY or MAT"
    ),
}
_BY_SUFFIX = {
    r"\.s\d+p": _TOUCHSTONE,
    r"\.(wfm|isf|trc)": "in an oscilloscope's own format: save the waveform as CSV",
}
_BINARY_BY_SUFFIX = {
    ".bin": f"raw binary, or in an oscilloscope's own format: {_EXPORT}; {_RENAME}",
    ".raw": _RAW,
    ".iq": _RAW,
    ".pcm": f"raw audio, with no header to say how it is coded: {_EXPORT}",
}


def refuse_foreign(path: Path, start: bytes, *, is_text: bool) -> None:
    suffix = path.suffix.lower()
    found = [what for pattern, what in _BY_START.items() if re.match(pattern, start)]
    found += [what for pattern, what in _BY_SUFFIX.items() if re.fullmatch(pattern, suffix)]
    if not is_text and suffix in _BINARY_BY_SUFFIX:
        found.append(_BINARY_BY_SUFFIX[suffix])
    if re.search(rb"(?m)^# type: ", start) and _octave_variables(path) > 1:
        found.append(_OCTAVE)
    if found:
        raise InputError(f"{path} is {found[0]}")


def _octave_variables(path: Path) -> int:
    """Nothing but comments parts them, so they would read as one signal."""
    with path.open("rb") as file:
        return sum(line.startswith(b"# name: ") for line in file)
