"""The files that Verilog's $readmemh and $readmemb load."""

import re
from itertools import islice

from .source import Request, Source
from .words import MemoryFile, refuse_binary

# AMD's tools write a .mif of bare binary words.
_SUFFIXES = {".mem": 16, ".hex": 16, ".memh": 16, ".vmem": 16, ".memb": 2, ".mif": 2}
_COMMENTS = r"//.*|/\*(?s:(?!/\*).)*?\*/"
_WORD = re.compile(r"\S+")


def recognises(suffix: str, start: str) -> bool:
    return suffix in _SUFFIXES or bool(re.search(r"^ *@[0-9a-fA-F]+\s", start, re.M))


def read(request: Request) -> list[Source]:
    file = MemoryFile(request, _COMMENTS)
    radix = request.radix or _SUFFIXES.get(request.path.suffix.lower(), 16)
    if radix == 16 and not request.radix:
        early = [word[0] for word in islice(_WORD.finditer(file.text), 1000) if word[0][0] != "@"]
        refuse_binary(str(request.path), early, "hex")
    origin = None
    for match in _WORD.finditer(file.text):
        word, offset = match[0], match.start()
        if word[0] != "@":
            file.add(word, offset, radix, "correct it, or give the file's --radix with --codes")
            continue
        address = int(file.value(word[1:], offset, 16))
        if not len(file):
            origin = address
        elif address != (expected := (origin or 0) + len(file)):
            raise file.refusal(
                offset, f"{word} is not the next address, @{expected:x}; give every word, in order"
            )
    return file.source(radix)
