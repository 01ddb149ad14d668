"""The channel names that oscilloscopes give outside a plain header."""

import re
from dataclasses import replace

from .layout import Head, Header, Layout

_CHANNEL = re.compile(r"CH ?\d", re.I)
_CHANNEL_ROWS = ("source", "channel data")  # Siglent and Rigol


def name_channels(head: Head, layout: Layout) -> Layout:
    above = [cells for line, cells in head.rows if line < layout.first_line]
    if keysight := [cells for cells in above if cells[0].lower() == "x-axis"]:
        # It heads each channel with a bare number, and leaves cells empty off the screen.
        names = tuple(f"CH{cell}" if cell.isdecimal() else cell for cell in keysight[-1])
        headers = (names, tuple(keysight[-1]), *layout.headers)
        return replace(layout, headers=headers, padded=True, setting=None)
    if not above and head.rows[0][1][0] == "Record Length":
        return _settings_beside(head, layout)
    named = [
        ("", *cells[1:])
        for cells in above
        if cells[0].lower() in _CHANNEL_ROWS and len(cells) == layout.columns[-1] + 1
    ]
    # Of rows that name channels only the nearest counts: one above may be "Trigger Source,CH2".
    headers = (*named[-1:], *layout.headers)
    outranked = [header for header in headers if any(map(_CHANNEL.fullmatch, header))][:-1]
    kept = [header for header in headers[:-1] if header not in outranked]
    return replace(layout, headers=(*kept, *headers[-1:]))


def _settings_beside(head: Head, layout: Layout) -> Layout:
    """Older Tektronix scopes give each channel three columns of settings, a time and a value."""
    first = head.rows[0][1]
    names: dict[int, str] = {}
    for place in [place for place, cell in enumerate(first) if cell == "Record Length"]:
        pairs = (cells[place : place + 2] for _, cells in head.rows)
        source = next((pair[-1] for pair in pairs if pair[:1] == ["Source"]), "Value")
        names |= {place + 3: "Time", place + 4: source}
    if max(names) >= len(first):
        return layout
    header: Header = tuple(names.get(place, "") for place in range(max(names) + 1))
    return replace(layout, columns=tuple(names), needed=len(header), headers=(header,), guard=3)
